import { createWriteStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { readRecording } from '../recording/mcap-reader.ts';
import { RecordingIndex } from '../recording/recording-index.ts';
import { FailureReport } from '../reporting/failure-report.ts';
import { formatDuration } from '../reporting/format.ts';
import { formatStatistics } from '../reporting/statistics.ts';
import { RecordingUpdateStream } from '../viewer/server/recording-update-stream.ts';
import { ViewerServer } from '../viewer/server/server.ts';
import { generateStandalonePage } from '../viewer/server/standalone-page.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

interface ReplayOptions {
  readonly summary?: boolean;
  readonly html?: string;
  readonly port?: number;
}

const MAX_PRINTED_LEAF_COUNT = 20;

/** The exit status is 0 if `file` could be opened, regardless of the recorded run's outcome. */
export async function runReplayCommand(file: string, options: ReplayOptions, terminal: Terminal): Promise<number> {
  if (options.summary) await printSummary(file, terminal);
  if (options.html !== undefined) await exportRecording(file, options.html, terminal);
  else if (!options.summary) await serveRecording(file, options.port ?? 0, terminal);
  return EXIT_STATUS.success;
}

async function printSummary(file: string, terminal: Terminal): Promise<void> {
  const { consumer: report, warning } = await readRecording(file, (outline) => new FailureReport(outline));
  const { state } = report;
  const runningLeaves = state.getRunningLeafNames().slice(0, MAX_PRINTED_LEAF_COUNT).join(', ');
  const paragraphs = [
    `${state.outline.id}, recorded for ${formatDuration(state.getElapsedMs())}.`,
    warning && `${warning} Running leaves at its last event: ${runningLeaves || 'none'}.`,
    report.formatOutcomeAndFailures(),
  ];
  terminal.printLine(`${paragraphs.filter(Boolean).join('\n')}\n\n${formatStatistics(state)}`);
}

async function indexRecording(file: string, terminal: Terminal): Promise<RecordingUpdateStream> {
  const recording = await RecordingIndex.open(file);
  for (const warning of recording.warnings) terminal.printError(warning);
  return new RecordingUpdateStream(basename(file), recording);
}

async function exportRecording(file: string, outputFile: string, terminal: Terminal): Promise<void> {
  // This also prevents a recording from being overwritten.
  if (!/\.html?$/i.test(outputFile))
    throw new Error(`--html expects a file name that ends in .html, found "${outputFile}".`);
  using recording = await indexRecording(file, terminal);
  await pipeline(generateStandalonePage(recording), createWriteStream(outputFile));
  terminal.printLine(`Wrote ${outputFile}.`);
}

async function serveRecording(file: string, port: number, terminal: Terminal): Promise<void> {
  using recording = await indexRecording(file, terminal);
  const server = await ViewerServer.start(port);
  server.setUpdateStream(recording);
  const signalPromise = new Promise((resolve) => terminal.onSignal(resolve));
  terminal.printLine(`Serving the recording at ${server.url} until you press Ctrl-C.`);
  await signalPromise;
  await server.close();
}
