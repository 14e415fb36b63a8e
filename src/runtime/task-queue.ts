import { Worker } from 'node:worker_threads';
import type { CancelFunction, Clock } from '../util/clock.ts';
import type { Steps, WorkerJob } from '../util/steps.ts';

/** The time after which a task is suspended, so that timers and messages are processed. */
const SLICE_DURATION_MS = 1;
/** The delay between two slices, in which the garbage collector's and the middleware's threads can run. */
const SLICE_DELAY_MS = 2;
/** A small task completes in its first slice. */
const FIRST_SLICE_DURATION_MS = 3;

interface Task {
  readonly steps: Steps;
  hasStarted: boolean;
}

type ResumeFunction = (steps: Steps) => ReturnType<Steps['next']>;

const resumeNormally: ResumeFunction = (steps) => steps.next();

/**
 * Runs tasks in order. While `shouldSlice` returns true, they run in short slices and their jobs run on a worker thread.
 * Otherwise they run synchronously. An exception ends its task, and is rethrown.
 */
export class TaskQueue {
  private readonly tasks: Task[] = [];
  /** Set while the first task waits for its next slice or for the worker. */
  private cancelWait: CancelFunction | undefined;
  private worker: { readonly thread: Worker; readonly url: URL } | undefined;
  private isClosed = false;
  private readonly clock: Clock;
  private readonly shouldSlice: () => boolean;

  constructor(clock: Clock, shouldSlice: () => boolean) {
    this.clock = clock;
    this.shouldSlice = shouldSlice;
  }

  /** If `signal` aborts while `steps` is queued or suspended, its reason is thrown at the current or first `yield`. */
  enqueue(steps: Steps, signal?: AbortSignal): void {
    const task = { steps, hasStarted: false };
    signal?.addEventListener('abort', () => this.abortTask(task, signal.reason), { once: true });
    if (this.tasks.push(task) === 1) this.runSlice(resumeNormally, FIRST_SLICE_DURATION_MS);
  }

  /** Aborts the remaining tasks with `abortReason`, or completes them if it is undefined. Later tasks are not sliced. */
  close(abortReason?: Error): void {
    if (abortReason) for (const task of this.tasks.toReversed()) this.abortTask(task, abortReason);
    this.isClosed = true;
    if (this.interruptWait()) this.runSlice();
    this.stopWorker();
  }

  private abortTask(task: Task, reason: unknown): void {
    const index = this.tasks.indexOf(task);
    const throwReason: ResumeFunction = (steps) => {
      if (!task.hasStarted) steps.next();
      return steps.throw(reason);
    };
    if (index > 0) {
      this.tasks.splice(index, 1);
      throwReason(task.steps);
    } else if (index === 0 && this.interruptWait()) {
      this.runSlice(throwReason);
    }
  }

  /** Returns false if no task is waiting. */
  private interruptWait(): boolean {
    const { cancelWait } = this;
    cancelWait?.();
    return cancelWait !== undefined;
  }

  private runSlice(resume = resumeNormally, durationMs = SLICE_DURATION_MS): void {
    this.cancelWait = undefined;
    const deadlineMs = this.clock.getElapsedMs() + durationMs;
    for (let task = this.tasks[0]; task; task = this.tasks[0]) {
      const { done: isDone, value: job } = this.resumeTask(task, resume);
      resume = resumeNormally;
      if (isDone) this.tasks.shift();
      if (this.isClosed || this.tasks.length === 0 || !this.shouldSlice()) continue;
      if (job) this.cancelWait = this.startJob(job);
      else if (this.clock.getElapsedMs() >= deadlineMs)
        this.cancelWait = this.clock.schedule(SLICE_DELAY_MS, () => this.runSlice());
      if (this.cancelWait) return;
    }
  }

  private resumeTask(task: Task, resume: ResumeFunction): ReturnType<ResumeFunction> {
    try {
      return resume(task.steps);
    } catch (error) {
      this.tasks.shift();
      if (this.tasks.length > 0) this.cancelWait = this.clock.schedule(0, () => this.runSlice());
      throw error;
    } finally {
      task.hasStarted = true;
    }
  }

  private startJob({ workerUrl, input }: WorkerJob): CancelFunction {
    if (this.worker?.url !== workerUrl) this.stopWorker();
    const { thread } = (this.worker ??= { thread: new Worker(workerUrl, { execArgv: [] }), url: workerUrl });
    const onMessage = (response: Uint8Array): void => {
      thread.off('error', onError);
      this.runSlice((steps) => steps.next(response));
    };
    const onError = (error: unknown): void => {
      this.stopWorker();
      this.runSlice((steps) => steps.throw(error));
    };
    thread.once('message', onMessage).once('error', onError).postMessage(input);
    return () => {
      thread.off('message', onMessage).off('error', onError);
      this.stopWorker();
    };
  }

  private stopWorker(): void {
    // The thread may have failed before it is terminated, and an error without a listener would be uncaught.
    void this.worker?.thread.on('error', () => {}).terminate();
    this.worker = undefined;
  }
}
