import type { Port } from '../../core/ports.ts';
import { getOperands, type Expression } from '../../script/ast.ts';
import type { CompiledExpression, SymbolTable } from '../../script/compiled-expression.ts';
import { isTruthyResult, MissingItemError } from '../../script/operators.ts';
import { createSymbolTable, Script } from '../../script/script.ts';
import { ComputedTerm } from '../../script/term.ts';
import type { Message, MessageType } from '../messages/message-type.ts';
import { validateFieldPath, type TypeResolver } from './ports.ts';

/** Whether a message passes a test. If an operand is NaN or an array item is missing, a description of that error. */
export type TestResult = boolean | string;

export interface MessageTest {
  evaluate(message: Message): TestResult;
  /** Returns the script's source and the values of its operands in the latest evaluation. */
  describeEvaluation(): string;
}

class NanOperandError extends Error {}

/** The value of an omitted `test` port. */
export const EMPTY_TEST: MessageTest = { evaluate: () => true, describeEvaluation: () => '' };

/** Returns the path by which `expression` accesses the variable `subject`, with 0 in place of every index. */
function findFieldPath(expression: Expression, subject: string): string[] | undefined {
  if (expression.kind === 'variable') return expression.name === subject && !expression.isBraced ? [] : undefined;
  if (expression.kind !== 'field' && expression.kind !== 'index') return undefined;
  const path = findFieldPath(expression.object, subject);
  return path && [...path, expression.kind === 'field' ? expression.name : '0'];
}

function validateExpression(expression: Expression, subject: string, type: MessageType | undefined): void {
  if (expression.kind === 'assignment')
    throw new Error(`a test cannot assign. To compare, write "==" instead of "${expression.operator}"`);
  const path = findFieldPath(expression, subject);
  if (path && type) validateFieldPath(type, path);
  for (const operand of getOperands(expression)) validateExpression(operand, subject, type);
}

function addNanCheck({ text }: Expression, bindOperand: CompiledExpression): CompiledExpression {
  return (blackboard, subject) => {
    const term = bindOperand(blackboard, subject);
    return new ComputedTerm(() => {
      const value = term.read();
      if (Number.isNaN(value)) throw new NanOperandError(`${text} is NaN`);
      return value;
    });
  };
}

/**
 * Creates a port for a script that tests a message. The constants of the message's type and of its nested types are in
 * scope.
 *
 * @param subject the name of the variable that holds the message
 */
export function createTestPort(subject: string, description: string, resolveType: TypeResolver): Port<MessageTest> {
  return {
    direction: 'input',
    type: 'script',
    description,
    isRequired: false,
    prepare(context, name) {
      const source = context.getText(name)?.trim();
      if (!source) return () => EMPTY_TEST;
      const type = resolveType(context);
      const typeConstants = [...(type?.getTypeClosure() ?? [])].reverse().flatMap(({ constants }) => [...constants]);
      const symbols: SymbolTable = {
        ...createSymbolTable(context, name),
        subjectName: subject,
        constants: new Map([...context.constants, ...typeConstants]),
        wrapComparisonOperand: addNanCheck,
      };
      // If the type is unknown, its constants cannot be distinguished from blackboard keys.
      const script = new Script(source, type ? symbols : { ...symbols, recordRead() {} });
      for (const statement of script.statements) validateExpression(statement, subject, type);
      return (blackboard) => {
        const subjectVariable = { value: undefined as unknown };
        const boundScript = script.bind(blackboard, subjectVariable);
        return {
          evaluate(message) {
            subjectVariable.value = message;
            try {
              const result = boundScript.run();
              return Number.isNaN(result) ? `${source} is NaN` : isTruthyResult(result);
            } catch (error) {
              if (error instanceof NanOperandError || error instanceof MissingItemError) return error.message;
              throw error;
            }
          },
          describeEvaluation: () => boundScript.describe(),
        };
      };
    },
  };
}
