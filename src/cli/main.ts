import { runCommand } from './program.ts';
import { EXIT_STATUS, processTerminal, type Terminal } from './terminal.ts';

/** The timeout for flushing the output after a signal. */
const FLUSH_TIMEOUT_MS = 200;

interface StreamWithHandle {
  readonly _handle?: { setBlocking?(isBlocking: boolean): void };
}

function flushStream(stream: NodeJS.WriteStream, onFlushed: () => void): void {
  // Even an empty write fails on a full device.
  if (stream.writableLength > 0) stream.write('', onFlushed);
  else setImmediate(onFlushed);
}

async function main(): Promise<void> {
  let outputError: Error | undefined;
  // Output must not end or block a run that has active goals: neither a write error, nor a terminal that is paused by
  // Ctrl-S or a stalled SSH connection. Node's writes to a TTY block, and it has no public API to change that.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      // A reader that closes the pipe, such as `head`, has all the output that it requires.
      if (error.code !== 'EPIPE') outputError ??= error;
    });
    if (stream.isTTY) (stream as StreamWithHandle)._handle?.setBlocking?.(false);
  }

  let hasReceivedSignal = false;
  const terminal: Terminal = {
    ...processTerminal,
    onSignal(listener) {
      processTerminal.onSignal(() => (hasReceivedSignal = true));
      processTerminal.onSignal(listener);
    },
  };
  const exitStatus = await runCommand(process.argv.slice(2), terminal);

  // A plug-in's timers could keep the process alive, so it exits explicitly once its output is flushed.
  const exitProcess = (): never => {
    if (outputError) terminal.printError(`The output is incomplete, because a write failed: ${outputError.message}.`);
    process.exit(exitStatus || (outputError ? EXIT_STATUS.usage : EXIT_STATUS.success));
  };
  const scheduleExit = (): void => void setTimeout(exitProcess, FLUSH_TIMEOUT_MS);
  flushStream(process.stdout, () => flushStream(process.stderr, exitProcess));
  if (hasReceivedSignal) scheduleExit();
  else processTerminal.onSignal(scheduleExit);
}

void main();
