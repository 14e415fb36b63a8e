/** A request to a worker thread. The module at `workerUrl` responds to the message `input` with bytes. */
export interface WorkerJob {
  readonly workerUrl: URL;
  readonly input: unknown;
}

/**
 * A computation that can be suspended at each `yield`, so that a caller can spread it over turns of the event loop.
 * Yielding a WorkerJob returns the worker's response, or undefined if the computation must do that work itself.
 */
export type Steps<Result = void> = Generator<WorkerJob | undefined, Result, Uint8Array | undefined>;

/** Returns a predicate that is true once in `iterationsPerStep` calls, for a loop that costs less than a `yield`. */
export function createStepCounter(iterationsPerStep = 100): () => boolean {
  let iterationCount = 0;
  return () => ++iterationCount % iterationsPerStep === 0;
}

/** Runs `steps` to completion on this thread, without suspending it. */
export function runSteps<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

/** Returns a computation that calls `compute` in one step. */
export function* toSteps<Result>(compute: () => Result): Steps<Result> {
  yield;
  return compute();
}

/** Like `Array.from(items, mapItem)`, with one step for each item. */
export function* mapInSteps<Item, Result>(items: Iterable<Item>, mapItem: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(mapItem(item));
    yield;
  }
  return results;
}

/** Like `Map.getOrInsertComputed`, for a value that is computed in steps. */
export function* getOrComputeInSteps<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  computeValue: () => Steps<Value>,
): Steps<Value> {
  const value = map.get(key) ?? (yield* computeValue());
  map.set(key, value);
  return value;
}
