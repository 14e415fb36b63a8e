import type { Status } from '../../core/status.ts';
import type { SourceLocation } from '../../loader/source-file.ts';
import type { Mocks } from '../../mocks/mock-loader.ts';

type Values = Readonly<Record<string, unknown>>;

/** The expected result of a step. An undefined field is not compared. */
export interface Expectations {
  readonly status: Status | undefined;
  readonly events: readonly string[] | undefined;
  readonly blackboard: Values | undefined;
  readonly partialBlackboard: Values | undefined;
  /** By node address. */
  readonly nodeStatuses: Readonly<Record<string, Status>> | undefined;
  /** By the address of a scripted leaf. */
  readonly inputs: Readonly<Record<string, readonly Values[]>> | undefined;
  /** By ROS name. Scalars are source text, which a message type converts. */
  readonly sentMessages: Readonly<Record<string, readonly unknown[]>> | undefined;
  /** By action name. */
  readonly cancelCounts: Readonly<Record<string, number>> | undefined;
}

export type StepAction =
  | { readonly kind: 'tick' | 'halt' }
  | {
      /** Ticks at the tick rate, until the tree completes or `maxDurationMs` has elapsed. */
      readonly kind: 'run';
      readonly maxDurationMs: number;
      readonly mustComplete: boolean;
    };

export interface Step extends Expectations {
  readonly action: StepAction;
  /** The duration by which the clock advances before the step. */
  readonly advanceMs: number;
  readonly expectsError: boolean;
}

/** The result of one tick of a scripted leaf. */
export interface ScriptedResult {
  readonly status: Status;
  /** By port name. */
  readonly outputs?: Values | undefined;
}

/** The in-process ROS network on which a scenario's ROS leaves run. */
export interface SimulationSettings {
  readonly mocks: Mocks;
  readonly parameters: Values;
}

export interface Scenario {
  readonly name: string;
  readonly location: SourceLocation;
  readonly tree: { readonly xml: string } | { readonly file: string };
  readonly treeId: string | undefined;
  readonly payload: Values;
  /** The successive results of each scripted leaf, by its address. */
  readonly leaves: ReadonlyMap<string, readonly ScriptedResult[]>;
  /** Undefined if every ROS leaf must be scripted. */
  readonly simulation: SimulationSettings | undefined;
  readonly expectsLoadError: boolean;
  /** The verifier checks these for every run of the tree, independently of `steps`. */
  readonly assertions: readonly string[];
  readonly steps: readonly Step[];
}
