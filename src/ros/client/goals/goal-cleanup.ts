import type { GoalRecord, Transport } from '../../transport/transport.ts';
import { DEFAULT_SETTINGS } from '../settings.ts';
import { GoalManager } from './goal-manager.ts';
import { MonitoredActionClient } from './monitored-action-client.ts';

/** How long the goals of an ended process are cancelled before the attempt is abandoned. */
export const GOAL_CLEANUP_TIMEOUT_MS = 120_000;
/** A server that accepts a goal late sends its response to the ended process, so the acceptance is found by polling. */
const MAX_RETRY_DELAY_MS = 1000;

/**
 * Cancels the goals in `records`, which an ended process has sent. Calls `onEnd` when all have stopped, or after
 * `GOAL_CLEANUP_TIMEOUT_MS`. `records` must not be empty.
 */
export function cancelRecordedGoals(transport: Transport, records: readonly GoalRecord[], onEnd: () => void): void {
  const { clock, log, types } = transport;
  const cancelTimeoutMs = DEFAULT_SETTINGS.cancelTimeoutSeconds * 1000;
  const manager = new GoalManager({ clock, log, cancelTimeoutMs, maxCancelRetryDelayMs: MAX_RETRY_DELAY_MS });
  const clients = new Map<string, MonitoredActionClient>();
  const remainingRecords = new Set(records);
  const endCleanup = (): void => {
    cancelDeadline();
    for (const { id, actionName } of remainingRecords)
      log.error(`The goal ${id} on ${actionName} is not confirmed stopped, and is no longer being cancelled.`);
    manager.close();
    for (const client of clients.values()) client.close();
    onEnd();
  };
  const cancelDeadline = clock.schedule(GOAL_CLEANUP_TIMEOUT_MS, endCleanup);
  for (const record of records) {
    const { actionName, typeName } = record;
    const client = clients.getOrInsertComputed(
      `${actionName} ${typeName}`,
      () => new MonitoredActionClient(transport, actionName, types.getActionType(typeName)),
    );
    manager.adoptGoal(record, client, () => {
      remainingRecords.delete(record);
      if (remainingRecords.size === 0) endCleanup();
    });
  }
}
