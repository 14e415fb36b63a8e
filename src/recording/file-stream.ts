import { spawn } from 'node:child_process';
import { Writable } from 'node:stream';

/** The signals that stop the executor are ignored, so that the end of the run is written. `cat` exits at end of input. */
const COPY_SCRIPT = `trap '' HUP INT QUIT TERM XFSZ; exec cat > "$1"`;

/**
 * Returns a stream that writes to `path` through a child process, which `destroy` kills. With `fs.createWriteStream`,
 * an open or a write that blocks would occupy a thread of the pool, and `process.exit` joins those threads.
 */
export function createFileStream(path: string, { shouldOverwrite }: { readonly shouldOverwrite: boolean }): Writable {
  const child = spawn('/bin/sh', [shouldOverwrite ? '-c' : '-Cc', COPY_SCRIPT, 'sh', path], {
    // Standard output is inherited so that `path` can be /dev/stdout.
    stdio: ['pipe', 'inherit', 'pipe'],
    env: { PATH: '/usr/bin:/bin' },
    detached: true,
  });
  const exit = Promise.withResolvers<void>();
  const stream = new Writable({
    write: (bytes: Uint8Array, _, onWritten) => void child.stdin.write(bytes, () => onWritten()),
    final(onFinished) {
      child.stdin.end();
      void exit.promise.then(() => onFinished());
    },
    destroy(error, onDestroyed) {
      child.kill('SIGKILL');
      child.unref();
      for (const pipe of child.stdio) pipe?.destroy();
      onDestroyed(error);
    },
  });
  let errorOutput = '';
  child.on('error', (error) => stream.destroy(error));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (errorOutput += text));
  // The cause of an EPIPE is in `errorOutput`.
  child.stdin.on('error', () => {});
  child.on('close', (exitStatus, signal) => {
    if (exitStatus === 0) exit.resolve();
    else stream.destroy(new Error(errorOutput.trim() || `the writer process ended with ${signal ?? exitStatus}`));
  });
  return stream;
}
