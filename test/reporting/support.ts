import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Screen, Signal, Terminal } from '../../src/cli/terminal.ts';
import type { TransitionEvent, TreeEvent } from '../../src/core/events.ts';
import { Status } from '../../src/core/status.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { createOutline } from '../../src/loader/outline.ts';
import { FailureReport } from '../../src/reporting/failure-report.ts';
import type { ObservedRun } from '../../src/reporting/run-observer.ts';
import { TestNetwork } from '../support/test-network.ts';
import { registry } from '../support/trees.ts';

export const FIXTURES_DIRECTORY = join(import.meta.dirname, '../recording/fixtures');
export const FIVE_FAILURES_FILE = join(FIXTURES_DIRECTORY, 'five-failures.xml');
export const FIVE_FAILURES_GOAL = { tree_xml: readFileSync(FIVE_FAILURES_FILE, 'utf8'), payload: '{distance: 2.5}' };
export const HTML_INJECTION = '<img src=x onerror=alert(1)>';

export const createTestOutline = (xml: string) =>
  createOutline(new TreeLibrary({ registry }).loadText(xml, 'tree.xml').definition);

/** Creates a network with the action servers that make five-failures.xml fail. */
export function createFiveFailuresNetwork(): TestNetwork {
  const testNetwork = new TestNetwork();
  const result = { error_code: 208, error_msg: 'no path to the Küche' };
  testNetwork.startActionServer('spin', { rejectionCount: Infinity });
  testNetwork.startActionServer('plan', {
    type: 'nav2_msgs/action/ComputePathToPose',
    durationMs: 1200,
    endStatus: 'aborted',
    result,
  });
  testNetwork.startActionServer('back_up');
  return testNetwork;
}

/** Rounds the durations in `text` down to 100 ms, which removes the simulated network latency. */
export const normalizeDurations = (text: string): string =>
  text.replace(/\b(\d+) ms\b/g, (_, durationMs) => `${Math.floor(durationMs / 100) * 100} ms`);

/** Runs a tree on an executor under virtual time, and returns its outline, events, result and log. */
export function observeRun(request: string | object, testNetwork = new TestNetwork()) {
  const events: TreeEvent[] = [];
  let outline;
  const createListener = (run) => ((outline = run.state.outline), (event) => void events.push(event));
  const { result } = testNetwork.startExecutor({ observers: [{ createListener }] }).run(request);
  return { outline, events, result, logs: testNetwork.logs };
}

/** Returns the state and the report of a run without events. */
export function createObservedRun(outline): ObservedRun {
  const report = new FailureReport(outline);
  return { state: report.state, report };
}

const createHeader = (timeMs: number) => ({ sequence: 0, tick: 0, time: timeMs });

export function createTransitionEvent(
  timeMs: number,
  nodeIndex: number,
  from: Status,
  to: Status,
  failure = undefined,
): TransitionEvent {
  return { type: 'transition', ...createHeader(timeMs), node: nodeIndex, from, to, failure, causes: undefined };
}

export function createRepeatEvent(timeMs: number, nodeIndex: number, status: Status, repeatCount: number): TreeEvent {
  return { type: 'repeat', ...createHeader(timeMs), node: nodeIndex, status, count: repeatCount };
}

export function createWriteEvent(timeMs: number, key: string, value: unknown): TreeEvent {
  return { type: 'write', ...createHeader(timeMs), key, value };
}

export function createEndEvent(timeMs: number, status: Status = Status.SUCCESS, message = undefined): TreeEvent {
  return { type: 'end', ...createHeader(timeMs), status, message };
}

export const waitForImmediate = (): Promise<void> => new Promise(setImmediate);

/** In cycle 1, `First` fails and the Fallback recovers. In cycle 2, `Second` fails and ends the run. */
export const SWITCH_CASES_XML = `<Sequence><Script code="cycle := 0"/><Repeat num_cycles="2"><Sequence>
  <Script code="cycle += 1"/>
  <Fallback>
    <Switch2 variable="{cycle}" case_1="1" case_2="2">
      <AlwaysFailure name="First"/><AlwaysFailure name="Second"/><AlwaysSuccess/>
    </Switch2>
    <ScriptCondition name="IsFirstCycle" code="cycle == 1"/>
  </Fallback></Sequence></Repeat></Sequence>`;

/** `IsSet` has the status FAILURE for 4 s. With `createDelayedTopicNetwork`, its reason changes after 2 s. */
export const CHANGING_FAILURE_XML = `<ReactiveSequence><Inverter>
  <TopicCondition name="IsSet" topic_name="flag" type="std_msgs/msg/Bool" test="msg.data" if_no_data="FAILURE"/>
  </Inverter><Sleep msec="4000"/></ReactiveSequence>`;

/** Creates a network that starts to publish `false` on /flag after 2 s. */
export function createDelayedTopicNetwork(): TestNetwork {
  const testNetwork = new TestNetwork();
  testNetwork.clock.schedule(2000, () =>
    testNetwork.createPublisher('flag', 'std_msgs/msg/Bool').publishEvery(10, () => ({ data: false })),
  );
  return testNetwork;
}

/** Returns `depth` levels of Sequences with `width` children each. Leaves are numbered from 0. */
export function createWideTreeXml(
  width: number,
  depth: number,
  createLeafXml = (index: number) => `<Sleep name="Leaf${index}" msec="100"/>`,
) {
  let leafCount = 0;
  const createLevelXml = (remainingDepth: number): string =>
    remainingDepth === 0
      ? createLeafXml(leafCount++)
      : `<Sequence>${Array.from({ length: width }, () => createLevelXml(remainingDepth - 1)).join('')}</Sequence>`;
  return createLevelXml(depth);
}

/** A Terminal that records its output. */
export class RecordingTerminal implements Terminal {
  readonly lines: string[] = [];
  readonly errors: string[] = [];
  emitSignal: (signal: Signal) => void = () => {};
  private onLine = (): void => {};
  readonly screen: Screen | undefined;

  constructor(screen?: Screen) {
    this.screen = screen;
  }

  readonly printLine = (text: string): void => {
    this.lines.push(...text.split('\n'));
    this.onLine();
  };
  readonly printError = (text: string): void => void this.errors.push(text);

  onSignal(listener: (signal: Signal) => void): void {
    this.emitSignal = listener;
  }

  onUncaught(): void {}

  /** Resolves with the URL in the next printed line. */
  waitForUrl(): Promise<string> {
    return new Promise((resolve) => (this.onLine = () => resolve(/http:\S+/.exec(this.lines.at(-1))[0])));
  }
}

/** Advances virtual time, and yields to real I/O, until `promise` settles. */
export async function awaitWithVirtualTime<Value>(testNetwork: TestNetwork, promise: Promise<Value>): Promise<Value> {
  let isSettled = false;
  void promise.catch(() => {}).then(() => (isSettled = true));
  while (!isSettled) {
    await waitForImmediate();
    if (testNetwork.clock.getElapsedMs() < 60_000) testNetwork.advance(5);
  }
  return promise;
}
