import type { Blackboard, BlackboardEntry } from '../core/blackboard.ts';
import { hasAssignment } from '../script/data-flow.ts';
import { Script, type BoundScript } from '../script/script.ts';
import { assertKnownKey } from './entries.ts';

/** Detects that a script on the root blackboard changes from false to true. */
export class ScriptWatch {
  private readonly script: BoundScript;
  private readonly inputEntries: readonly BlackboardEntry[];
  private inputVersion = -1;
  private wasTrue = false;

  /** Throws if `source` is invalid, contains an assignment, or reads a key that `blackboard` does not have. */
  constructor(source: string, blackboard: Blackboard) {
    const keys = new Set<string>();
    const script = new Script(source, {
      constants: new Map(),
      resolveReference: (key) => ({ key }),
      recordRead: (key) => void keys.add(key.replace(/^@/, '')),
      recordWrite() {},
      recordParameter() {},
    });
    if (script.statements.some(hasAssignment))
      throw new Error('The script of a breakpoint must not assign. To compare two values, use "==".');
    for (const key of keys) assertKnownKey(key, [...blackboard.getKeys()]);
    this.inputEntries = [...keys].map((key) => blackboard.getEntry(key));
    this.script = script.bind(blackboard);
  }

  /** @param isEndOfTick evaluates the script even if no input entry was written, because it can depend on the time */
  detectRisingEdge(isEndOfTick: boolean): boolean {
    let inputVersion = 0;
    for (const { version } of this.inputEntries) inputVersion += version;
    if (inputVersion === this.inputVersion && !isEndOfTick) return false;
    this.inputVersion = inputVersion;
    const { wasTrue } = this;
    this.wasTrue = this.evaluateScript();
    return this.wasTrue && !wasTrue;
  }

  /** An error, such as an unset entry, counts as false: a breakpoint must not abort the run. */
  private evaluateScript(): boolean {
    try {
      return this.script.isTrue();
    } catch {
      return false;
    }
  }
}
