import * as fc from 'fast-check';
import { parseCallMessageKey } from '../../src/core/call-messages.ts';
import { isComplete } from '../../src/core/status.ts';
import type { Tree } from '../../src/core/tree.ts';
import { RecordingIndex } from '../../src/recording/recording-index.ts';
import { formatValue } from '../../src/util/values.ts';
import type { Moment } from '../../src/viewer/indexed-run.ts';
import { LiveRun } from '../../src/viewer/live-run.ts';
import { RecordedRun } from '../../src/viewer/recorded-run.ts';
import { getNodeCounts } from '../../src/viewer/run-counts.ts';
import { LiveViewer } from '../../src/viewer/server/live-viewer.ts';
import { RecordingUpdateStream } from '../../src/viewer/server/recording-update-stream.ts';
import { createTempFile, recordEvents, startRecorder } from '../recording/support.ts';
import { createEndEvent, createTestOutline, createWriteEvent } from '../reporting/support.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTreeXml } from '../support/trees.ts';

const LEAVES = [
  '<AlwaysSuccess/>',
  '<AlwaysFailure/>',
  '<Sleep msec="30"/>',
  '<Sleep msec="80"/>',
  '<Script code="count += 1"/>',
  '<Script code="total := count * 2; half := count / 2"/>',
  '<UnsetBlackboard key="total"/>',
  '<ScriptCondition code="count % 3 != 0"/>',
  '<ScriptCondition code="count &lt; 0"/>',
  '<AlwaysSuccess _skipIf="count % 2 == 0" _onSuccess="count += 2"/>',
  '<Loop queue="1;2" value="{item}"><ForceSuccess><AlwaysFailure/></ForceSuccess></Loop>',
  '<Switch2 variable="{count}" case_1="0" case_2="1"><AlwaysFailure/><AlwaysFailure/><AlwaysFailure/></Switch2>',
  '<SubTree ID="Step" shared="{count}"/>',
  createActionXml('work', 'result="{result}"'),
  createActionXml('abort', 'error="{error}"'),
];
const CONTROLS = ['Sequence', 'Fallback', 'ReactiveSequence', 'ReactiveFallback', 'ParallelAll'];
const DECORATORS = ['Inverter', 'RetryUntilSuccessful num_attempts="3"', 'Timeout msec="20"', 'ForceSuccess'];
const STEP_TREE = createTreeXml(
  'Step',
  '<Sequence><Script code="local := shared; shared += 1"/><Sleep msec="10"/></Sequence>',
);

const wrapXml = (tag: string, body: string) => `<${tag}>${body}</${tag.split(' ')[0]}>`;
const createXmlArbitrary = (depth: number): fc.Arbitrary<string> => {
  if (depth === 0) return fc.constantFrom(...LEAVES);
  const child = fc.oneof(createXmlArbitrary(0), createXmlArbitrary(depth - 1));
  return fc.oneof(
    fc.tuple(fc.constantFrom(...DECORATORS), child).map(([tag, body]) => wrapXml(tag, body)),
    fc
      .tuple(fc.constantFrom(...CONTROLS), fc.array(child, { minLength: 2, maxLength: 4 }))
      .map(([tag, children]) => wrapXml(tag, children.join(''))),
  );
};

function createLiveRun(updates): LiveRun {
  const start = updates.find(({ type }) => type === 'start');
  const run = new LiveRun({ id: start.treeId, nodes: updates[0].nodes }, start);
  for (const { startOffset, events = [] } of updates.slice(2)) run.appendEvents(startOffset, events);
  return run;
}

function openRecordedRun(index: RecordingIndex): RecordedRun {
  const updates = [...new RecordingUpdateStream('run.mcap', index).generateUpdates()];
  const update = updates.find(({ type }) => type === 'recording');
  return new RecordedRun(index.outline, update, async (segmentIndex) => new Blob([index.readSegment(segmentIndex)]));
}

/** Returns an observer that reads the tree's own statuses, blackboards and results, and not its events' contents. */
function createTreeSampler(getTree: () => Tree) {
  const samplesBySequence = [];
  const createListener = () => {
    const tree = getTree();
    const runCounts = tree.nodes.map(() => 0);
    /** The node whose completed result is being committed. Its own status event includes that result. */
    let committingIndex;
    for (const node of tree.nodes) {
      const commitStatus = node.commitStatus.bind(node);
      let committedVisit;
      node.commitStatus = (status) => {
        // A node with a postcondition commits twice in one visit.
        if (committedVisit === node.lastVisit) return commitStatus(status);
        committedVisit = node.lastVisit;
        committingIndex = isComplete(status) ? node.index : undefined;
        commitStatus(status);
        if (isComplete(status)) runCounts[node.index]++;
        committingIndex = undefined;
        return status;
      };
    }
    const sampleState = () => {
      const entries = [...new Set(tree.nodes.map(({ blackboard }) => blackboard))].flatMap((blackboard) =>
        Object.keys(blackboard.getValues()).map((key) => blackboard.getEntry(key)),
      );
      const values = entries.map(({ qualifiedKey, value }) => [qualifiedKey, formatValue(value)]);
      return { statuses: tree.nodes.map(({ status }) => status), values: Object.fromEntries(values) };
    };
    // A write's event is deferred, so the tree is sampled when the write is logged.
    const writeSamples = [];
    const appendWrite = tree.board.writeLog.append.bind(tree.board.writeLog);
    tree.board.writeLog.append = (entry) => (appendWrite(entry), writeSamples.push(sampleState()));
    let state = sampleState();
    return ({ type, node, failure }) => {
      if (type !== 'repeat') state = type === 'write' ? writeSamples.shift() : sampleState();
      const isOwnResult = node === committingIndex && (type === 'transition' || failure !== undefined);
      samplesBySequence.push({
        ...state,
        runCounts: runCounts.map((count, index) => count + Number(isOwnResult && index === node)),
      });
    };
  };
  return { samplesBySequence, createListener };
}

/** Runs `xml` with a pause and a cancellation, and returns the page's live and recorded runs and the tree's samples. */
async function observeTree(xml: string, durationMs: number, resources: DisposableStack) {
  const [testNetwork, recordFile] = [new TestNetwork(), createTempFile('')];
  testNetwork.startActionServer('work', { durationMs: 40, result: { sequence: [0, 1] } });
  testNetwork.startActionServer('abort', { durationMs: 20, endStatus: 'aborted' });
  let updateStream;
  const server = {
    setUpdateStream: (stream) => (updateStream = stream),
    sendPendingUpdates() {},
    sendHeartbeat() {},
    close() {},
  };
  const viewer = new LiveViewer(server as never, testNetwork.clock);
  const recorder = await startRecorder(testNetwork, { recordFile });
  const sampler = createTreeSampler(() => executor.node.scheduler.activeRun.tree);
  const executor = testNetwork.startExecutor({ observers: [viewer, recorder, sampler] });
  const mainTree = createTreeXml('Main', `<Sequence><Script code="count := 0"/>${xml}</Sequence>`);
  const goal = executor.send(
    createFormat4Xml(mainTree + STEP_TREE).replace('<root', '<root main_tree_to_execute="Main"'),
  );
  for (const action of ['pause', 'resume']) {
    testNetwork.advance(durationMs / 2);
    executor.node.scheduler.activeRun?.[action](action === 'pause' ? 'requested' : undefined);
  }
  testNetwork.advance(durationMs / 2);
  goal.cancel();
  testNetwork.advanceUntil(() => goal.endStatus);
  await Promise.all([viewer.close(), recorder.close()]);
  const liveRun = createLiveRun(JSON.parse(JSON.stringify([...updateStream.generateUpdates()])));
  const recordedRun = openRecordedRun(resources.use(await RecordingIndex.open(recordFile)));
  return { runs: [liveRun, recordedRun], samplesBySequence: sampler.samplesBySequence };
}

function getDisplayedCounts(moment: Moment) {
  return moment.run.outline.nodes.map((_, index) => {
    const { successCount, failureCount, isLowerBound } = getNodeCounts(moment, index);
    return { runCount: successCount + failureCount, isLowerBound };
  });
}

test("at every event, live and recorded, the page's statuses, blackboards and run counts equal the executor's", async () => {
  const eventTypes = new Set<string>();
  const property = fc.asyncProperty(createXmlArbitrary(3), async (xml) => {
    using resources = new DisposableStack();
    const loopXml = `<Repeat num_cycles="3"><ForceSuccess>${xml}</ForceSuccess></Repeat>`;
    const guardedXml = `<ReactiveSequence><Inverter><AlwaysFailure/></Inverter>${loopXml}</ReactiveSequence>`;
    const { runs, samplesBySequence } = await observeTree(guardedXml, 200, resources);
    for (const run of runs) {
      expect(run.endOffset).toBeGreaterThan(5);
      for (let offset = run.endOffset; offset > 0; offset--) {
        const moment = await run.seekToOffset(offset);
        const { state, event } = moment;
        const { runCounts, ...expectedState } = samplesBySequence[event.sequence];
        const statuses = run.outline.nodes.map((_, index) => state.getNodeState(index).status);
        const values = Object.fromEntries([...state.blackboard].filter(([key]) => !parseCallMessageKey(key)));
        expect({ event, statuses, values }).toEqual({ event, ...expectedState });
        eventTypes.add(event.type);
        if (event.type === 'repeat') continue;
        const expectedCounts = runCounts.map((runCount) => ({ runCount, isLowerBound: false }));
        expect({ event, counts: getDisplayedCounts(moment) }).toEqual({ event, counts: expectedCounts });
      }
    }
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 17), numRuns: Number(process.env.RUNS ?? 50) });
  expect(eventTypes).toEqual(new Set(['transition', 'failure', 'repeat', 'write', 'pause', 'end']));
});

test('above the rate of repeat events, each count is exact or is marked as a lower bound', async () => {
  using resources = new DisposableStack();
  const togglingXml =
    '<Script code="count += 1"/><ForceSuccess><ScriptCondition code="count % 2 == 0"/></ForceSuccess>';
  const xml = `<ReactiveSequence>${'<AlwaysSuccess/>'.repeat(100)}${togglingXml}<Sleep msec="9000"/></ReactiveSequence>`;
  const { runs, samplesBySequence } = await observeTree(xml, 1500, resources);
  expect(samplesBySequence.length).toBeLessThan(5500);
  for (const run of runs) {
    let [moment, boundCount] = [undefined, 0];
    for (let offset = 1; offset <= run.endOffset; offset++) {
      moment = await run.seekToOffset(offset, moment);
      if (moment.event.type === 'repeat') continue;
      const { runCounts } = samplesBySequence[moment.event.sequence];
      const counts = getDisplayedCounts(moment);
      const errors = counts.filter(({ runCount, isLowerBound }, index) =>
        isLowerBound ? runCount > runCounts[index] : runCount !== runCounts[index],
      );
      expect([moment.event, errors]).toEqual([moment.event, []]);
      boundCount += counts.filter(({ isLowerBound }) => isLowerBound).length;
    }
    expect(boundCount).toBeGreaterThan(0);
  }
});

test('every offset of a recording with many segments is reachable, in both directions', async () => {
  const outline = createTestOutline('<AlwaysSuccess/>');
  const writes = Array.from({ length: 3000 }, (_, index) => ({
    ...createWriteEvent(index, 'text', `${index} `.padEnd(2000, 'x')),
    tick: index,
  }));
  const file = await recordEvents(outline, [...writes, createEndEvent(3000)]);
  using index = await RecordingIndex.open(file);
  const run = openRecordedRun(index);
  expect(run.summaries.length).toBeGreaterThan(10);
  const offsets = run.summaries.flatMap(({ startOffset }) => [startOffset + 1, startOffset || 2]);
  let moment;
  for (const offset of [...offsets, ...offsets.toReversed()]) {
    moment = await run.seekToOffset(offset, moment);
    expect(moment.state.blackboard.get('text')).toMatch(`"${offset - 1} x`);
    expect(await run.findOffsetByTime(offset - 0.5)).toBe(offset);
  }
});

test('a reconnection neither repeats events nor discards those already received', async () => {
  const events = [1, 2, 3].map((value) => createWriteEvent(value, 'key', `${value}`));
  const start = {
    type: 'start',
    runId: 'a',
    treeId: 'T',
    startOffset: 0,
    snapshot: { nodes: [], blackboard: [], latestTimeMs: 0 },
  } as const;
  const run = new LiveRun(createTestOutline('<AlwaysSuccess/>'), start);
  run.appendEvents(0, events.slice(0, 2));
  run.resumeStream({ ...start, startOffset: 1 });
  run.appendEvents(1, events.slice(1));
  expect((await run.seekToOffset(Infinity)).segment.events).toEqual(events);
});
