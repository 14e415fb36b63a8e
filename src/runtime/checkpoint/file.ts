import { constants, existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { open, rename, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { getErrorMessage } from '../../util/errors.ts';
import type { Logger } from '../../util/logger.ts';
import { parseCheckpoint } from './format.ts';
import type { CheckpointState } from './state.ts';

const SQLITE_BUSY = 5;

/**
 * Takes a lock that the kernel releases when the process ends, and that also applies across containers. Node.js has no
 * file locks, so it is the fcntl lock of an empty SQLite database. Returns undefined if the lock is held.
 */
function tryLockFile(path: string): Disposable | undefined {
  using rollback = new DisposableStack();
  const database = rollback.use(new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path));
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
  return rollback.move();
}

/** A checkpoint file that this process has locked. Consecutive runs share it, and call its writing methods in jobs. */
export class CheckpointFile implements AsyncDisposable {
  readonly path: string;
  private handle: FileHandle | undefined;
  private lastJob: Promise<unknown> = Promise.resolve();
  private readonly lock: Disposable;

  /** Creates the missing directories. Throws if that fails, or if the file is locked. */
  constructor(path: string) {
    this.path = existsSync(path) ? realpathSync(path) : resolve(path);
    if (statSync(this.path, { throwIfNoEntry: false })?.isFile() === false)
      throw new Error(`Expected a regular file for the checkpoint, found a directory or a device at ${this.path}.`);
    let lock: Disposable | undefined;
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      lock = tryLockFile(`${this.path}.lock`);
    } catch (error) {
      throw new Error(`Cannot lock the checkpoint ${this.path}: ${getErrorMessage(error)}.`, { cause: error });
    }
    if (!lock) throw new Error(`The checkpoint ${this.path} is in use by a running process. Stop that process first.`);
    this.lock = lock;
  }

  /** Returns undefined if the file does not exist. Throws if it is invalid. No job may be pending. */
  readState(log: Logger): CheckpointState | undefined {
    if (!existsSync(this.path)) return undefined;
    try {
      const { state, isTruncated } = parseCheckpoint(readFileSync(this.path));
      if (isTruncated) log.warn(`The checkpoint ${this.path} is truncated. Its last complete state is used.`);
      return state;
    } catch (error) {
      const isSystemError = Object.hasOwn(error as object, 'errno');
      throw this.createRefusal(`${isSystemError ? 'cannot be read: ' : ''}${getErrorMessage(error)}`);
    }
  }

  /** @param cause a predicate, such as "is corrupt" */
  createRefusal(cause: string): Error {
    const advice = 'The file is unchanged. To start a new run instead, move or delete it.';
    return new Error(`The checkpoint ${this.path} ${cause.replace(/\.?$/, '.')}\n${advice}`);
  }

  /** Runs `job` after all earlier jobs, and never synchronously. */
  enqueueJob<Result>(job: () => Result | Promise<Result>): Promise<Result> {
    return (this.lastJob = this.lastJob.then(job, job));
  }

  /** Resolves when `bytes` are durable. `replaceContents` must have succeeded since the last error. */
  async appendBytes(bytes: Uint8Array): Promise<void> {
    await (this.handle as FileHandle).writeFile(bytes);
  }

  /** Resolves when `bytes` are durable. After a crash, the file has either its previous contents or these. */
  async replaceContents(bytes: Uint8Array): Promise<void> {
    const temporaryPath = `${this.path}.tmp`;
    await this.closeHandle();
    try {
      await writeFile(temporaryPath, bytes, { flush: true });
      await rename(temporaryPath, this.path);
    } catch (error) {
      await rm(temporaryPath, { force: true });
      throw error;
    }
    await using directory = await open(dirname(this.path));
    await directory.sync();
    // With O_DSYNC, an append and its sync are one system call.
    this.handle = await open(this.path, constants.O_WRONLY | constants.O_APPEND | constants.O_DSYNC);
  }

  removeFile(): Promise<void> {
    return rm(this.path, { force: true });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.enqueueJob(() => this.closeHandle()).finally(() => this.lock[Symbol.dispose]());
  }

  private async closeHandle(): Promise<void> {
    const { handle } = this;
    this.handle = undefined;
    await handle?.close();
  }
}
