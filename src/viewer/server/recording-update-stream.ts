import type { SegmentSource } from '../../reporting/segments.ts';
import type { ViewerUpdate } from '../protocol.ts';
import { generateNodeUpdates, type UpdateStream } from './run-update-stream.ts';

/** The updates of a recording: its outline and its index. The page requests each segment separately. */
export class RecordingUpdateStream implements UpdateStream, Disposable {
  readonly source: SegmentSource;
  private readonly fileName: string;

  constructor(fileName: string, source: SegmentSource) {
    this.fileName = fileName;
    this.source = source;
  }

  *generateUpdates(): Generator<ViewerUpdate, undefined> {
    const { outline, summaries, endTimeMs, reportText } = this.source;
    yield* generateNodeUpdates(outline);
    yield { type: 'recording', treeId: outline.id, fileName: this.fileName, summaries, endTimeMs };
    yield { type: 'report', text: reportText };
  }

  readSegment(index: number): Uint8Array | undefined {
    return this.source.readSegment(index);
  }

  [Symbol.dispose](): void {
    this.source[Symbol.dispose]();
  }
}
