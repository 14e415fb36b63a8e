import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BASE_WORKSPACE, getWorkspaceEnvironment } from './colcon.ts';
import { lockDomain } from './isolation.ts';
import { FIBONACCI, Peer, type PeerEvent } from './peer.ts';
import { TestProcess } from './test-process.ts';
import { findWatchdogPids, killWatchdogs } from './watchdogs.ts';

export const BOOL = 'std_msgs/msg/Bool';

/** Read once: sourcing a workspace is synchronous, and would delay the timers of concurrent tests. */
const BASE_ENVIRONMENT = getWorkspaceEnvironment(BASE_WORKSPACE);

/** The leaves file of every test tree. */
const LEAVES_YAML = `
Work: {node: RosAction, action_name: work, type: ${FIBONACCI}}
Step: {node: RosAction, action_name: step, type: ${FIBONACCI}}
Safe: {node: TopicCondition, topic_name: danger, type: ${BOOL}, test: "!msg.data"}
Danger: {node: TopicCondition, topic_name: danger, type: ${BOOL}, test: msg.data}
`;

export interface TreeResult {
  readonly node_status: string;
  readonly return_message: string;
  readonly failures: { path: string; reason: string; message: string; error_code: number; count: number }[];
  readonly blackboard: string;
}

/** An ExecuteTree goal that a peer has sent to an executor. */
export interface TreeGoal {
  waitForAcceptance(): Promise<PeerEvent>;
  cancel(): void;
  waitForResult(timeoutSeconds?: number): Promise<PeerEvent<TreeResult>>;
  isRunning(): boolean;
}

/** One test's environment, temporary directory and processes. */
export class RosFixture {
  private readonly directory = mkdtempSync(join(tmpdir(), 'bt-executor-test-'));
  private readonly processes: TestProcess[] = [];
  private readonly env: NodeJS.ProcessEnv;
  private goalCount = 0;

  constructor(env: NodeJS.ProcessEnv) {
    this.env = env;
    this.writeFile('leaves.yaml', LEAVES_YAML);
  }

  /** Returns the file's path. */
  writeFile(name: string, text: string): string {
    const path = join(this.directory, name);
    writeFileSync(path, text);
    return path;
  }

  /** Returns the tree file's path. */
  writeTree(id: string, xml: string): string {
    return this.writeFile(`${id}.xml`, `<root BTCPP_format="4"><BehaviorTree ID="${id}">${xml}</BehaviorTree></root>`);
  }

  startProcess(...command: string[]): TestProcess {
    const child = new TestProcess(command, this.env, this.directory);
    this.processes.push(child);
    return child;
  }

  async startPeer(): Promise<Peer> {
    const peer = new Peer(this.env, this.directory);
    this.processes.push(peer);
    await peer.waitForEvent('ready', 'peer');
    return peer;
  }

  /** Starts `bt-executor run` on a tree with the ID `Main`. */
  startRun(xml: string, ...args: string[]): TestProcess {
    return this.startProcess('bt-executor', 'run', this.writeTree('Main', xml), ...args);
  }

  /** Writes `treesById` into the fixture's directory, and starts `bt-executor serve` on that directory. */
  startExecutor(treesById: Record<string, string>, ...args: string[]): TestProcess {
    for (const [id, xml] of Object.entries(treesById)) this.writeTree(id, xml);
    return this.startProcess('bt-executor', 'serve', this.directory, ...args);
  }

  startLaunch(launchFile: string, ...args: string[]): TestProcess {
    return this.startProcess('ros2', 'launch', 'bt_executor', launchFile, ...args);
  }

  /** Sends a goal from `peer` as soon as the action server of `nodeName` is available. */
  sendTreeGoal(peer: Peer, treeIdOrGoal: string | object, nodeName = '/bt_executor'): TreeGoal {
    const tag = `goal ${this.goalCount++}`;
    const goal = typeof treeIdOrGoal === 'string' ? { target_tree: treeIdOrGoal } : treeIdOrGoal;
    peer.sendCommand('send_goal', {
      name: `${nodeName}/execute_tree`,
      type: 'bt_executor/action/ExecuteTree',
      goal,
      tag,
    });
    return {
      waitForAcceptance: () => peer.waitForEvent('accepted', tag),
      cancel: () => peer.sendCommand('cancel_goal', { tag }),
      waitForResult: (timeoutSeconds) => peer.waitForEvent<TreeResult>('result', tag, 0, timeoutSeconds),
      isRunning: () => peer.getEvents('result', tag).length === 0,
    };
  }

  /** The PIDs of the watchdogs of this fixture's executors. */
  findWatchdogPids(): number[] {
    return findWatchdogPids(this.directory);
  }

  killWatchdogs(): void {
    killWatchdogs(this.directory);
  }

  formatProcessOutput(): string {
    return this.processes.filter((child) => !(child instanceof Peer)).join('\n');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.killWatchdogs();
    for (const child of this.processes) child.sendGroupSignal('SIGKILL');
    await Promise.all(this.processes.map((child) => child.waitForExit()));
    rmSync(this.directory, { recursive: true, force: true });
  }
}

type TestBody = (fixture: RosFixture) => Promise<void>;

/** Calls `runTest` with a new fixture in its own ROS domain. If it throws, prints the output of its processes. */
export async function runWithFixture(runTest: TestBody, env = BASE_ENVIRONMENT): Promise<void> {
  using domain = await lockDomain();
  await using fixture = new RosFixture({ ...env, ROS_DOMAIN_ID: domain.id, PYTHONUNBUFFERED: '1' });
  try {
    await runTest(fixture);
  } catch (error) {
    process.stderr.write(`Process output of a failed test:\n${fixture.formatProcessOutput()}\n`);
    throw error;
  }
}

/** Declares a test with its own fixture. These tests are I/O-bound, so they run concurrently. */
export function defineRosTest(title: string, runTest: TestBody): void {
  test.concurrent(title, () => runWithFixture(runTest));
}

export const IS_HUMBLE = process.env.ROS_DISTRO === 'humble';

/** For a test that needs `error_code` in the results of nav2_msgs. It is skipped on Humble, which has no such field. */
export function defineErrorCodeTest(title: string, runTest: TestBody): void {
  if (IS_HUMBLE) test.skip(title, () => runWithFixture(runTest));
  else defineRosTest(title, runTest);
}
