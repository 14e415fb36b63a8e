import type { Publisher, Reply } from 'zeromq';
import type { TreeRun } from '../../runtime/tree-run.ts';
import type { Clock } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Logger } from '../../util/logger.ts';
import type { Debugger } from '../debugger.ts';
import { Groot2Responder } from './responder.ts';

export interface Groot2Options {
  /** An IPv4 address. */
  readonly address: string;
  /** The port for requests. Hook notices are published on the next port. */
  readonly port: number;
  /** It must attach to each run before this server does. */
  readonly debugger: Debugger | undefined;
  readonly clock: Clock;
  readonly log: Logger;
}

const SOCKET_OPTIONS = {
  linger: 0,
  /** ZeroMQ disconnects a client that sends a larger frame. */
  maxMessageSize: 2 ** 20,
  /** With a ZAP domain, ZeroMQ rejects ZMTP 1.0, which has no greeting, so an HTTP request from a web page could imitate it. */
  zapDomain: 'groot2',
};

async function loadZeromq(): Promise<typeof import('zeromq')> {
  try {
    return await import('zeromq');
  } catch (error) {
    throw new Error(
      `Groot2's protocol requires the optional dependency zeromq, which cannot be loaded (${getErrorMessage(error)}). ` +
        'Install bt-executor with its optional dependencies.',
      { cause: error },
    );
  }
}

/** Serves Groot2's protocol on two ZeroMQ sockets. */
export class Groot2Server {
  private readonly responder: Groot2Responder;
  private readonly replySocket: Reply;
  private readonly publisherSocket: Publisher;
  /** Undefined unless the address is on loopback, because the protocol has no authentication. */
  private readonly debugger: Debugger | undefined;

  private constructor(options: Groot2Options, replySocket: Reply, publisherSocket: Publisher) {
    this.replySocket = replySocket;
    this.publisherSocket = publisherSocket;
    this.debugger = options.address.startsWith('127.') ? options.debugger : undefined;
    this.responder = new Groot2Responder(options.clock, (frames) => void publisherSocket.send(frames));
  }

  /** Throws if zeromq is not installed, or a port cannot be opened. */
  static async start(options: Groot2Options): Promise<Groot2Server> {
    const { address, port, log } = options;
    const { Reply, Publisher } = await loadZeromq();
    // With no timeout, `send` completes synchronously, so one tick can publish several notices.
    const publisherSocket = new Publisher({ ...SOCKET_OPTIONS, sendTimeout: 0 });
    const server = new Groot2Server(options, new Reply(SOCKET_OPTIONS), publisherSocket);
    try {
      await server.replySocket.bind(`tcp://${address}:${port}`);
      await publisherSocket.bind(`tcp://${address}:${port + 1}`);
    } catch (error) {
      server.close();
      throw new Error(
        `Groot2's protocol cannot listen on ${address}, ports ${port} and ${port + 1} (${getErrorMessage(error)}). ` +
          'Select the first of two consecutive free ports.',
        { cause: error },
      );
    }
    server.serveRequests().catch((error: unknown) => {
      if (!server.replySocket.closed) log.error(`The Groot2 server has stopped: ${getErrorMessage(error)}`);
    });
    log.info(`Groot2 can connect to ${address}, port ${port}.`);
    return server;
  }

  /** Call it before the first tick. */
  attachRun(run: TreeRun): void {
    this.responder.attachTree(run.tree, this.debugger?.session);
  }

  close(): void {
    this.responder.close();
    this.replySocket.close();
    this.publisherSocket.close();
  }

  private async serveRequests(): Promise<void> {
    for await (const frames of this.replySocket) await this.replySocket.send(this.responder.handleRequest(frames));
  }
}
