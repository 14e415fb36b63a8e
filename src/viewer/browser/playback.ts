import type { EventFilter, IndexedRun, Moment } from '../indexed-run.ts';
import { RecordedRun } from '../recorded-run.ts';

export type PlaybackMode = 'latest' | 'paused' | 'playing';

/** Selects the moment that the page displays. Seeks are asynchronous, and run in the order of their requests. */
export class Playback {
  mode: PlaybackMode = 'latest';
  moment: Moment | undefined;
  /** The displayed time. Between two events, it is later than the time of `moment.event`. */
  timeMs = 0;
  speed = 1;
  /** The error of the last seek, if it failed. */
  seekError: unknown;
  /** The most recently started run. A paused page continues to display its predecessor. */
  latestRun: IndexedRun | undefined;
  private queue = Promise.resolve();
  private pendingSeekCount = 0;
  private timeSeekCount = 0;
  /** The value of `performance.now()` when `timeMs` was set. */
  private timestampMs = 0;
  private readonly onChange: () => void;

  constructor(onChange: () => void) {
    this.onChange = onChange;
  }

  /** A displayed recording is replaced even while it is paused, because its segments are no longer served. */
  setLatestRun(run: IndexedRun | undefined): void {
    if (run !== this.latestRun && this.moment?.run instanceof RecordedRun) this.seekToLatest();
    this.latestRun = run;
  }

  /** Call it in each animation frame. */
  advanceFrame(): void {
    const { moment, latestRun } = this;
    if (this.pendingSeekCount > 0 || this.seekError) return;
    if (this.mode === 'playing' && moment) {
      this.seekToTime(this.timeMs + (performance.now() - this.timestampMs) * this.speed, 'playing');
    } else if (this.mode === 'latest' && latestRun) {
      if (moment?.run === latestRun && moment.offset === latestRun.endOffset) this.timeMs = latestRun.endTimeMs;
      else this.seekToLatest();
    }
  }

  pause(): void {
    this.enqueueSeek(() => void (this.mode = 'paused'));
  }

  /** At the end of the run, it plays from the start. */
  play(): void {
    this.enqueueSeek(async (run) => {
      if (this.timeMs >= run.endTimeMs) await this.selectOffset(run, run.startOffset, 'playing');
      this.mode = 'playing';
      this.timestampMs = performance.now();
    });
  }

  seekToLatest(): void {
    this.enqueueSeek((run) => this.selectEnd(this.latestRun ?? run));
  }

  seekToOffset(offset: number): void {
    this.enqueueSeek((run) => this.selectOffset(run, offset, 'paused'));
  }

  /** A time at or after the end selects the mode `latest`. It supersedes the queued seeks by time, so a drag does not lag. */
  seekToTime(timeMs: number, mode: PlaybackMode = 'paused'): void {
    const requestTimestampMs = performance.now();
    const seekNumber = ++this.timeSeekCount;
    this.enqueueSeek(async (run) => {
      if (seekNumber !== this.timeSeekCount) return;
      if (timeMs >= run.endTimeMs) return this.selectEnd(run);
      await this.selectOffset(run, await run.findOffsetByTime(timeMs), mode);
      this.timeMs = Math.max(this.timeMs, timeMs);
      this.timestampMs = requestTimestampMs;
    });
  }

  /** Pauses at the nearest event in `direction` that matches `filter`, if there is one. By default it starts at `moment`. */
  stepToEvent(filter: EventFilter, direction: 1 | -1, startOffset?: number): void {
    this.enqueueSeek(async (run) => {
      const [match] = await run.findEvents(filter, startOffset ?? this.moment?.offset ?? 0, direction, 1);
      if (match) await this.selectOffset(run, match.offset, 'paused');
    });
  }

  private async selectEnd(run: IndexedRun): Promise<void> {
    await this.selectOffset(run, Infinity, 'latest');
    this.timeMs = run.endTimeMs;
  }

  private async selectOffset(run: IndexedRun, offset: number, mode: PlaybackMode): Promise<void> {
    this.moment = await run.seekToOffset(offset, this.moment);
    this.timeMs = this.moment.event?.time ?? run.endTimeMs;
    this.mode = mode;
  }

  private enqueueSeek(seek: (run: IndexedRun) => Promise<void> | void): void {
    this.pendingSeekCount++;
    this.queue = this.queue.then(async () => {
      const run = this.moment?.run ?? this.latestRun;
      try {
        if (run) await seek(run);
        this.seekError = undefined;
      } catch (error) {
        this.seekError = error;
        this.mode = 'paused';
      }
      this.pendingSeekCount--;
      this.onChange();
    });
  }
}
