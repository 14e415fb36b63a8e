import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import type { Logger } from '../util/logger.ts';
import { escapeControlCharacters } from '../util/text.ts';
import { shortenCollectionPauses } from './garbage-collection.ts';

export const EXIT_STATUS = {
  success: 0,
  failure: 1,
  usage: 2,
  undecided: 3,
  SIGINT: 130,
  SIGTERM: 143,
  SIGHUP: 129,
} as const;

export type Signal = 'SIGINT' | 'SIGTERM' | 'SIGHUP';

/** Standard output, if it is a terminal that supports cursor movement. */
export interface Screen {
  readonly rows: number;
  readonly columns: number;
  /** True while the write buffer is full. */
  readonly writableNeedDrain?: boolean;
  hasColors(): boolean;
  /** Does not escape control characters. */
  write(text: string): void;
}

/** The output streams, process events and process settings that a command uses. */
export interface Terminal {
  /** `printLine` and `printError` write `line` with its control characters escaped. */
  printLine(line: string): void;
  printError(line: string): void;
  readonly screen?: Screen;
  /** Redirects `console`, which plug-ins may use, to standard error. */
  redirectConsole?(): void;
  /** Limits the memory and the garbage collection pauses of the process, for a command that ticks a tree. */
  shortenCollectionPauses?(): void;
  onSignal(listener: (signal: Signal) => void): void;
  /** Subscribes to uncaught exceptions and unhandled rejections, which then no longer end the process. */
  onUncaught(listener: (error: unknown) => void): void;
}

/**
 * Writes `line` and a line break. A write error is emitted on `stream`. Node's stream for a file discards the rest of a
 * partial write, as on a full disk, so a file is written with `writeFileSync`.
 */
function writeLine(stream: Writable & { readonly fd: number }, line: string): void {
  const text = `${escapeControlCharacters(line)}\n`;
  const { fd } = stream;
  if (stream instanceof Socket) return void stream.write(text);
  try {
    writeFileSync(fd, text);
  } catch (error) {
    stream.emit('error', error);
  }
}

export const processTerminal: Terminal = {
  printLine: (line) => writeLine(process.stdout, line),
  printError: (line) => writeLine(process.stderr, line),
  screen: process.stdout.isTTY && process.stdout.rows > 0 && process.env.TERM !== 'dumb' ? process.stdout : undefined,
  redirectConsole: () => void (globalThis.console = new console.Console(process.stderr)),
  shortenCollectionPauses,
  onSignal(listener) {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => listener(signal));
  },
  onUncaught: (listener) => void process.on('uncaughtException', listener),
};

export function createTerminalLogger({ printError }: Terminal): Logger {
  return {
    info: printError,
    warn: (message) => printError(`warning: ${message}`),
    error: (message) => printError(`error: ${message}`),
  };
}
