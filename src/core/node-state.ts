/** One part of a node's state. Everything that a node retains between ticks is in such a part. */
export interface Restorable<Data = unknown> {
  /** It changes only while its node is RUNNING, or is ticked or reset, so a checkpoint need not poll it. */
  readonly isPassive?: boolean;
  /** Returns plain data that later ticks do not mutate. It contains no absolute time and no counter that only grows. */
  save(): Data;
  /** Identifies the state in the middle of a tick. Required if `save` is exact only between ticks. */
  saveInTick?(): unknown;
  /** Called between ticks, after the blackboard has been restored. It must not mutate `data`. */
  restore(data: Data): void;
}

function copyFields<State extends object>(target: State, source: State): State {
  for (const field in source) {
    const value = source[field];
    target[field] = Array.isArray(value) ? (value.slice() as typeof value) : value;
  }
  return target;
}

/**
 * A record with a fixed set of fields. A node may assign a field, or an element of an array field. Anything deeper is
 * shared with snapshots, so the node replaces it and never mutates it.
 */
export class StateRecord<State extends object> implements Restorable<State> {
  private readonly state: State;

  constructor(state: State) {
    this.state = state;
  }

  get isPassive(): boolean {
    return true;
  }

  save(): State {
    return copyFields({} as State, this.state);
  }

  restore(data: State): void {
    copyFields(this.state, data);
  }
}
