import type { BlackboardEntry } from '../core/blackboard.ts';
import type { Restorable } from '../core/node-state.ts';
import { defineNode, type NodeType } from '../core/node-type.ts';
import { createEntryPort } from '../core/ports.ts';
import type { Status } from '../core/status.ts';

const ports = { entry: createEntryPort('The entry to observe. Every write counts, even of an equal value.') };

/** Detects writes to one entry. It is saved as a flag that indicates whether a write is unconsumed. */
class WriteDetector implements Restorable<boolean> {
  private consumedVersion = 0;
  private readonly entry: BlackboardEntry;

  constructor(entry: BlackboardEntry) {
    this.entry = entry;
  }

  /** Returns whether the entry is set and was written since the previous call. */
  consumeWrite(): boolean {
    const wasWritten = this.save();
    this.consumedVersion = this.entry.version;
    return wasWritten;
  }

  save(): boolean {
    return this.entry.version !== this.consumedVersion && this.entry.value !== undefined;
  }

  restore(wasWritten: boolean): void {
    this.consumedVersion = wasWritten ? -1 : this.entry.version;
  }
}

const WasEntryUpdated = defineNode({
  id: 'WasEntryUpdated',
  kind: 'condition',
  origin: 'btcpp',
  isNewInFormat4: true,
  description: "Succeeds if the entry was written since this node's last tick.",
  ports,
  create(node, { entry }) {
    const detector = node.addStatePart(new WriteDetector(entry));
    return {
      tick: () => (detector.consumeWrite() ? 'SUCCESS' : 'FAILURE'),
      explainFailure: () => ({ reason: 'false', message: `{${entry.key}} was not written` }),
    };
  },
});

function defineUpdateDecorator(id: string, statusWithoutWrite: Status): NodeType {
  return defineNode({
    id,
    kind: 'decorator',
    origin: 'btcpp',
    isNewInFormat4: true,
    description: `Runs its child if the entry was written since this node last checked it, and otherwise returns ${statusWithoutWrite}.`,
    ports,
    create(node, { entry }) {
      const child = node.child();
      const detector = node.addStatePart(new WriteDetector(entry));
      return { tick: () => (child.running || detector.consumeWrite() ? child.tick() : statusWithoutWrite) };
    },
  });
}

export const entryUpdateNodes = [
  WasEntryUpdated,
  defineUpdateDecorator('SkipUnlessUpdated', 'SKIPPED'),
  defineUpdateDecorator('WaitValueUpdate', 'RUNNING'),
];
