import { STEP_SECONDS, type RobotState } from './robot-state.ts';
import type { Fault } from './settings.ts';

/** Executes one goal. Each `yield` ends a simulation step, optionally with feedback. The return value is the result. */
export type GoalTask = Generator<object | undefined, object | void, void>;

/** Thrown by a `GoalTask` to abort its goal. */
export class GoalAbortError extends Error {
  readonly codeName: string;

  /** @param codeName the name of an error constant of the result type. If it has no such constant, `error_code` is 0. */
  constructor(codeName: string, message: string) {
    super(message);
    this.codeName = codeName;
  }
}

export function* waitSeconds(durationSeconds: number): GoalTask {
  for (let stepCount = Math.round(durationSeconds / STEP_SECONDS); stepCount > 0; stepCount--) yield;
}

/** Aborts the goal if `fault` is enabled. */
export function abortOnFault(robot: RobotState, fault: Fault, codeName: string, reason: string): void {
  if (robot.faults.has(fault)) throw new GoalAbortError(codeName, `${reason} (simulated fault: ${fault})`);
}
