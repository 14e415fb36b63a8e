import type { Status } from './status.ts';

/** How a control node schedules its children. Outlines include these traits, so reports need no node types. */
export interface ControlTraits {
  /** Set on a Sequence (SUCCESS) or a Fallback (FAILURE): the child status on which it proceeds to the next child. */
  readonly continueOn?: 'SUCCESS' | 'FAILURE';
  /** It starts from its first child on every tick, and halts a RUNNING child when an earlier one ends the tick. */
  readonly isReactive?: boolean;
  /** It ticks all children concurrently, and completes at `success_count` or `failure_count`, or when all complete. */
  readonly parallelPolicy?: 'threshold' | 'all';
  /** It ticks completed children again while a later child is RUNNING, as Nav2's PipelineSequence does. */
  readonly isPipelined?: boolean;
}

/** The declared semantics of a node type. Checks and reports read these, and never match on a node's ID. */
export interface NodeTraits extends ControlTraits {
  /** Which project defines the node; `extension` is this one. Undefined for plug-ins. */
  readonly origin?: 'btcpp' | 'nav2' | 'extension';
  /** For a type of a leaves file, the `origin` of the type from which it is derived. */
  readonly baseOrigin?: NodeTraits['origin'];
  /** BehaviorTree.CPP 3.8 lacks the node, so a format 3 file may use its ID for a custom node. */
  readonly isNewInFormat4?: boolean;
  /** The statuses that a leaf can return. By default SUCCESS and FAILURE, and for an action also RUNNING. */
  readonly possibleStatuses?: readonly Status[];
  /** A leaf's only cause of FAILURE is an unset or invalid input, so coverage does not require that it fails. */
  readonly failsOnlyOnInvalidInput?: boolean;
  /** Set on a decorator whose status depends only on its child's: its status for the child's SUCCESS and FAILURE. */
  readonly statusMap?: { readonly SUCCESS: Status; readonly FAILURE: Status };
  /** It ticks its first child when it starts, and does not complete in that tick unless that child does. */
  readonly delegatesFirstTick?: boolean;
  /** The name of a boolean port. If it is true, a halt ticks the last child once and then halts it. */
  readonly tickOnHaltPort?: string;
  /** If its first child fails, it runs the second and then retries the first, as many times as this port specifies. */
  readonly recoveryLimitPort?: string;
  /** It runs its second child after the first, and also when it is halted. A FAILURE of either is its own. */
  readonly hasCleanupChild?: boolean;
  /**
   * Set on a leaf that is RUNNING only until its result is known, where Nav2's node blocks the tick. While it is
   * pending, a reactive ancestor continues with its RUNNING child instead of halting it.
   */
  readonly canBePending?: boolean;
  /** Set on a decorator that is RUNNING, with no work in progress, between the executions of its child. */
  readonly isThrottle?: boolean;
  /** Set on a loop over a list: the type of the port that has the list. */
  readonly listPortType?: object;
  /** It sends an action goal, which is dispatched only after the tick. */
  readonly sendsGoal?: boolean;
  /**
   * A snapshot cannot store its work in progress, such as a goal or a promise. If it was RUNNING when the snapshot was
   * taken, its first tick after a restore starts it again.
   */
  readonly restartsOnRestore?: boolean;
  /** The data that defines a type of a leaves file. It is part of the `definitionHash` of a tree that uses the type. */
  readonly definitionText?: string;
}

const CONDITION_STATUSES: readonly Status[] = ['SUCCESS', 'FAILURE'];
const ACTION_STATUSES: readonly Status[] = ['RUNNING', ...CONDITION_STATUSES];

/** Returns the `possibleStatuses` of a leaf, or their default for its `kind`. */
export function getDeclaredStatuses(traits: NodeTraits | undefined, kind: string): readonly Status[] {
  return traits?.possibleStatuses ?? (kind === 'condition' ? CONDITION_STATUSES : ACTION_STATUSES);
}

/** Returns only the control traits that are set. */
export function getControlTraits(traits: ControlTraits = {}): ControlTraits {
  const { continueOn, isReactive, parallelPolicy, isPipelined } = traits;
  return {
    ...(continueOn && { continueOn }),
    ...(isReactive && { isReactive }),
    ...(parallelPolicy && { parallelPolicy }),
    ...(isPipelined && { isPipelined }),
  };
}
