/**
 * The result of a node's last tick. IDLE means that the node has not been ticked yet, or was halted. Code that runs in
 * every tick writes the string literals, because V8 does not constant-fold the properties of an imported object.
 */
export const Status = {
  IDLE: 'IDLE',
  RUNNING: 'RUNNING',
  SUCCESS: 'SUCCESS',
  FAILURE: 'FAILURE',
  SKIPPED: 'SKIPPED',
} as const;

export type Status = keyof typeof Status;

export const STATUSES: readonly Status[] = Object.values(Status);

/** Returns the status named `name`, or undefined if there is none. */
export function parseStatus(name: string): Status | undefined {
  return STATUSES.find((status) => status === name);
}

export function isComplete(status: Status): boolean {
  return status === 'SUCCESS' || status === 'FAILURE';
}
