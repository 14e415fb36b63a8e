import { execFile } from 'node:child_process';
import { join } from 'node:path';

const MAIN_FILE = join(import.meta.dirname, '../../src/cli/main.ts');

/** Runs the command in a child process, after the shell command `setup`. `status` is null if it times out. */
export function runMain(directory: string, commandLine: string, setup = 'true') {
  const shellArguments = ['-c', `${setup} && exec "$0" "$1" ${commandLine}`, process.execPath, MAIN_FILE];
  return new Promise<{ status: number | null; output: string }>((resolve) => {
    const options = { cwd: directory, timeout: 25_000, killSignal: 'SIGKILL' } as const;
    const child = execFile('/bin/sh', shellArguments, options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, output: stdout + stderr }),
    );
  });
}
