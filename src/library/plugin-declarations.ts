import type { Failure } from '../core/failure.ts';
import type { BoundPorts, Ports } from '../core/node-type.ts';
import type { Status } from '../core/status.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import type { OperationOptions } from './plugin-execution.ts';

/** The members of a child node that a plug-in may use. */
export interface ChildNode {
  readonly running: boolean;
  tick(): Status;
  halt(): void;
}

/** The members of its own node that a plug-in may use. */
export interface NodeContext {
  readonly children: readonly ChildNode[];
  /** False in the tick that starts the node. */
  readonly running: boolean;
  readonly tree: {
    /** Requests a tick before the next timer period. */
    readonly wake: () => void;
    readonly clock: Clock;
    readonly log: Logger;
  };
  /** Returns the child at `index`, by default the first. */
  child(index?: number): ChildNode;
  /** Sets the reason for the FAILURE that the caller returns: `return node.fail(failure)`. */
  fail(failure: Failure): Status;
}

/** True or undefined is SUCCESS, and false is FAILURE. A string is FAILURE with that message. */
export type ActionResult = boolean | string | void;

export interface ActionContext {
  /** Aborted when the node is halted. Outputs that the action sets after that, and its result, are ignored. */
  readonly signal: AbortSignal;
  /** Resolves after `durationMs` on the tree's clock. A halt rejects it. */
  readonly sleep: (durationMs: number, options?: OperationOptions) => Promise<void>;
  readonly node: NodeContext;
}

export interface PluginBehaviour {
  tick(): Status;
  /** Called when the RUNNING node is interrupted, before its children are halted. */
  halt?(): void;
  /** Discards progress. Called after `halt`, after a SKIPPED result, and when the run ends. */
  reset?(): void;
  /** Returns the node's state for a snapshot, as data that `structuredClone` accepts. Used only with `restore`. */
  save?(): unknown;
  /** Replaces the node's state with a copy of a result of `save`. */
  restore?(data: unknown): void;
}

export interface BaseDeclaration<Declared extends Ports> {
  readonly id: string;
  readonly description?: string;
  readonly ports?: Declared;
}

export interface ActionDeclaration<Declared extends Ports> extends BaseDeclaration<Declared> {
  /** The node is RUNNING until a returned promise settles. An error other than a RosError stops the run. */
  run(ports: BoundPorts<Declared>, context: ActionContext): ActionResult | Promise<ActionResult>;
}

export interface ConditionDeclaration<Declared extends Ports> extends BaseDeclaration<Declared> {
  /** A string is FAILURE with that message. */
  check(ports: BoundPorts<Declared>, node: NodeContext): boolean | string;
}

/** Declares a node that holds its own state and returns a status on every tick. */
export interface StatefulDeclaration<Declared extends Ports> extends BaseDeclaration<Declared> {
  /** The minimum and maximum child count of a control node. By default one or more. */
  readonly children?: readonly [number, number];
  /** Called once for each node in a tree. Children that are still RUNNING when `tick` completes the node are halted. */
  create(node: NodeContext, ports: BoundPorts<Declared>): PluginBehaviour;
}
