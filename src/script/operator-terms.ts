// V8 inlines a call of `read` only while it has seen at most four classes there, so one class has all operators.
import type { BlackboardEntry } from '../core/blackboard.ts';
import type { ArithmeticOperator } from './ast.ts';
import { coerceAssignedValue } from './conversions.ts';
import { applyOperator, isTruthyResult, type Operator } from './operators.ts';
import type { Term } from './term.ts';

export class OperatorTerm implements Term {
  private readonly operator: Operator | '?';
  private readonly first: Term;
  private readonly second: Term | undefined;
  private readonly third: Term | undefined;

  /** @param operator `?` is the conditional operator, which alone has a `third` operand */
  constructor(operator: Operator | '?', first: Term, second?: Term, third?: Term) {
    this.operator = operator;
    this.first = first;
    this.second = second;
    this.third = third;
  }

  getOperands(): Term[] {
    return [this.first, this.second, this.third].filter((operand) => operand !== undefined);
  }

  read(): unknown {
    const { operator, second, third } = this;
    const firstValue = this.first.read();
    if (third !== undefined) return (isTruthyResult(firstValue) ? second : third)?.read();
    return applyOperator(operator as Operator, firstValue, second === undefined ? 0 : second.read());
  }
}

/** Writes the value of `right` to `entry`, or for a compound assignment the result of `operator`. */
export class AssignmentTerm implements Term {
  private readonly entry: BlackboardEntry;
  /** Reads `entry` as an operand. Undefined for `:=`, which may create the entry. */
  private readonly left: Term | undefined;
  private readonly right: Term;
  private readonly operator: ArithmeticOperator | undefined;

  constructor(entry: BlackboardEntry, left: Term | undefined, right: Term, operator: ArithmeticOperator | undefined) {
    this.entry = entry;
    this.left = left;
    this.right = right;
    this.operator = operator;
  }

  read(): unknown {
    const { entry, left, operator } = this;
    let value = this.right.read();
    if (left !== undefined) {
      if (entry.value === undefined && (operator !== undefined || !entry.isDeclared))
        throw new Error(`the blackboard has no "${entry.key}". Create it with ":="`);
      if (operator !== undefined) value = applyOperator(operator, left.read(), value);
    }
    // A literal has no type, so a string can replace a numeric one.
    const isAssignable =
      typeof value === 'number'
        ? typeof entry.value === 'number'
        : typeof value === 'string' && entry.value === entry.initialValue;
    entry.write(isAssignable ? value : coerceAssignedValue(entry.value, value));
    return entry.value;
  }
}
