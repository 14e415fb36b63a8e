import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { GOAL_CLEANUP_TIMEOUT_MS } from '../../ros/client/goals/goal-cleanup.ts';
import type { GoalId, GoalJournal, GoalRecord } from '../../ros/transport/transport.ts';
import type { Logger } from '../../util/logger.ts';
import { getEntryPointFile } from '../../util/package-paths.ts';

const MAIN_FILE = getEntryPointFile('app/watchdog/main');

/**
 * Each input line is a goal ID, followed by its record if the goal is open. At the end of the input, the script pipes
 * the records of the open goals to its arguments, if there are any. It ignores the signals that a service manager
 * sends to every process of a unit.
 */
const SHELL_SCRIPT = `trap '' HUP INT TERM
records=$(awk '{ if (NF > 1) goals[$1] = $2; else delete goals[$1] } END { for (id in goals) print goals[id] }') || exit
[ -z "$records" ] || printf '%s\\n' "$records" | "$@"`;

/**
 * Returns the arguments in `rosArgs` that the watchdog's node needs. Records contain remapped action names, so those
 * are the security enclave, the namespace, and the rules for an action's individual topics and services.
 */
export function selectWatchdogRosArgs(rosArgs: readonly string[]): string[] {
  const selectedArgs = rosArgs.flatMap((flag, index) => {
    const value = rosArgs[index + 1] ?? '';
    const isRequiredRule = ['-r', '--remap'].includes(flag) && /^__ns:=|\/_action\//.test(value);
    return isRequiredRule || ['-e', '--enclave'].includes(flag) ? [flag, value] : [];
  });
  return ['--ros-args', ...selectedArgs];
}

/** A child process that cancels the recorded goals when this process ends in any way, or calls `close`. */
export class WatchdogProcess implements GoalJournal {
  private readonly openGoalIds = new Set<GoalId>();
  private readonly input: Socket;
  /** The lines of removed goals that have not been written yet. */
  private pendingLines = '';
  private isClosed = false;
  private readonly getLog: () => Logger | undefined;

  constructor(rosArgs: readonly string[], getLog: () => Logger | undefined) {
    this.getLog = getLog;
    const command = [process.execPath, MAIN_FILE, ...selectWatchdogRosArgs(rosArgs)];
    const child = spawn('/bin/sh', ['-c', SHELL_SCRIPT, 'bt-executor-watchdog', ...command], {
      // A new session, which no signal to this process's group or terminal reaches.
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { ...process.env, NODE_OPTIONS: undefined, PATH: `${process.env.PATH}:/usr/bin:/bin` },
    });
    child.on('error', (error) => this.reportExit(error.message));
    child.on('exit', (code, signal) => this.reportExit(signal ?? `exit status ${code}`));
    child.unref();
    this.input = child.stdin as Socket;
    // A write fails only if the child has ended, which is reported above.
    this.input.on('error', () => {}).unref();
  }

  recordGoal(record: GoalRecord): void {
    this.openGoalIds.add(record.id);
    // ROS names contain no white space, so the JSON is one field.
    this.pendingLines += `${record.id} ${JSON.stringify(record)}\n`;
    this.flushLines();
  }

  /** The write is deferred to a microtask, so that it does not delay the next goal and can share that goal's write. */
  removeGoal(id: GoalId): void {
    if (!this.openGoalIds.delete(id)) return;
    if (this.pendingLines === '') void Promise.resolve().then(() => this.flushLines());
    this.pendingLines += `${id}\n`;
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.flushLines();
    this.input.end();
    if (this.openGoalIds.size === 0) return;
    this.getLog()?.warn(
      `The watchdog process continues to cancel ${this.openGoalIds.size} unconfirmed goal(s) ` +
        `for up to ${GOAL_CLEANUP_TIMEOUT_MS / 1000} s.`,
    );
  }

  private flushLines(): void {
    if (this.pendingLines !== '') this.input.write(this.pendingLines);
    this.pendingLines = '';
  }

  private reportExit(cause: string): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.getLog()?.error(
      `The watchdog process has ended (${cause}). If this process is killed, its goals keep running.`,
    );
  }
}
