import type { ExecutorNode } from '../app/executor-node.ts';
import type { CheckpointOptions } from '../runtime/checkpoint/writer.ts';
import type { BlackboardValues } from '../runtime/payload-writer.ts';
import { isSamePayload } from '../runtime/run-scheduler.ts';
import type { Logger } from '../util/logger.ts';

export interface CheckpointCommandOptions {
  readonly checkpoint?: string;
  readonly resume?: boolean;
}

/** Locks and reads the checkpoint of `run --checkpoint`. Throws if its state conflicts with `--resume` or with `payload`. */
export function loadCheckpoint(
  node: ExecutorNode,
  { checkpoint: path, resume: shouldResume }: CheckpointCommandOptions,
  payload: BlackboardValues,
  log: Logger,
): CheckpointOptions | undefined {
  if (path === undefined) {
    if (node.parameters.checkpointDirectory)
      log.warn('run ignores checkpoint_dir. To save its progress, add --checkpoint FILE.');
    return undefined;
  }
  const file = node.openCheckpoint(path);
  const savedState = file.readState(log);
  if (!shouldResume) {
    if (!savedState || savedState.isFinished) return { file };
    throw file.createRefusal(`has an unfinished run of ${savedState.header.treeId}. To continue it, add --resume`);
  }
  if (!savedState) throw new Error(`The checkpoint ${file.path} does not exist. To start a new run, omit --resume.`);
  if (!isSamePayload(payload, savedState.header.payload))
    throw file.createRefusal('belongs to a run with another payload. To continue that run, omit the payload');
  if (savedState.isFinished) log.info(`The run in ${file.path} has already ended. This is its result.`);
  return { file, savedState };
}
