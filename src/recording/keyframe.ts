// A keyframe is the state of a run at one position of its recording: a KeyframeHeader as one line of JSON, followed by a
// FailureReportSnapshot as gzipped JSON.
import { gunzipSync, gzipSync } from 'node:zlib';
import type { FailureReport, FailureReportSnapshot } from '../reporting/failure-report.ts';
import type { SegmentSummary } from '../reporting/segments.ts';
import type { Steps } from '../util/steps.ts';
import type { ReplayPosition } from './replay-state.ts';

/** Bounds the time that the compression of one gzip member blocks the event loop. */
const MEMBER_TEXT_LENGTH = 32 * 1024;

export interface KeyframeHeader extends ReplayPosition {
  /** The CRC of all bytes of the file before the keyframe's record. */
  readonly precedingCrc: number;
  /** Describes the events since the previous keyframe. Undefined if there are none. */
  readonly summary: SegmentSummary | undefined;
}

function* generateSnapshotJson({ state, groups }: FailureReport): Generator<string, void> {
  const lists = {
    nodes: state.generateNodeSnapshots(),
    blackboard: state.blackboard,
    failureGroups: groups.getGroups(),
  } satisfies Partial<Record<keyof FailureReportSnapshot, Iterable<unknown>>>;
  yield JSON.stringify(state.getSnapshotHeader()).slice(0, -1);
  for (const [name, items] of Object.entries(lists)) {
    let separator = '';
    yield `,"${name}":[`;
    for (const item of items) {
      yield separator + JSON.stringify(item);
      separator = ',';
    }
    yield ']';
  }
  yield '}';
}

/** Yields between the parts of a large snapshot. `report` must not change until it returns. */
export function* encodeKeyframe(header: KeyframeHeader, report: FailureReport): Steps<Buffer> {
  const parts = [Buffer.from(`${JSON.stringify(header)}\n`)];
  let text = '';
  const compressText = (): void => {
    parts.push(gzipSync(text, { level: 1 }));
    text = '';
  };
  for (const fragment of generateSnapshotJson(report)) {
    if (text.length > MEMBER_TEXT_LENGTH) {
      compressText();
      yield;
    }
    text += fragment;
  }
  compressText();
  return Buffer.concat(parts);
}

export function decodeKeyframeHeader(bytes: Buffer): KeyframeHeader {
  return JSON.parse(bytes.toString('utf8', 0, bytes.indexOf('\n'))) as KeyframeHeader;
}

export function decodeKeyframeSnapshot(bytes: Buffer): FailureReportSnapshot {
  return JSON.parse(gunzipSync(bytes.subarray(bytes.indexOf('\n') + 1)).toString()) as FailureReportSnapshot;
}
