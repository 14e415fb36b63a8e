import { formatPalette } from '../../src/analysis/palette.ts';
import { checkLibrary } from '../../src/analysis/check.ts';
import { registerPlugin } from '../../src/library/plugins.ts';
import { RosRunContext } from '../../src/ros/client/run-context.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { createActionXml, FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { createTempDirectory, createTestTree, registry, types } from '../support/trees.ts';

const BOOL = 'std_msgs/msg/Bool';
let network;
beforeEach(() => (network = new TestNetwork()));

/** Runs `xml` with the node `Custom`, and lets promises settle between the steps of the clock. */
async function runTree(createDeclaration, xml = '<Custom/>', parameters = {}) {
  const registerNodes = (bt) => {
    const declaration = { id: 'Custom', ...createDeclaration(bt) };
    if (declaration.check) bt.condition(declaration);
    else bt.action(declaration);
  };
  const goal = network.startExecutor({ registry: registerPlugin(registry, registerNodes), ...parameters }).send(xml);
  for (let stepCount = 0; !goal.endStatus && stepCount < 10_000; stepCount++) {
    network.advance(5);
    for (let index = 0; index < 10; index++) await undefined;
  }
  return { endStatus: goal.endStatus, message: goal.result?.return_message, blackboard: goal.blackboard };
}

const declareWork = (run) => (bt) => ({
  ports: { work: bt.ros.action('work', FIBONACCI), value: bt.output('') },
  run: (ports, context) => run(ports, context, bt),
});

describe('actions', () => {
  test('a goal delivers its feedback and its result', async () => {
    const server = network.startActionServer('work', { durationMs: 2000, result: { sequence: [1, 2] } });
    const feedbackValues = [];
    const { endStatus, blackboard } = await runTree(
      declareWork(async ({ work: workAction, value }, { sleep }) => {
        const result = workAction.send(
          { order: 4 },
          { onFeedback: ({ sequence }) => feedbackValues.push(...sequence) },
        );
        await sleep(500);
        server.goals[0].publishFeedback({ sequence: [7] });
        value.set((await result).sequence[1]);
      }),
      '<Custom value="{value}"/>',
    );
    expect([endStatus, blackboard.value, feedbackValues, server.goals[0].request]).toEqual([
      'succeeded',
      2,
      [7],
      { order: 4 },
    ]);
  });

  test.each([
    ['aborted', { durationMs: 10, endStatus: 'aborted' }, {}],
    ['rejected', { rejectionCount: 1 }, {}],
    ['invalid message', {}, { ordr: 1 }],
    ['unavailable', undefined, {}],
  ])('an uncaught failure with the reason "%s" fails only the leaf', async (reason, options, goal) => {
    if (options) network.startActionServer('work', options);
    const { message } = await runTree(
      declareWork(async ({ work: workAction }) => void (await workAction.send(goal))),
      '<Fallback><Custom/><AlwaysFailure name="Recovery"/></Fallback>',
    );
    expect(message).toContain(`${reason}: `);
    expect(message).toContain('Recovery');
  });

  test('a plug-in can catch a failure, which has the code and the result', async () => {
    network.startActionServer('spin', {
      type: 'nav2_msgs/action/Spin',
      durationMs: 10,
      endStatus: 'aborted',
      result: { error_code: 703 },
    });
    let caughtError;
    const { endStatus } = await runTree((bt) => ({
      ports: { spin: bt.ros.action('spin', 'nav2_msgs/action/Spin') },
      async run({ spin: spinAction }) {
        await spinAction.send().catch((error) => (caughtError = error instanceof bt.RosError && error));
      },
    }));
    expect([endStatus, caughtError.reason, caughtError.code, caughtError.result.error_code]).toEqual([
      'succeeded',
      'aborted',
      703,
      703,
    ]);
  });

  test('a halt cancels the goal, and a retry loop sends no further goal', async () => {
    network.startActionServer('work', { cancelDelayMs: 300 });
    network.startActionServer('next', { durationMs: 500 });
    const errorNames = [];
    await runTree(
      declareWork(async ({ work: workAction }) => {
        for (;;) await workAction.send().catch(({ name }) => errorNames.push(name));
      }),
      `<Fallback><Timeout msec="500"><Custom/></Timeout>${createActionXml('next')}</Fallback>`,
    );
    expect(network.trace).toEqual(['work goal', 'work cancel', 'work canceled', 'next goal', 'next succeeded']);
    expect(errorNames).toEqual(['AbortError']);
  });

  test('a goal that is requested outside a tick is sent after a cancelled goal has stopped', async () => {
    network.startActionServer('work', { cancelDelayMs: 300 });
    network.startActionServer('next', { durationMs: 10 });
    await runTree(
      declareWork(async ({ work: workAction }, { sleep }) => {
        const controller = new AbortController();
        workAction.send({}, { signal: controller.signal });
        await sleep(500);
        controller.abort();
        await workAction.send({}, { name: 'next' });
      }),
    );
    expect(network.trace).toEqual(['work goal', 'work cancel', 'work canceled', 'next goal', 'next succeeded']);
  });

  test.each([
    ['returns', () => true, 'succeeded'],
    ['throws', () => JSON.parse('{'), 'aborted'],
  ])('an open goal is cancelled when run %s', async (_, finishRun, expectedEndStatus) => {
    network.startActionServer('work');
    const { endStatus } = await runTree(
      declareWork(async ({ work: workAction }, { sleep }) => {
        await Promise.race([workAction.send(), sleep(500)]);
        return finishRun();
      }),
    );
    expect([endStatus, ...network.trace]).toEqual([expectedEndStatus, 'work goal', 'work cancel', 'work canceled']);
  });

  test('completed goals retain no lease', async () => {
    network.startActionServer('work', { durationMs: 10 });
    const cleanupCounts = new Set();
    await runTree(
      declareWork(async ({ work: workAction }, { node }) => {
        for (let index = 0; index < 20; index++) {
          await workAction.send();
          cleanupCounts.add(node.tree.getService(RosRunContext).cleanups.size);
        }
      }),
    );
    expect([...cleanupCounts]).toEqual([1]);
  });
});

test.each([
  [{}, 'aborted', 'false: success = false from /open: jammed'],
  [{ test: () => true }, 'succeeded', 'succeeded'],
])('a response with success: false and the options %p ends as %s', async (options, expectedEndStatus, expectedText) => {
  const type = types.getServiceType('std_srvs/srv/Trigger');
  network
    .createNode()
    .createService('open', type, (_, respond) => respond(type.response.encode({ success: false, message: 'jammed' })));
  const { endStatus, message } = await runTree((bt) => ({
    ports: { open: bt.ros.service('open', type.name) },
    run: async ({ open: openService }) => void (await openService.call({}, options)),
  }));
  expect([endStatus, message]).toEqual([expectedEndStatus, expect.stringContaining(expectedText)]);
});

describe('topics', () => {
  const declareGuard = (bt) => ({ ports: { flag: bt.ros.topic('flag', BOOL) }, check: ({ flag }) => flag.get().data });

  test.each(['<Custom/>', `<Sequence><Script code="topic := 'flag'"/><Custom flag="{topic}"/></Sequence>`])(
    'a condition waits for the first message in %s',
    async (xml) => {
      network.createPublisher('flag', BOOL).publishEvery(2000, () => ({ data: true }));
      expect((await runTree(declareGuard, xml)).endStatus).toBe('succeeded');
    },
  );

  test('a condition without data stops the run instead of being false', async () => {
    const { endStatus, message } = await runTree(declareGuard, '<Inverter><Custom/></Inverter>');
    expect([endStatus, message]).toEqual(['aborted', expect.stringContaining('no message received on /flag')]);
  });

  test('a guard detects a value that lasts for one message', async () => {
    const publisher = network.createPublisher('flag', BOOL);
    publisher.publishEvery(100, () => ({ data: true }));
    network.clock.schedule(3003, () => [false, true].forEach((data) => publisher.publish({ data })));
    const { endStatus } = await runTree(
      declareGuard,
      '<ReactiveSequence><Custom/><Sleep msec="9000"/></ReactiveSequence>',
    );
    expect(endStatus).toBe('aborted');
  });

  test.each([
    [5, 'succeeded'],
    [1, 'timed out: no matching message received on /flag within 1 s'],
  ])('waitForMessage with timeoutSeconds %d reports "%s"', async (timeoutSeconds, expectedText) => {
    const publisher = network.createPublisher('flag', BOOL);
    publisher.publishEvery(100, () => ({ data: false }));
    network.clock.schedule(3003, () => publisher.publish({ data: true }));
    const { message } = await runTree((bt) => ({
      ports: { flag: bt.ros.topic('flag', BOOL, { waitsForData: false }) },
      run: async ({ flag }) => (await flag.waitForMessage({ test: ({ data }) => data, timeoutSeconds })).data,
    }));
    expect(message).toContain(expectedText);
  });

  test('waitForMessage ignores an earlier latched message on a new subscription', async () => {
    const publisher = network.createPublisher('flag', BOOL, LATCHED);
    publisher.publish({ data: false });
    network.advance(1000);
    network.clock.schedule(3000, () => publisher.publish({ data: true }));
    const { endStatus } = await runTree((bt) => ({
      ports: { flag: bt.ros.topic('flag', BOOL, { waitsForData: false }) },
      run: async ({ flag }) => (await flag.waitForMessage()).data,
    }));
    expect(endStatus).toBe('succeeded');
  });

  test('a publisher sends during a halt, but not after it', async () => {
    const messages = network.recordMessages('moving', BOOL);
    await runTree(
      (bt) => ({
        ports: { moving: bt.ros.publisher('moving', BOOL) },
        async run({ moving: movingPublisher }, { signal, sleep }) {
          movingPublisher.publish({ data: true });
          signal.addEventListener('abort', () => movingPublisher.publish({ data: false }));
          await sleep(Infinity).finally(() => movingPublisher.publish({ data: true }));
        },
      }),
      '<Fallback><Timeout msec="500"><Custom/></Timeout><Sleep msec="500"/></Fallback>',
    );
    expect(messages).toEqual([{ data: true }, { data: false }]);
  });
});

test("the transforms port returns the robot's pose, and an unknown frame fails the leaf", async () => {
  const transform = { header: { frame_id: 'map' }, child_frame_id: 'base_link', transform: { translation: { x: 2 } } };
  network.createPublisher('/tf', 'tf2_msgs/msg/TFMessage').publishEvery(100, () => ({ transforms: [transform] }));
  const positions = [];
  const { message } = await runTree((bt) => ({
    ports: { frames: bt.ros.transforms() },
    async run({ frames }) {
      positions.push((await frames.getRobotPose()).pose.position.x);
      positions.push((await frames.transformPose({ x: 1, y: 0, frame: 'base_link' })).pose.position.x);
      await frames.lookupPose('camera');
    },
  }));
  expect(positions).toEqual([2, 3]);
  expect(message).toContain('no data: there is no transform from "map" to "camera"');
});

test.each([
  [{}, '<Custom/>', 'blue'],
  [{ target_color: 'red' }, '<Custom/>', 'red'],
  [{ target_color: 'red' }, '<Custom color="green"/>', 'green'],
])('with the parameters %p, the parameter port of %s is %s', async (parameters, xml, expectedColor) => {
  const declareCheck = (bt) => ({
    ports: { color: bt.ros.parameter('target_color', 'blue') },
    check: ({ color }) => color.get() === expectedColor,
  });
  expect((await runTree(declareCheck, xml, parameters)).endStatus).toBe('succeeded');
});

describe('inout ports', () => {
  const registerNodes = (bt) =>
    bt.action({
      id: 'Pop',
      ports: { queue: bt.inout(bt.types.anything, 'The list.') },
      run({ queue }) {
        const items = queue.get();
        items.shift();
        queue.set(items);
      },
    });

  test('a node replaces the value without mutating the previous one', () => {
    const { board, tick } = createTestTree('<Pop queue="{names}"/>', {}, registerNodes);
    const names = ['a', 'b'];
    board.set('names', names);
    expect([tick(), board.get('names'), names]).toEqual(['SUCCESS', ['b'], ['a', 'b']]);
  });

  test('a literal is a load error', () => {
    expect(() => createTestTree('<Pop queue="names"/>', {}, registerNodes)).toThrow('expected a key in braces');
  });

  test('the palette lists the port, and check requires another writer of its key', () => {
    const options = { registry: registerPlugin(registry, registerNodes) };
    expect(formatPalette([options.registry.nodes.get('Pop')])).toContain('<inout_port name="queue"');
    const paths = [createTempDirectory({ 'main.xml': '<Pop queue="{names}"/>' })];
    expect(checkLibrary({ ...options, paths }).diagnostics.map(({ message }) => message)).toEqual([
      expect.stringContaining('Pop reads "names", which nothing writes'),
    ]);
  });
});
