import { once } from 'node:events';
import { connect } from 'node:net';
import { XMLParser } from 'fast-xml-parser';
import { Subscriber } from 'zeromq';
import { createPose, NavigatorFixture } from '../navigator/fixture.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import btcppCases from './btcpp-replies.json' with { type: 'json' };
import { connectClient, connectSocket, findFreePortPair } from './groot2-client.ts';
import { startDebuggedExecutor } from './support.ts';

const WORK = createActionXml('work');
const SLEEP = '<Sleep msec="600000"/>';

let resources;
beforeEach(() => (resources = new AsyncDisposableStack()));
afterEach(() => resources.disposeAsync());

function parseTreeXml(xml) {
  const [{ root }] = new XMLParser({ preserveOrder: true, ignoreAttributes: false, htmlEntities: true }).parse(xml);
  return root.filter((element) => 'BehaviorTree' in element);
}

async function startGroot2(executor) {
  const port = await findFreePortPair();
  resources.use(await executor.node.debugServices.startGroot2Server(port));
  return { ...executor, port, sendRequest: connectClient(port, resources) };
}

const createHook = (uid, fields = {}) => ({
  uid,
  enabled: true,
  mode: 0,
  once: false,
  desired_status: 'SKIPPED',
  position: 0,
  ...fields,
});
const createUnlock = (uid, desired_status) => ({ uid, position: 0, desired_status, remove_when_done: false });

/**
 * Returns a function that converts the body of each reply to `t`, in order, to the changes of each node's retained
 * status. It omits the times, and the transitions that docs/debugger.md lists as differences.
 */
function createTransitionNormalizer() {
  const [IDLE, RUNNING] = [0, 1];
  const retainedStatuses = new Map<number, number>();
  return (body: string) => {
    const records = (body.match(/.{18}/g) ?? []).map((record) => Buffer.from(record, 'hex'));
    const changes = {};
    for (const [uid, nodeRecords] of Map.groupBy(records, (record) => record.readUInt16LE(6))) {
      const statuses = nodeRecords.map((record) => record[8]);
      for (const [index, status] of statuses.entries()) {
        const previousStatus = retainedStatuses.get(uid);
        const isReset = status === IDLE && previousStatus !== RUNNING;
        if (isReset || status === previousStatus || (status === RUNNING && statuses[index + 1] > RUNNING)) continue;
        retainedStatuses.set(uid, status);
        (changes[uid] ??= []).push(status);
      }
    }
    return changes;
  };
}

/** Returns a function that removes the documented differences from the replies of one publisher. */
function createReplyNormalizer() {
  const normalizers = {
    T: parseTreeXml,
    t: createTransitionNormalizer(),
    r: (body: string) => Number.isInteger(Number(Buffer.from(body, 'hex'))),
  };
  return ([type], reply) => ('body' in reply && normalizers[type] ? { body: normalizers[type](reply.body) } : reply);
}

// capture-btcpp-replies.ts has written the replies of BehaviorTree.CPP 4.11.2 into the fixture.
test.each(btcppCases)("the replies equal BehaviorTree.CPP's for $title", async ({ xml, steps }) => {
  const { startTree, executeCommand, sendRequest, network } = await startGroot2(await startDebuggedExecutor());
  const [normalizeActual, normalizeExpected] = [createReplyNormalizer(), createReplyNormalizer()];
  startTree(xml);
  for (const step of steps) {
    if (step === 'finish tick') network.advance(1);
    else if (typeof step === 'string') executeCommand('step');
    else {
      const { request, reply } = step;
      const actualReply = normalizeActual(request, await sendRequest(...request));
      expect({ request, reply: actualReply }).toEqual({ request, reply: normalizeExpected(request, reply) });
    }
  }
});

test('without the debugger, the tree can be monitored and a hook is refused', async () => {
  const network = new TestNetwork();
  const { send, sendRequest } = await startGroot2(network.startExecutor());
  expect(await sendRequest('S')).toEqual({ error: 'no tree has started' });
  send(SLEEP);
  network.advance(500);
  expect(await sendRequest('I', createHook(1))).toEqual({ error: expect.stringContaining('enable_debugger') });
  expect(await sendRequest('S')).toEqual({ body: '010001' });
});

test('a recording returns each transition once, with its time since the start', async () => {
  const { startTree, network, executeCommand, sendRequest } = await startGroot2(await startDebuggedExecutor());
  startTree(`<Sequence><AlwaysSuccess/>${SLEEP}</Sequence>`);
  const { body } = await sendRequest('r', 'start');
  expect(Number(Buffer.from(body, 'hex'))).toBe(network.clock.now() * 1000);
  network.advance(1);
  executeCommand('step');
  const records = ['020002', '030001', '010001'].map((record) => `e80300000000${record}`);
  expect([await sendRequest('t'), await sendRequest('t')]).toEqual([{ body: records.join('') }, { body: '' }]);
});

test('a breakpoint is published and pauses the run, and an unlock with a status completes the leaf', async () => {
  const { startTree, network, executeCommand, sendRequest, port } = await startGroot2(await startDebuggedExecutor());
  const subscriber = connectSocket(Subscriber, port + 1, resources);
  subscriber.subscribe();
  network.startActionServer('work');
  const goal = startTree(WORK);
  // A subscription takes effect asynchronously, and earlier messages are dropped.
  await new Promise((resolve) => setTimeout(resolve, 500));
  await sendRequest('I', createHook(1));
  expect(executeCommand('resume').pauseReason).toBe('Groot2 breakpoint on work');
  const [header, uid] = await subscriber.receive();
  expect([header.length, header.toString('latin1', 0, 2), String(uid)]).toEqual([6, '\x02N', '1']);
  expect(await sendRequest('U', createUnlock(1, 'SUCCESS'))).toEqual({});
  network.advance(100);
  expect([goal.endStatus, network.trace]).toEqual(['succeeded', []]);
});

test('an unlock cannot change a result that the node has returned', async () => {
  const { startTree, executeCommand, getState, sendRequest } = await startGroot2(await startDebuggedExecutor());
  startTree('<AlwaysSuccess/>');
  await sendRequest('I', createHook(1));
  executeCommand('resume');
  expect((await sendRequest('U', createUnlock(1, 'FAILURE'))).error).toContain('has already returned SUCCESS');
  expect(getState().phase).toBe('paused');
});

test('after 5 s with no request, a paused run stays paused and a replacing hook stops applying', async () => {
  const { startTree, network, executeCommand, getState, sendRequest } = await startGroot2(
    await startDebuggedExecutor(),
  );
  const goal = startTree(`<ReactiveSequence><AlwaysFailure/>${SLEEP}</ReactiveSequence>`);
  await sendRequest('I', [createHook(2, { mode: 1, desired_status: 'SUCCESS' }), createHook(3)]);
  executeCommand('resume');
  network.advance(6000);
  expect(getState().pauseReason).toBe('Groot2 breakpoint on ReactiveSequence/Sleep');
  executeCommand('resume');
  expect(goal.endStatus).toBe('aborted');
});

test.each(['{', '{"uid": 1}', 'null', JSON.stringify([createHook(1), createHook(1, { position: 2 })])])(
  'the hook %s gets an error, and nothing is inserted',
  async (body) => {
    const { startTree, sendRequest } = await startGroot2(await startDebuggedExecutor());
    startTree(SLEEP);
    expect(await sendRequest('I', body)).toEqual({ error: expect.any(String) });
    expect(await sendRequest('D')).toEqual({ body: [] });
  },
);

test('a client that sends no ZMTP greeting is disconnected without a reply', async () => {
  const { port } = await startGroot2(new TestNetwork().startExecutor());
  const [identityFrame, delimiterFrame, statusRequestFrame] = ['0100', '0101', '0700025301020304'];
  const socket = connect(port, '127.0.0.1');
  let receivedText = '';
  socket.on('data', (bytes) => (receivedText += bytes));
  socket.write(Buffer.from(identityFrame + delimiterFrame + statusRequestFrame, 'hex'));
  await once(socket, 'close');
  expect(receivedText).not.toContain('error');
});

test('a list above the limit is abbreviated, and a 64-bit integer stays exact', async () => {
  const { startTree, node, sendRequest } = await startGroot2(await startDebuggedExecutor());
  startTree(SLEEP);
  const { tree } = node.scheduler.activeRun;
  tree.board.set('ranges', new Float32Array(1_000_000));
  tree.board.set('pose', { id: 2n ** 60n + 1n, axes: Int32Array.of(1, 2) });
  expect((await sendRequest('B', tree.id)).body[tree.id]).toEqual({
    ranges: expect.stringMatching(/^\[0, 0, .{60,80}$/),
    pose: { id: 2n ** 60n + 1n, axes: [1, 2] },
  });
});

test('a port that is in use is an error that names it', async () => {
  const { port, node } = await startGroot2(new TestNetwork().startExecutor());
  await expect(node.debugServices.startGroot2Server(port)).rejects.toThrow(`127.0.0.1, ports ${port} and ${port + 1}`);
});

test("the navigator serves an action's runs on that action's groot_server_port", async () => {
  const port = await findFreePortPair();
  const fixture = new NavigatorFixture({
    parameters: { 'navigate_to_pose.enable_groot_monitoring': true, 'navigate_to_pose.groot_server_port': port },
  });
  resources.defer(() => fixture.node.debugServices.close());
  expect(await fixture.lifecycle.changeState('configure', 'activate')).toBe(true);
  expect(fixture.logs).toContain(`info: Groot2 can connect to 127.0.0.1, port ${port}.`);
  const sendRequest = connectClient(port, resources);
  fixture.runGoal([createPose(1, 0)]);
  expect(await sendRequest('S')).toEqual({ error: 'no tree has started' });
  fixture.sendGoal(createPose(6, 0));
  fixture.testNetwork.advance(500);
  expect((await sendRequest('S')).body).toMatch(/^010001/);
});
