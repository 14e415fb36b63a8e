import * as fc from 'fast-check';
import { CheckpointedExecutor } from '../support/checkpoints.ts';
import { FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTreeXml, types } from '../support/trees.ts';

const RUN_COUNT = Number(process.env.RUNS ?? 30);
const SEED = Number(process.env.SEED ?? 16);
const ADD_TWO_INTS = 'example_interfaces/srv/AddTwoInts';
const INT32 = 'std_msgs/msg/Int32';
/** A step's ID is this multiple of its leaf's index, plus the number of times that the leaf has completed. */
const STEP_IDS_PER_LEAF = 1000;
/** The maximum time from a server's response until the executor has received it. */
const MAX_DELIVERY_TIME_MS = 5;
const PAUSE_DURATION_MS = 30_000;

const DECORATORS = [
  ['RetryUntilSuccessful', 'num_attempts="2" delay_msec="30"'],
  ['Repeat', 'num_cycles="2"'],
  ['LoopInt', 'queue="3;5" value="{item}" _post="itemSum += 1"'],
  ['Inverter', ''],
  ['ForceSuccess', ''],
  ['RunOnce', ''],
  ['Delay', 'delay_msec="40"'],
  ['Timeout', `msec="${PAUSE_DURATION_MS}"`],
];
const CONTROLS = ['Sequence', 'SequenceWithMemory', 'Fallback', 'ParallelAll'];

const { parent: treeArbitrary } = fc.letrec((getArbitrary) => ({
  node: fc.oneof(
    { maxDepth: 3 },
    fc.record({ leaf: fc.constantFrom('action', 'action', 'action', 'service', 'publish', 'sleep') }),
    getArbitrary('parent'),
    fc.record({ decorator: fc.constantFrom(...DECORATORS), child: getArbitrary('node') }),
    fc.record({ wrapper: fc.constantFrom('guard', 'subtree'), child: getArbitrary('node') }),
  ),
  parent: fc.record({
    control: fc.constantFrom(...CONTROLS),
    children: fc.array(getArbitrary('node'), { minLength: 2, maxLength: 4 }),
  }),
}));

const interruptionsArbitrary = fc.array(
  fc.record({
    kind: fc.constantFrom('pause', 'kill', 'pause and kill'),
    delayMs: fc.integer({ min: 0, max: 12 }).map((periodCount) => periodCount * 10),
    /** The fraction of the pending writes that reaches the disk before a kill. */
    writtenFraction: fc.constantFrom(0, 0.5, 0.999),
  }),
  { minLength: 1, maxLength: 6 },
);

/** Each leaf sends its step's ID, and increments it on completion, so a repeated step sends the same ID. */
function createGoalRequest(root) {
  const payload = { itemSum: 0 };
  const subtrees = [];
  function formatLeaf(kind) {
    const index = Object.keys(payload).length;
    const key = `step${index}`;
    payload[key] = index * STEP_IDS_PER_LEAF;
    const ports = {
      action: `RosAction action_name="work" type="${FIBONACCI}" goal="{order: {${key}}}" test="result.sequence[0] == 1"`,
      service: `RosService service_name="add" type="${ADD_TWO_INTS}" request="{a: {${key}}}" test="response.sum == 1"`,
      publish: `RosPublish topic_name="steps" type="${INT32}" message="{data: {${key}}}"`,
      sleep: 'Sleep msec="35"',
    };
    return `<${ports[kind]} _post="${key} += 1"/>`;
  }
  function formatNode({ leaf, decorator, control, wrapper, child, children }) {
    if (leaf) return formatLeaf(leaf);
    if (control) return `<${control}>${children.map(formatNode).join('')}</${control}>`;
    const childXml = formatNode(child);
    if (decorator) return `<${decorator.join(' ')}>${childXml}</${decorator[0]}>`;
    if (wrapper === 'guard')
      return `<ReactiveSequence><ScriptCondition code="itemSum >= 0"/>${childXml}</ReactiveSequence>`;
    const id = `Subtree${subtrees.length}`;
    subtrees.push(
      createTreeXml(
        id,
        `<Sequence><Script code="_local := 1"/>${childXml}<Script code="@itemSum += _local"/></Sequence>`,
      ),
    );
    return `<SubTree ID="${id}" _autoremap="true"/>`;
  }
  const mainTree = createTreeXml('Main', formatNode(root));
  const xml = createFormat4Xml(mainTree + subtrees.join('')).replace('<root ', '<root main_tree_to_execute="Main" ');
  return { tree_xml: xml, payload: JSON.stringify(payload) };
}

/** A network with the mock servers. A step's duration and result depend only on its ID. */
function createNetwork(finishedSteps) {
  const network = new TestNetwork();
  const node = network.createNode();
  const runningGoals = new Set();
  const recordStep = (id) => finishedSteps.push({ id, timeMs: network.clock.getElapsedMs(), network });
  const getDurationMs = (id) => 7 + ((id * 13) % 61);
  const getResultValue = (id) => Number((id + Math.floor(id / STEP_IDS_PER_LEAF)) % 4 !== 0);
  const actionType = types.getActionType(FIBONACCI);
  node.createActionServer('work', actionType, {
    acceptsGoal: () => true,
    execute(goal) {
      const id = actionType.goal.decode(goal.goal).order;
      const finishGoal = (status) => {
        if (!runningGoals.delete(goal)) return;
        if (status === 'succeeded') recordStep(id);
        goal.finish(status, actionType.result.encode({ sequence: [getResultValue(id)] }));
      };
      runningGoals.add(goal);
      goal.onCancel(() => network.clock.schedule(15, () => finishGoal('canceled')));
      network.clock.schedule(getDurationMs(id), () => finishGoal('succeeded'));
    },
  });
  const serviceType = types.getServiceType(ADD_TWO_INTS);
  node.createService('add', serviceType, (bytes, respond) => {
    const id = Number(serviceType.request.decode(bytes).a);
    network.clock.schedule(getDurationMs(id), () => {
      recordStep(id);
      respond(serviceType.response.encode({ sum: getResultValue(id) }));
    });
  });
  const messageType = types.getMessageType(INT32);
  node.subscribe('steps', messageType, { isReliable: true, isLatched: false, depth: 100 }, (bytes) =>
    recordStep(messageType.decode(bytes).data),
  );
  return Object.assign(network, { runningGoals });
}

async function runWithInterruptions(request, interruptions) {
  const finishedSteps = [];
  /** An entry for each kill at which the step had finished, but its result was not durable yet. */
  const inFlightIds = [];
  let executor = new CheckpointedExecutor(createNetwork(finishedSteps));
  let goal = executor.send(request);
  await executor.advanceUntil(
    () => finishedSteps.length > 0 || executor.network.runningGoals.size > 0 || goal.endStatus,
  );
  for (const { kind, delayMs, writtenFraction } of interruptions) {
    const { network } = executor;
    await executor.advance(delayMs);
    if (kind !== 'kill' && (await executor.callService('pause')).success) {
      expect(network.runningGoals.size).toBe(0);
      network.advance(PAUSE_DURATION_MS);
      await executor.flushWrites();
      if (kind === 'pause') await executor.callService('resume');
    }
    if (kind === 'pause') continue;
    const durableBytes = executor.readBytes();
    const durableTimeMs = network.clock.getElapsedMs() - MAX_DELIVERY_TIME_MS;
    network.advance(10);
    if (goal.endStatus) break;
    await executor.flushWrites();
    const pendingByteCount = (await executor.kill()).length - durableBytes.length;
    const bytes = executor.readBytes().subarray(0, durableBytes.length + pendingByteCount * writtenFraction);
    for (const step of finishedSteps)
      if (step.network === network && step.timeMs > durableTimeMs) inFlightIds.push(step.id);
    executor = new CheckpointedExecutor(createNetwork(finishedSteps), bytes);
    goal = executor.send(request);
    const finishedCount = finishedSteps.length;
    await executor.advance(50);
    expect([finishedSteps.length, executor.network.runningGoals.size]).toEqual([finishedCount, 0]);
    expect((await executor.callService('resume')).success).toBe(true);
  }
  await executor.advanceUntil(() => goal.endStatus);
  await executor.advance(20);
  expect(executor.network.runningGoals.size).toBe(0);
  await executor.kill();
  const stepIds = finishedSteps.map(({ id }) => id).sort((left, right) => left - right);
  return { endStatus: goal.endStatus, blackboard: goal.blackboard, stepIds, inFlightIds };
}

test(
  'pauses and kills change neither the finished steps nor the result, and repeat only a step whose result was in flight',
  () =>
    fc.assert(
      fc.asyncProperty(treeArbitrary, interruptionsArbitrary, async (root, interruptions) => {
        const request = createGoalRequest(root);
        const expected = await runWithInterruptions(request, []);
        expect(Object.keys(expected.blackboard)).toContain('step1');
        const { stepIds, inFlightIds, ...result } = await runWithInterruptions(request, interruptions);
        for (const id of inFlightIds)
          if (stepIds.indexOf(id) < stepIds.lastIndexOf(id)) stepIds.splice(stepIds.indexOf(id), 1);
        expect({ ...result, stepIds, inFlightIds: [] }).toEqual(expected);
      }),
      { seed: SEED, numRuns: RUN_COUNT },
    ),
  RUN_COUNT * 1000,
);
