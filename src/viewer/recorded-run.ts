import type { Outline } from '../core/outline.ts';
import { IndexedRun } from './indexed-run.ts';
import type { RecordingUpdate } from './protocol.ts';
import type { Segment, SegmentSummary } from '../reporting/segments.ts';

const MAX_CACHED_SEGMENT_COUNT = 8;

/** Returns the gzipped JSON of the segment at `index`. */
export type SegmentFetcher = (index: number) => Promise<Blob>;

/** A recording whose segments are fetched on demand. */
export class RecordedRun extends IndexedRun {
  readonly fileName: string;
  readonly summaries: readonly SegmentSummary[];
  /** Ordered by last use. */
  private readonly cache = new Map<SegmentSummary, Segment>();
  private readonly fetchSegment: SegmentFetcher;

  constructor(outline: Outline, { fileName, summaries, endTimeMs }: RecordingUpdate, fetchSegment: SegmentFetcher) {
    super(outline);
    this.fileName = fileName;
    this.summaries = summaries;
    this.endTimeMs = endTimeMs;
    this.fetchSegment = fetchSegment;
    for (const { keys } of summaries) for (const key of keys) this.keys.add(key);
  }

  async loadSegment(summary: SegmentSummary): Promise<Segment> {
    const segment = this.cache.get(summary) ?? (await this.decodeSegment(this.summaries.indexOf(summary)));
    this.cache.delete(summary);
    this.cache.set(summary, segment);
    if (this.cache.size > MAX_CACHED_SEGMENT_COUNT) this.cache.delete(this.cache.keys().next().value as SegmentSummary);
    return segment;
  }

  private async decodeSegment(index: number): Promise<Segment> {
    const stream = (await this.fetchSegment(index)).stream().pipeThrough(new DecompressionStream('gzip'));
    return (await new Response(stream).json()) as Segment;
  }
}
