import type { BlackboardEntry } from '../core/blackboard.ts';
import { checkCollectionSize } from '../core/value-limits.ts';
import { stringType } from '../core/value-types.ts';
import { Numeral, parseNumeral } from '../util/numeral.ts';
import type { ArithmeticOperator, Expression, Variable } from './ast.ts';
import { compileCall } from './calls.ts';
import {
  combineOperands,
  compileConstant,
  resolveVariable,
  type CompiledExpression,
  type ExpressionOfKind,
  type SymbolTable,
} from './compiled-expression.ts';
import { applyAbstraction, isTestOperand } from './data-flow.ts';
import { memoizeTerm } from './memoized-term.ts';
import { AssignmentTerm, OperatorTerm } from './operator-terms.ts';
import { applyOperator, getField, getItem, type Operator } from './operators.ts';
import { ComputedTerm, type Term } from './term.ts';

/** A longer chain of operators is a loop, which needs no stack. */
const MAX_NESTED_OPERATOR_COUNT = 4;

/** Returns a term for `entry` that reads as a Numeral while the entry holds the numeral that it was initialized with. */
function createOperandTerm(entry: BlackboardEntry): Term {
  const { initialValue } = entry;
  const numeral = initialValue === undefined ? undefined : parseNumeral(stringType.convert(initialValue));
  return numeral ? new ComputedTerm(() => (entry.value === initialValue ? numeral : entry.read())) : entry;
}

/** @param acceptsNumeral whether the consumer of the value is an operator that selects the type of a Numeral */
function compileVariable(variable: Variable, symbols: SymbolTable, acceptsNumeral: boolean): CompiledExpression {
  if (variable.name === symbols.subjectName && !variable.isBraced)
    return (_, subject) => new ComputedTerm(() => subject?.value);
  const resolvedVariable = resolveVariable(variable, symbols);
  if ('value' in resolvedVariable) {
    const { value } = resolvedVariable;
    return compileConstant(value instanceof Numeral && !acceptsNumeral ? value.value : value);
  }
  const { key } = resolvedVariable;
  symbols.recordRead(key);
  return (blackboard) => (acceptsNumeral ? createOperandTerm(blackboard.getEntry(key)) : blackboard.getEntry(key));
}

/** Compiles an operand of a unary, binary or comparison operator. */
function compileOperatorOperand(operand: Expression, symbols: SymbolTable): CompiledExpression {
  return operand.kind === 'variable' ? compileVariable(operand, symbols, true) : compileExpression(operand, symbols);
}

/** Compiles `operand` of `parent` with `compile`, and applies the tree's abstraction if it is a test. */
function compileTestable(
  parent: Expression,
  operand: Expression,
  symbols: SymbolTable,
  compile = compileOperatorOperand,
): CompiledExpression {
  const compiled = compile(operand, symbols);
  return isTestOperand(parent, operand) ? applyAbstraction(compiled, operand, symbols) : compiled;
}

function compileAssignment(
  { operator, target, value }: ExpressionOfKind<'assignment'>,
  symbols: SymbolTable,
): CompiledExpression {
  const resolvedVariable = resolveVariable(target, symbols);
  if ('value' in resolvedVariable || target.name === symbols.subjectName)
    throw new Error(`${target.name} cannot be assigned to`);
  const compileValue = operator === ':=' || operator === '=' ? compileExpression : compileOperatorOperand;
  const compiledValue = compileValue(value, symbols);
  if (operator === ':=') symbols.recordWrite(resolvedVariable.key);
  else symbols.recordRead(resolvedVariable.key);
  const arithmeticOperator = operator === ':=' || operator === '=' ? undefined : (operator[0] as ArithmeticOperator);
  const { key } = resolvedVariable;
  return (blackboard, subject) => {
    const right = memoizeTerm(compiledValue(blackboard, subject), blackboard);
    const entry = blackboard.getEntry(key);
    return new AssignmentTerm(
      entry,
      operator === ':=' ? undefined : createOperandTerm(entry),
      right,
      arithmeticOperator,
    );
  };
}

function compileOperator(
  operator: Operator | '?',
  bindFirst: CompiledExpression,
  bindSecond?: CompiledExpression,
  bindThird?: CompiledExpression,
): CompiledExpression {
  return (blackboard, subject) =>
    new OperatorTerm(
      operator,
      bindFirst(blackboard, subject),
      bindSecond?.(blackboard, subject),
      bindThird?.(blackboard, subject),
    );
}

/** As in BehaviorTree.CPP, every operand is evaluated: `&&` and `||` do not short-circuit. */
function compileBinary(expression: ExpressionOfKind<'binary'>, symbols: SymbolTable): CompiledExpression {
  const { operators, operands } = expression;
  const compiledOperands = operands.map((operand) => compileTestable(expression, operand, symbols));
  if (operators.length <= MAX_NESTED_OPERATOR_COUNT)
    return compiledOperands.reduce((left, right, index) =>
      compileOperator(operators[index - 1] as Operator, left, right),
    );
  return combineOperands(compiledOperands, (terms) => {
    return () => {
      let result = terms[0]?.read();
      for (let index = 0; index < operators.length; index++)
        result = applyOperator(operators[index] as Operator, result, terms[index + 1]?.read());
      return result;
    };
  });
}

function compileComparison(
  { operators, operands }: ExpressionOfKind<'comparison'>,
  symbols: SymbolTable,
): CompiledExpression {
  const compiledOperands = operands.map((operand) => {
    const compiled = compileOperatorOperand(operand, symbols);
    return symbols.wrapComparisonOperand?.(operand, compiled) ?? compiled;
  });
  if (operators.length === 1)
    return compileOperator(operators[0] as Operator, compiledOperands[0] as CompiledExpression, compiledOperands[1]);
  return combineOperands(compiledOperands, (terms) => {
    return () => {
      let left = terms[0]?.read();
      for (let index = 0; index < operators.length; index++) {
        const right = terms[index + 1]?.read();
        if (applyOperator(operators[index] as Operator, left, right) === 0) return 0;
        left = right;
      }
      return 1;
    };
  });
}

/** Resolves the variables and functions of `expression`, and compiles it to closures. */
export function compileExpression(expression: Expression, symbols: SymbolTable): CompiledExpression {
  const compileOperand = (operand: Expression): CompiledExpression => compileExpression(operand, symbols);
  switch (expression.kind) {
    case 'literal':
      return compileConstant(expression.value);
    case 'variable':
      return compileVariable(expression, symbols, false);
    case 'assignment':
      return compileAssignment(expression, symbols);
    case 'binary':
      return compileBinary(expression, symbols);
    case 'comparison':
      return compileComparison(expression, symbols);
    case 'call':
      return compileCall(expression, symbols, compileOperand);
    case 'list':
      return combineOperands(expression.items.map(compileOperand), (terms) => {
        return () => checkCollectionSize(terms.map((term) => term.read()));
      });
    case 'map': {
      const names = [...expression.fields.keys()];
      return combineOperands([...expression.fields.values()].map(compileOperand), (terms) => {
        return () => checkCollectionSize(Object.fromEntries(names.map((name, index) => [name, terms[index]?.read()])));
      });
    }
    case 'unary':
      return compileOperator(
        expression.operator === '-' ? 'negate' : expression.operator,
        compileTestable(expression, expression.operand, symbols),
      );
    case 'field':
      return combineOperands([compileOperand(expression.object)], ([map]) => {
        return () => getField(map.read(), expression.name);
      });
    case 'index': {
      const operands = [compileOperand(expression.object), compileOperand(expression.index)] as const;
      return combineOperands(operands, ([container, index]) => {
        return () => getItem(container.read(), index.read());
      });
    }
    case 'conditional':
      return compileOperator(
        '?',
        compileTestable(expression, expression.test, symbols, compileExpression),
        compileOperand(expression.consequent),
        compileOperand(expression.alternate),
      );
  }
}
