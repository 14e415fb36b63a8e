import type { Blackboard } from '../core/blackboard.ts';
import type { PortContext, PortSource } from '../core/port-context.ts';
import type { Expression, Variable } from './ast.ts';
import { parseConstant } from './conversions.ts';
import { ComputedTerm, ConstantTerm, type Evaluator, type Term } from './term.ts';

/** Holds the value of the variable that `SymbolTable.subject` names. */
export interface Subject {
  readonly value: unknown;
}

/** A validated expression. Calling it binds its variables to the entries of `blackboard`. */
export type CompiledExpression = (blackboard: Blackboard, subject?: Subject) => Term;

export type OperandCompiler = (operand: Expression) => CompiledExpression;

/** Resolves the identifiers of a script. */
export interface SymbolTable extends Pick<PortContext, 'constants' | 'recordRead' | 'recordWrite' | 'recordParameter'> {
  /** Resolves `{name}`. */
  resolveReference(name: string): PortSource | undefined;
  /** The name of a read-only variable, such as `msg`, whose value the node supplies. */
  readonly subjectName?: string;
  /** Applied to each operand of a comparison. */
  readonly wrapComparisonOperand?: (operand: Expression, compiled: CompiledExpression) => CompiledExpression;
}

export type ExpressionOfKind<Kind> = Extract<Expression, { kind: Kind }>;

/** Returns the blackboard key of `variable`, or its value if it is a constant. */
export function resolveVariable(variable: Variable, symbols: SymbolTable): { key: string } | { value: unknown } {
  const { name } = variable;
  if (!variable.isBraced) return symbols.constants.has(name) ? { value: symbols.constants.get(name) } : { key: name };
  const source = symbols.resolveReference(name);
  if (!source) throw new Error(`{${name}} has no value`);
  if ('key' in source) return source;
  return { value: symbols.constants.get(source.text) ?? parseConstant(source.text) };
}

export function compileConstant(value: unknown): CompiledExpression {
  const term = new ConstantTerm(value);
  return () => term;
}

/** Returns an expression that binds `operands`, and passes the resulting terms to `createEvaluator`. */
export function combineOperands<const Operands extends readonly CompiledExpression[]>(
  operands: Operands,
  createEvaluator: (terms: { [Index in keyof Operands]: Term }, blackboard: Blackboard) => Evaluator,
): CompiledExpression {
  return (blackboard, subject) => {
    const terms = operands.map((bindOperand) => bindOperand(blackboard, subject));
    return new ComputedTerm(createEvaluator(terms as { [Index in keyof Operands]: Term }, blackboard));
  };
}
