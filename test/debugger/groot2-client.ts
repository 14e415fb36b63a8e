import { deepEqual } from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { decode } from '@msgpack/msgpack';
import { Request } from 'zeromq';

/** Returns the first of two consecutive ports that are free on loopback. */
export async function findFreePortPair() {
  await using first = createServer().listen(0, '127.0.0.1');
  await once(first, 'listening');
  const { port } = first.address();
  const second = createServer().listen(port + 1, '127.0.0.1');
  const isFree = await once(second, 'listening').then(Boolean, () => false);
  await new Promise((resolve) => second.close(resolve));
  return isFree ? port : findFreePortPair();
}

export function connectSocket(Socket, port, resources) {
  const socket = resources.adopt(new Socket({ receiveTimeout: 5000, linger: 0 }), () => socket.close());
  socket.connect(`tcp://127.0.0.1:${port}`);
  return socket;
}

const BODY_DECODERS = {
  T: (body) =>
    String(body)
      .replace(/<TreeNodesModel>.*<\/TreeNodesModel>/s, '')
      .replace(/>\s+/g, '>'),
  B: (body) => decode(body, { useBigInt64: true }),
  D: (body) => JSON.parse(body).toSorted((left, right) => left.uid - right.uid),
};

/** Returns a function that sends a request, and returns the decoded reply. */
export function connectClient(port, resources) {
  const socket = connectSocket(Request, port, resources);
  return async (type, ...bodies) => {
    const header = Buffer.from(`\x02${type}\x01\x02\x03\x04`, 'latin1');
    await socket.send([header, ...bodies.map((body) => (typeof body === 'string' ? body : JSON.stringify(body)))]);
    const [replyHeader, body] = await socket.receive();
    if (String(replyHeader) === 'error') return { error: String(body) };
    deepEqual([replyHeader.length, replyHeader.toString('hex', 0, 6)], [22, header.toString('hex')]);
    return body ? { body: BODY_DECODERS[type] ? BODY_DECODERS[type](body) : body.toString('hex') } : {};
  };
}
