import { BlackboardEntry, type Blackboard } from '../core/blackboard.ts';
import { OperatorTerm } from './operator-terms.ts';
import { ConstantTerm, type Term } from './term.ts';

/** Adds the entries that `term` reads to `inputs`. Returns false if its value can depend on anything else. */
function collectInputs(term: Term, inputs: Set<BlackboardEntry>): boolean {
  if (term instanceof OperatorTerm) return term.getOperands().every((operand) => collectInputs(operand, inputs));
  if (term instanceof BlackboardEntry) inputs.add(term);
  return term instanceof BlackboardEntry || term instanceof ConstantTerm;
}

/** Most scripts of a sequence are evaluated only once, so they need no list of inputs. */
const MIN_READ_COUNT = 4;

/** Operators on entries and constants, which are evaluated again only after one of those entries has been written. */
class MemoizedTerm implements Term {
  /** Undefined before `MIN_READ_COUNT` reads, and if the value can depend on anything else. */
  private inputs: readonly BlackboardEntry[] | undefined = undefined;
  /** The sum of the versions of `inputs` for which `value` was computed, or -1. */
  private version = -1;
  private value: unknown = undefined;
  private remainingReadCount = MIN_READ_COUNT;
  private readonly term: OperatorTerm;

  constructor(term: OperatorTerm) {
    this.term = term;
  }

  read(): unknown {
    const { inputs } = this;
    if (inputs === undefined) return this.readWithoutInputs();
    let version = 0;
    for (let index = 0; index < inputs.length; index++) version += (inputs[index] as BlackboardEntry).version;
    return version === this.version ? this.value : this.updateValue(inputs, version);
  }

  private updateValue(inputs: readonly BlackboardEntry[], version: number): unknown {
    const value = this.term.read();
    // A plug-in can mutate an object without a write.
    for (let index = 0; index < inputs.length; index++) if (typeof inputs[index]?.value === 'object') return value;
    this.version = version;
    return (this.value = value);
  }

  private readWithoutInputs(): unknown {
    if (this.remainingReadCount > 0 && --this.remainingReadCount === 0) {
      const inputs = new Set<BlackboardEntry>();
      if (collectInputs(this.term, inputs)) this.inputs = [...inputs];
    }
    return this.term.read();
  }
}

/** An abstraction replaces the values of entries without a write, so its tree has no memoized term. */
export function memoizeTerm(term: Term, { root }: Blackboard): Term {
  return term instanceof OperatorTerm && !root.host?.abstraction ? new MemoizedTerm(term) : term;
}
