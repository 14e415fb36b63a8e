import { getHeapStatistics } from 'node:v8';
import type { Status } from '../core/status.ts';
import type { Chooser, ModelState, TreeModel } from './model.ts';

export interface SearchLimits {
  readonly maxStateCount?: number | undefined;
  readonly timeoutSeconds?: number | undefined;
  /** Called about once in each PROGRESS_PERIOD_MS. */
  readonly onProgress?: (stateCount: number, tickCount: number) => void;
}

export const DEFAULT_MAX_STATE_COUNT = 1_000_000;
export const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_HEAP_FRACTION = 0.7;
const PROGRESS_PERIOD_MS = 2000;
const TICKS_PER_LIMIT_CHECK = 64;

/** A sequence of ticks from the initial state, as a list that starts at the last tick. */
export interface Path {
  readonly previous: Path | undefined;
  /** The option indices of the last tick. */
  readonly choices: readonly number[];
  readonly tickCount: number;
}

/** A state between two ticks, or a choice inside a tick at which paths merge. */
class Vertex {
  readonly predecessors: Vertex[] = [];
}

interface QueueItem {
  readonly state: ModelState;
  readonly vertex: Vertex;
  readonly path: Path | undefined;
}

interface Choice {
  index: number;
  readonly optionCount: number;
  /** The latest vertex on the path, up to and including this choice. */
  readonly vertex: Vertex;
}

/** Called after each distinct tick, while the model is in the resulting state. Returns true to end the search. */
export type TickObserver = (result: Status | Error, getPath: () => Path) => boolean;

/** A breadth-first search of a model's states, so the first path to any result has the fewest ticks. */
export class Search {
  /** Why some behaviour was not explored. Undefined if the search is complete, or its observer ended it. */
  undecidedCause: string | undefined;
  private readonly model: TreeModel;
  private readonly limits: SearchLimits;
  private readonly queue: QueueItem[] = [];
  /** The items of one key differ in their zones. */
  private readonly itemsByKey = new Map<string, QueueItem[]>();
  private readonly choiceVertices = new Map<string, Vertex>();
  private readonly endVertex = new Vertex();
  private readonly startTimeMs = performance.now();
  private progressTimeMs = this.startTimeMs;
  private executedTickCount = 0;

  constructor(model: TreeModel, limits: SearchLimits) {
    this.model = model;
    this.limits = limits;
  }

  get stateCount(): number {
    return this.queue.length;
  }

  /** The model must be in its initial state. */
  run(observeTick: TickObserver): void {
    this.queue.push({ state: this.model.saveState(), vertex: new Vertex(), path: undefined });
    // The iteration also visits the items that it adds.
    for (const item of this.queue) {
      const choices: Choice[] = [];
      do {
        const exceededLimit = this.findExceededLimit(item);
        if (exceededLimit) this.undecidedCause = exceededLimit;
        if (exceededLimit || this.exploreTick(item, choices, observeTick)) return;
      } while (selectNextChoices(choices));
    }
  }

  /** Returns a shortest path to a state from which the run cannot end. It is valid only after a complete search. */
  findEndlessPath(): Path | undefined {
    const endingVertices = new Set([this.endVertex]);
    for (const { predecessors } of endingVertices) for (const vertex of predecessors) endingVertices.add(vertex);
    return this.queue.find(({ vertex, path }) => path && !endingVertices.has(vertex))?.path;
  }

  /** Ticks with the prefix `choices`, which it extends with first options. Returns true to end the search. */
  private exploreTick(item: QueueItem, choices: Choice[], observeTick: TickObserver): boolean {
    const { model } = this;
    let depth = 0;
    let isMerged = false;
    const getLatestVertex = (): Vertex => choices.at(-1)?.vertex ?? item.vertex;
    const chooseIndex: Chooser = (optionCount, getMergeKey) => {
      if (isMerged || optionCount === 1) return 0;
      if (depth < choices.length) return (choices[depth++] as Choice).index;
      let vertex = getLatestVertex();
      const mergeKey = getMergeKey?.();
      if (mergeKey !== undefined) {
        isMerged = this.choiceVertices.has(mergeKey);
        vertex = this.choiceVertices.getOrInsertComputed(mergeKey, () => new Vertex());
        vertex.predecessors.push(getLatestVertex());
      }
      if (!isMerged) depth = choices.push({ index: 0, optionCount, vertex });
      return 0;
    };
    model.restoreState(item.state);
    const result = model.tick(chooseIndex);
    if (isMerged) return false;
    if (model.undecidedCause) {
      this.undecidedCause ??= model.undecidedCause;
      return false;
    }
    const getPath = (): Path => ({
      previous: item.path,
      choices: choices.map(({ index }) => index),
      tickCount: getTickCount(item) + 1,
    });
    const target = result === 'RUNNING' ? this.addState(getPath) : this.endVertex;
    target.predecessors.push(getLatestVertex());
    return observeTick(result, getPath);
  }

  private addState(getPath: () => Path): Vertex {
    const state = this.model.saveState();
    const items = this.itemsByKey.getOrInsert(state.key, []);
    const coveringItem = items.find((item) => item.state.zone.includes(state.zone));
    if (coveringItem) return coveringItem.vertex;
    const item = { state, vertex: new Vertex(), path: getPath() };
    items.push(item);
    this.queue.push(item);
    return item.vertex;
  }

  private findExceededLimit(item: QueueItem): string | undefined {
    const { maxStateCount = DEFAULT_MAX_STATE_COUNT, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.limits;
    if (this.stateCount > maxStateCount) return `the search exceeded the limit of ${maxStateCount} states`;
    if (++this.executedTickCount % TICKS_PER_LIMIT_CHECK !== 0) return undefined;
    const timeMs = performance.now();
    if (timeMs - this.startTimeMs > 1000 * timeoutSeconds)
      return `the search exceeded the timeout of ${timeoutSeconds} s`;
    if (timeMs - this.progressTimeMs > PROGRESS_PERIOD_MS) {
      this.progressTimeMs = timeMs;
      this.limits.onProgress?.(this.stateCount, getTickCount(item));
    }
    const { used_heap_size: usedBytes, heap_size_limit: limitBytes } = getHeapStatistics();
    if (usedBytes <= MAX_HEAP_FRACTION * limitBytes) return undefined;
    return `the search exceeded the memory limit of ${Math.round((MAX_HEAP_FRACTION * limitBytes) / 2 ** 20)} MiB`;
  }
}

function getTickCount({ path }: QueueItem): number {
  return path?.tickCount ?? 0;
}

/** Advances `choices` to the next prefix in depth-first order. Returns false if there is none. */
function selectNextChoices(choices: Choice[]): boolean {
  for (let choice = choices.at(-1); choice; choice = choices.at(-1)) {
    if (++choice.index < choice.optionCount) return true;
    choices.pop();
  }
  return false;
}
