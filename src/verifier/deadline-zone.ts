/** A zone's variable: the index of the node that owns a timer, for its deadline, or NOW. */
type Variable = number;

const NOW: Variable = -1;

/** The inclusive range of a timer's duration, in whole milliseconds. */
export interface DurationRange {
  readonly minMs: number;
  readonly maxMs: number;
}

/**
 * An immutable set of assignments of whole milliseconds to the current time and to the deadlines of the pending timers.
 * It is a difference-bound matrix in canonical form, so equal sets have equal keys.
 */
export class DeadlineZone {
  static readonly WITHOUT_TIMERS = new DeadlineZone([NOW], [[0]]);

  /** In ascending order, so NOW is first. */
  private readonly variables: readonly Variable[];
  /** `bounds[row][column]` is the maximum of `variables[row] - variables[column]`. */
  private readonly bounds: readonly (readonly number[])[];

  private constructor(variables: readonly Variable[], bounds: readonly (readonly number[])[]) {
    this.variables = variables;
    this.bounds = bounds;
  }

  get key(): string {
    return this.bounds.join();
  }

  get timers(): readonly Variable[] {
    return this.variables.slice(1);
  }

  /** `zone` must have the same timers. */
  includes(zone: DeadlineZone): boolean {
    return zone.bounds.every((bounds, row) => bounds.every((bound, column) => bound <= this.getBound(row, column)));
  }

  /** Lets the current time increase by any amount. */
  elapseTime(): DeadlineZone {
    if (this === DeadlineZone.WITHOUT_TIMERS) return this;
    return this.mapBounds((row, column) => (row === 0 && column > 0 ? Infinity : this.getBound(row, column)));
  }

  /** Returns the subset in which `timer` has expired or has not, or undefined if that is empty. */
  assumeExpiry(timer: Variable, isExpired: boolean): DeadlineZone | undefined {
    const index = this.variables.indexOf(timer);
    const [left, right, maxDifference] = isExpired ? [index, 0, 0] : [0, index, -1];
    if (maxDifference + this.getBound(right, left) < 0) return undefined;
    return this.mapBounds((row, column) =>
      Math.min(this.getBound(row, column), this.getBound(row, left) + maxDifference + this.getBound(right, column)),
    );
  }

  /** Returns the zone of exactly `timers`, which are sorted. Those in `startedTimers` start at the current time. */
  selectTimers(timers: readonly Variable[], startedTimers: ReadonlyMap<Variable, DurationRange>): DeadlineZone {
    const variables = [NOW, ...timers];
    const sources = variables.map((variable) => {
      const range = startedTimers.get(variable);
      return range ? { index: 0, ...range } : { index: this.variables.indexOf(variable), minMs: 0, maxMs: 0 };
    });
    const bounds = sources.map((left) =>
      sources.map((right) => (left === right ? 0 : left.maxMs + this.getBound(left.index, right.index) - right.minMs)),
    );
    return new DeadlineZone(variables, bounds);
  }

  private getBound(row: number, column: number): number {
    return this.bounds[row]?.[column] as number;
  }

  private mapBounds(computeBound: (row: number, column: number) => number): DeadlineZone {
    const bounds = this.bounds.map((rowBounds, row) => rowBounds.map((_, column) => computeBound(row, column)));
    return new DeadlineZone(this.variables, bounds);
  }
}
