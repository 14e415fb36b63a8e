import type { ValueType } from './value-types.ts';

/** The data flow of one expression of a script. */
export interface ExpressionFlow<Entry> {
  readonly text: string;
  readonly inputs: readonly Entry[];
  /** The targets of its assignments. */
  readonly outputs: readonly Entry[];
  /** It calls `now()` or `param()`. */
  readonly readsEnvironment: boolean;
  readonly isAssignment: boolean;
}

interface PortInput<Value, Entry> {
  get(): Value;
  peek(): Value | undefined;
  readonly entry: Entry | undefined;
}

/** Intercepts reads of the blackboard when a tree is built, so that the verifier can supply unknown values. */
export interface ValueAbstraction<Entry> {
  /** Replaces a test of time or of ROS data in the node `nodeName`. The verifier explores both results. */
  decideTest(nodeName: string, proposition: string): boolean;
  /** Called for each statement, and for each subexpression of which only the truth value is used. */
  wrapExpression(evaluate: () => unknown, flow: ExpressionFlow<Entry>): () => unknown;
  /** Called for each input port that references an entry. */
  wrapInput<Value>(input: PortInput<Value, Entry>, type: ValueType<Value>): PortInput<Value, Entry>;
}
