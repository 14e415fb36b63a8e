import type { ValueAbstraction } from '../core/abstraction.ts';
import type { Blackboard, BlackboardEntry } from '../core/blackboard.ts';
import { getOperands, type Expression, type Variable } from './ast.ts';
import { resolveVariable, type CompiledExpression, type SymbolTable } from './compiled-expression.ts';
import { ComputedTerm, type Term } from './term.ts';

/** Whether `parent` uses only the truth value of its `operand`, which has no side effects. */
export function isTestOperand(parent: Expression, operand: Expression): boolean {
  const isTest =
    (parent.kind === 'conditional' && operand === parent.test) ||
    (parent.kind === 'unary' && parent.operator === '!') ||
    (parent.kind === 'binary' && (parent.operators[0] === '&&' || parent.operators[0] === '||'));
  return isTest && !hasAssignment(operand);
}

export function hasAssignment(expression: Expression): boolean {
  return expression.kind === 'assignment' || getOperands(expression).some(hasAssignment);
}

/** Returns `expression` and its descendants, except for its test operands, which are wrapped separately. */
function listSubexpressions(expression: Expression): Expression[] {
  const operands = getOperands(expression).filter((operand) => !isTestOperand(expression, operand));
  return [expression, ...operands.flatMap(listSubexpressions)];
}

/** Passes `compiled` and the data flow of `expression` to the ValueAbstraction of the tree, if it has one. */
export function applyAbstraction(
  compiled: CompiledExpression,
  expression: Expression,
  symbols: SymbolTable,
): CompiledExpression {
  return (blackboard, subject) => {
    const term = compiled(blackboard, subject);
    const abstraction = blackboard.root.host?.abstraction;
    return abstraction ? wrapTerm(term, abstraction, expression, symbols, blackboard) : term;
  };
}

function wrapTerm(
  term: Term,
  abstraction: ValueAbstraction<BlackboardEntry>,
  expression: Expression,
  symbols: SymbolTable,
  blackboard: Blackboard,
): Term {
  const getEntries = (variable: Variable) => {
    const resolvedVariable = resolveVariable(variable, symbols);
    return 'key' in resolvedVariable && variable.name !== symbols.subjectName
      ? [blackboard.getEntry(resolvedVariable.key)]
      : [];
  };
  const subexpressions = listSubexpressions(expression);
  const assignments = subexpressions.filter((item) => item.kind === 'assignment');
  const readVariables = [
    ...subexpressions.filter((item) => item.kind === 'variable'),
    ...assignments.filter(({ operator }) => operator !== ':=' && operator !== '=').map(({ target }) => target),
  ];
  return new ComputedTerm(
    abstraction.wrapExpression(() => term.read(), {
      text: expression.text,
      inputs: readVariables.flatMap(getEntries),
      outputs: assignments.flatMap(({ target }) => getEntries(target)),
      readsEnvironment: subexpressions.some((item) => item.kind === 'call' && ['now', 'param'].includes(item.name)),
      isAssignment: expression.kind === 'assignment',
    }),
  );
}
