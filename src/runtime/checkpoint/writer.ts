import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { Tree } from '../../core/tree.ts';
import type { NodeDefinition, TreeDefinition } from '../../loader/definition.ts';
import type { UnsentMessage } from '../../ros/client/outbox.ts';
import type { RosRunContext } from '../../ros/client/run-context.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { mapInSteps, type Steps } from '../../util/steps.ts';
import { ChangeTracker } from './change-tracker.ts';
import type { CheckpointFile } from './file.ts';
import { encodeFile, encodeRecord } from './format.ts';
import { CheckpointState, type CheckpointRecord, type GoalSource, type RunHeader, type RunOutcome } from './state.ts';

/** The file is rewritten when the appended records exceed both this size and that of its first record. */
const MIN_COMPACTION_BYTES = 2 ** 20;
/** If only timers have advanced, a record is written at most this often. */
const TIME_SAVE_PERIOD_MS = 10_000;

export interface CheckpointOptions {
  readonly file: CheckpointFile;
  readonly source?: GoalSource;
  /** The state from which the run continues. The run then starts paused. */
  readonly savedState?: CheckpointState;
}

interface CheckpointedRun {
  readonly tree: Tree;
  readonly rosContext: RosRunContext;
  readonly pauseReason: string | undefined;
  pause(reason: string): void;
}

/** Extends the tree's hash with the default values of the ports of the tree and its subtrees. */
function* computeDefinitionHash(tree: Tree, definition: TreeDefinition): Steps<string> {
  const hash = createHash('sha256').update(yield* tree.computeDefinitionHash());
  const definitions = new Set([definition]);
  yield* mapInSteps(tree.nodes, ({ info }) => definitions.add((info as NodeDefinition).call?.tree ?? definition));
  for (const { ports } of definitions) hash.update(JSON.stringify([...ports].sort()));
  return hash.digest('hex');
}

/** Saves the progress of one run, and holds the run's goals, requests and messages until that progress is durable. */
export class CheckpointWriter {
  readonly file: CheckpointFile;
  /** Includes every record, also one whose write has failed. */
  readonly state: CheckpointState;
  /** The unsent messages of the saved state, until `submitRestoredMessages`. */
  private restoredMessages: readonly UnsentMessage[];
  private isClosed = false;
  private outcome: RunOutcome | undefined;
  /** The save that has not started yet. Requests share it. */
  private queuedSave: Promise<string[]> | undefined;
  private shouldSaveTime = false;
  private savedAtMs = 0;
  /** The CRC of the file's last record. Undefined before the first write and after an error. */
  private lastCrc: number | undefined;
  private bytesUntilCompaction = 0;
  private readonly run: CheckpointedRun;
  private readonly tracker: ChangeTracker;

  private constructor(run: CheckpointedRun, file: CheckpointFile, state: CheckpointState, tracker: ChangeTracker) {
    this.run = run;
    this.file = file;
    this.state = state;
    this.tracker = tracker;
    this.restoredMessages = state.unsentMessages;
    run.rosContext.outbox.onHold = () => void this.requestSave();
  }

  /** Throws if `savedState` belongs to another definition. Nothing is written until the first save. */
  static *create(
    run: CheckpointedRun,
    definition: TreeDefinition,
    payload: RunHeader['payload'],
    { file, source, savedState }: CheckpointOptions,
  ): Steps<CheckpointWriter> {
    const { tree } = run;
    const definitionHash = yield* computeDefinitionHash(tree, definition);
    if (savedState && savedState.header.definitionHash !== definitionHash) {
      const { treeId } = savedState.header;
      throw file.createRefusal(
        treeId === tree.id
          ? `belongs to another version of ${treeId}: its nodes, their ports or their leaves entries have been edited`
          : `belongs to the tree ${treeId}, not ${tree.id}`,
      );
    }
    const state = savedState ?? new CheckpointState({ treeId: tree.id, definitionHash, payload, source });
    return new CheckpointWriter(run, file, state, yield* ChangeTracker.create(tree));
  }

  /** Call it when the run's publishers have discovered their subscribers. */
  submitRestoredMessages(): void {
    const { rosContext } = this.run;
    const { restoredMessages } = this;
    this.restoredMessages = [];
    for (const { topic, typeName, qos, bytes } of restoredMessages) {
      const lease = rosContext.leasePublisher(topic, rosContext.session.transport.types.getMessageType(typeName), qos);
      rosContext.addCleanup(lease.release);
      lease.item.publish(bytes);
    }
  }

  /** Saves the current state in another file before any later write, and logs a warning with its path. */
  async keepCopy(): Promise<void> {
    const { file, run } = this;
    const { log } = run.rosContext.session.transport;
    const copyPath = `${file.path}.preempted`;
    const record = this.state.toRecord();
    try {
      await file.enqueueJob(async () => writeFile(copyPath, (await encodeFile(record)).bytes, { flush: true }));
      log.warn(`A new goal has preempted the restored run of ${run.tree.id}. Its checkpoint is kept as ${copyPath}.`);
    } catch (error) {
      log.error(`The checkpoint of the preempted run of ${run.tree.id} is lost: ${getErrorMessage(error)}.`);
    }
  }

  /** Later saves write nothing, so that the next run can use the file. */
  close(): void {
    this.isClosed = true;
  }

  /** Call it after each tick. */
  saveCompletedActions(): void {
    if (this.tracker.hasCompletedAction) void this.requestSave();
  }

  /** Saves the state, including the timers. Resolves to the error messages, which are empty if the state is durable. */
  saveState(): Promise<string[]> {
    this.shouldSaveTime = true;
    return this.requestSave();
  }

  /** The next save marks the run as ended. If it fails, the file is deleted, so that no leaf can be repeated. */
  setOutcome(outcome: RunOutcome): void {
    this.outcome = outcome;
    this.restoredMessages = [];
  }

  /** Like `saveState`, but writes nothing if only timers have advanced since a recent record. */
  requestSave(): Promise<string[]> {
    return (this.queuedSave ??= this.file.enqueueJob(() => this.saveAndSend()));
  }

  private async saveAndSend(): Promise<string[]> {
    const { outbox } = this.run.rosContext;
    // An exception from a plug-in's `save` is thrown again by `takeChanges`.
    if (!this.isClosed && !this.outcome) await this.tracker.stageChanges(this.state).catch(() => {});
    this.queuedSave = undefined;
    if (this.isClosed) return [];
    const isFinal = this.outcome !== undefined;
    if (isFinal) this.close();
    const batch = outbox.createBatch();
    try {
      const isWritten = await this.writeChanges(batch.messages);
      batch.sendItems();
      // This record states that the messages have been sent.
      if (isWritten && batch.messages.length > 0) await this.writeChanges(outbox.createBatch().messages);
      return [];
    } catch (error) {
      if (isFinal) {
        await this.file.removeFile().catch(() => {});
        batch.sendItems();
      }
      return [this.handleWriteError(error)];
    }
  }

  /** Pauses the run, and logs and returns the error message. */
  private handleWriteError(error: unknown): string {
    const reason = `the checkpoint ${this.file.path} cannot be written: ${getErrorMessage(error)}`;
    const message = `Progress is not saved, because ${reason}.`;
    this.lastCrc = undefined;
    this.run.rosContext.session.transport.log.error(message);
    if (!this.outcome && this.run.pauseReason === undefined) this.run.pause(reason);
    return message;
  }

  /** Returns false if no record was required. */
  private async writeChanges(messages: readonly UnsentMessage[]): Promise<boolean> {
    const { state, outcome = state.outcome, restoredMessages } = this;
    const { tree, rosContext } = this.run;
    const nowMs = rosContext.session.transport.clock.getElapsedMs();
    const { kind, nodes, entries } = this.tracker.takeChanges(state);
    const isTimeDue = kind === 'time' && (this.shouldSaveTime || nowMs - this.savedAtMs >= TIME_SAVE_PERIOD_MS);
    const hasSentMessages = state.unsentMessages.length > restoredMessages.length;
    this.shouldSaveTime = false;
    const hasChanged = kind === 'progress' || isTimeDue || hasSentMessages || outcome !== state.outcome;
    if (!hasChanged && this.lastCrc !== undefined) return false;
    const unsentMessages = [...restoredMessages, ...messages];
    const record = { nodes: outcome ? {} : nodes, entries, elapsedMs: tree.getElapsedMs(), unsentMessages, outcome };
    state.applyRecord(record);
    this.savedAtMs = nowMs;
    await this.writeRecord(record);
    return true;
  }

  private async writeRecord(record: CheckpointRecord): Promise<void> {
    if (this.lastCrc !== undefined && this.bytesUntilCompaction > 0) {
      const { bytes, crc } = await encodeRecord(record, this.lastCrc);
      await this.file.appendBytes(bytes);
      this.lastCrc = crc;
      this.bytesUntilCompaction -= bytes.length;
    } else {
      const { bytes, crc } = await encodeFile(this.state.toRecord());
      await this.file.replaceContents(bytes);
      this.lastCrc = crc;
      this.bytesUntilCompaction = Math.max(MIN_COMPACTION_BYTES, bytes.length);
    }
  }
}
