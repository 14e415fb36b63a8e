import type { Blackboard } from '../core/blackboard.ts';
import { truncateText } from '../util/text.ts';
import { formatValue } from '../util/values.ts';
import { getOperands, type Expression } from './ast.ts';
import type { CompiledExpression, Subject, SymbolTable } from './compiled-expression.ts';
import { compileExpression } from './compiler.ts';
import { hasAssignment } from './data-flow.ts';
import type { Term } from './term.ts';

const MAX_INPUT_COUNT = 8;
const MAX_SOURCE_LENGTH = 200;
const INPUT_KINDS: readonly Expression['kind'][] = ['variable', 'field', 'index', 'call'];

/** Appends to `inputs` the outermost variables, member accesses and calls that have no side effects, each once. */
function collectInputs(expressions: readonly Expression[], inputs: Expression[]): Expression[] {
  for (const expression of expressions) {
    if (inputs.length === MAX_INPUT_COUNT) break;
    if (!INPUT_KINDS.includes(expression.kind) || hasAssignment(expression))
      collectInputs(getOperands(expression), inputs);
    else if (!inputs.some(({ text }) => text === expression.text)) inputs.push(expression);
  }
  return inputs;
}

/** Removes the spurious digits of a float32 that was converted to a double. */
function roundToFloat32Precision(value: unknown): unknown {
  return typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value;
}

/** Returns undefined for an input that cannot be read, which is possible in a branch that was not evaluated. */
function formatInput(term: Term): string | undefined {
  try {
    return formatValue(roundToFloat32Precision(term.read()));
  } catch {
    return undefined;
  }
}

/** Formats a script's source and the current values of its inputs, such as `level > 0.2 (level = 0.15)`. */
export class ScriptDescription {
  private readonly sourceText: string;
  private readonly inputs: readonly { readonly label: string; readonly bindInput: CompiledExpression }[];

  constructor(source: string, statements: readonly Expression[], symbols: SymbolTable) {
    this.sourceText = truncateText(source.trim().replace(/\s+/g, ' '), MAX_SOURCE_LENGTH);
    this.inputs = collectInputs(statements, []).map((input) => ({
      label: `${input.text} = `,
      bindInput: compileExpression(input, symbols),
    }));
  }

  bindInputs(blackboard: Blackboard, subject: Subject | undefined): Term[] {
    return this.inputs.map(({ bindInput }) => bindInput(blackboard, subject));
  }

  /** @param inputTerms a result of `bindInputs` */
  format(inputTerms: readonly Term[]): string {
    let values = '';
    for (let index = 0; index < inputTerms.length; index++) {
      const value = formatInput(inputTerms[index] as Term);
      if (value !== undefined) values += `${values && ', '}${this.inputs[index]?.label}${value}`;
    }
    return values ? `${this.sourceText} (${values})` : this.sourceText;
  }
}
