import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_INTERVAL_MS = 5;

/** Polls `getValue` until it returns a truthy value, and returns that value. Throws after `timeoutSeconds`. */
export async function waitUntil<Value>(
  getValue: () => Value,
  describeCondition: () => string,
  timeoutSeconds = 30,
): Promise<NonNullable<Value>> {
  const deadlineMs = Date.now() + timeoutSeconds * 1000;
  for (;;) {
    const value = getValue();
    if (value) return value;
    if (Date.now() > deadlineMs)
      throw new Error(`Timed out after ${timeoutSeconds} s waiting for ${describeCondition()}`);
    await sleep(POLL_INTERVAL_MS);
  }
}

/** A child process in its own process group. */
export class TestProcess {
  /** stdout and stderr, interleaved. */
  output = '';
  /** The exit code, the name of the terminating signal, or the spawn error. Undefined while the process runs. */
  exitStatus: number | string | undefined;
  protected readonly child: ChildProcessWithoutNullStreams;
  private readonly command: readonly string[];

  constructor(command: readonly string[], env: NodeJS.ProcessEnv, cwd: string) {
    this.command = command;
    const [executable = '', ...args] = command;
    this.child = spawn(executable, args, { env, cwd, detached: true });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    }
    this.child.on('error', (error) => (this.exitStatus = error.message));
    this.child.on('close', (code, signal) => (this.exitStatus ??= code ?? signal ?? undefined));
  }

  get pid(): number {
    return this.child.pid ?? NaN;
  }

  async waitForOutput(pattern: RegExp, timeoutSeconds?: number): Promise<RegExpExecArray> {
    return waitUntil(
      () => pattern.exec(this.output),
      () => `${pattern} from ${this}`,
      timeoutSeconds,
    );
  }

  async waitForExit(timeoutSeconds?: number): Promise<number | string | undefined> {
    await waitUntil(
      () => this.exitStatus !== undefined,
      () => `the exit of ${this}`,
      timeoutSeconds,
    );
    return this.exitStatus;
  }

  /** Waits for the process to exit, and returns its output. Throws unless its exit code is `expectedCode`. */
  async expectExit(expectedCode: number, timeoutSeconds?: number): Promise<string> {
    if ((await this.waitForExit(timeoutSeconds)) !== expectedCode)
      throw new Error(`Expected exit code ${expectedCode}, found ${this.exitStatus}, from ${this}`);
    return this.output;
  }

  sendSignal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Sends `signal` to the whole process group, as a terminal does on Ctrl-C. */
  sendGroupSignal(signal: NodeJS.Signals): void {
    if (this.exitStatus !== undefined || this.child.pid === undefined) return;
    try {
      process.kill(-this.child.pid, signal);
    } catch {
      // ESRCH: the group has exited, and the "close" event is still pending.
    }
  }

  toString(): string {
    return `"${this.command.join(' ')}", whose output ends with:\n${this.output.slice(-3000)}`;
  }
}
