import type { Tree } from '../core/tree.ts';
import { mapInSteps, type Steps } from '../util/steps.ts';
import type { PayloadChecker } from './payload-checker.ts';

/** Entries of the root blackboard, by key. */
export type BlackboardValues = Readonly<Record<string, unknown>>;

/** Writes the payloads of one run to its root blackboard. */
export class PayloadWriter {
  /** The warnings about the latest payload. */
  warnings: readonly string[] = [];
  private readonly tree: Tree;
  private readonly checker: PayloadChecker | undefined;

  /** @param checker if undefined, no key causes a warning */
  constructor(tree: Tree, checker: PayloadChecker | undefined) {
    this.tree = tree;
    this.checker = checker;
  }

  /** Logs a warning for each key that no node reads. Returns the keys of `payload`. */
  *writeInSteps(payload: BlackboardValues): Steps<string[]> {
    const { board: blackboard, log } = this.tree;
    const keys = Object.keys(payload);
    yield* mapInSteps(keys, (key) => blackboard.set(key, payload[key] ?? undefined));
    this.warnings = this.checker?.describeUnreadKeys(keys) ?? [];
    for (const warning of this.warnings) log.warn(warning);
    return keys;
  }
}
