export type Evaluator = () => unknown;

/** An expression that is bound to a blackboard. A BlackboardEntry is one. */
export interface Term {
  read(): unknown;
}

export class ConstantTerm implements Term {
  private readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }

  read(): unknown {
    return this.value;
  }
}

export class ComputedTerm implements Term {
  readonly read: Evaluator;

  constructor(read: Evaluator) {
    this.read = read;
  }
}
