// Derives the information that a recording of version 0.1.0 lacks: control traits, sequence numbers, `causes` and
// `failure` events. Tick numbers cannot be derived, and remain 0.
import type { RepeatEvent, TransitionEvent, TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { Status } from '../core/status.ts';
import type { ControlTraits } from '../core/traits.ts';
import { RunState } from '../reporting/run-state.ts';
import type { OutlineMessage } from './outline-message.ts';

/** The control nodes of version 0.1.0 that have traits. Node types of later versions do not belong here. */
const TRAITS_BY_ID = new Map<string, ControlTraits>([
  ['Sequence', { continueOn: Status.SUCCESS }],
  ['AsyncSequence', { continueOn: Status.SUCCESS }],
  ['SequenceStar', { continueOn: Status.SUCCESS }],
  ['SequenceWithMemory', { continueOn: Status.SUCCESS }],
  ['ReactiveSequence', { continueOn: Status.SUCCESS, isReactive: true }],
  ['Fallback', { continueOn: Status.FAILURE }],
  ['AsyncFallback', { continueOn: Status.FAILURE }],
  ['FallbackWithMemory', { continueOn: Status.FAILURE }],
  ['ReactiveFallback', { continueOn: Status.FAILURE, isReactive: true }],
  ['Parallel', { parallelPolicy: 'threshold' }],
  ['ParallelAll', { parallelPolicy: 'all' }],
  ['PipelineSequence', { isPipelined: true }],
]);

/** True if the recording's schema has no trait fields. */
export function needsMigration({ nodes }: OutlineMessage): boolean {
  return nodes[0]?.continue_on === undefined;
}

export function migrateOutline({ id, nodes }: Outline): Outline {
  return {
    id,
    nodes: nodes.map((node) => (node.kind === 'control' ? { ...node, ...TRAITS_BY_ID.get(node.id) } : node)),
  };
}

/** Converts the events of one recording, which must be passed in order. */
export class EventMigration {
  private readonly state: RunState;
  private nextSequence = 0;

  /** @param outline the result of `migrateOutline` */
  constructor(outline: Outline) {
    this.state = new RunState(outline);
  }

  /** Returns the events that replace `event`. */
  migrateEvent(event: TreeEvent): TreeEvent[] {
    const replacements =
      event.type === 'transition'
        ? this.migrateTransition(event)
        : event.type === 'repeat'
          ? this.migrateRepeat(event)
          : [event];
    for (const replacement of replacements) this.state.applyEvent(replacement);
    return replacements.map((replacement) => ({ ...replacement, sequence: this.nextSequence++ }));
  }

  /** A changed failure is recorded as two transitions: FAILURE to IDLE, and IDLE to FAILURE. */
  private migrateTransition(event: TransitionEvent): TreeEvent[] {
    const { sequence, tick, time, node, to, failure } = event;
    const { status: from } = this.state.getNodeState(node);
    if (from === Status.FAILURE && to === Status.IDLE) return [];
    const causes = to === Status.FAILURE && !failure ? this.inferCauses(node) : undefined;
    if (from !== Status.FAILURE || to !== Status.FAILURE) return [{ ...event, from, causes }];
    return [
      { type: 'failure', sequence, tick, time, node, failure, causes },
      { type: 'repeat', sequence, tick, time, node, status: to, count: 1 },
    ];
  }

  /** A repeated FAILURE can have different causes than the previous one. */
  private migrateRepeat(event: RepeatEvent): TreeEvent[] {
    const { sequence, tick, time, node } = event;
    const previousCauses = this.state.getNodeState(node).causes;
    const causes = previousCauses && this.inferCauses(node);
    if (causes?.join() === previousCauses?.join()) return [event];
    return [{ type: 'failure', sequence, tick, time, node, failure: undefined, causes }, event];
  }

  private inferCauses(index: number): number[] {
    const { outlineIndex } = this.state;
    const { continueOn, isPipelined } = outlineIndex.getNode(index);
    const failedChildren = outlineIndex
      .getChildren(index)
      .filter((child) => this.state.getNodeState(child).status === Status.FAILURE);
    // A sequence stops at its first FAILURE, so the FAILURE of a later child is from an earlier execution.
    return continueOn === Status.SUCCESS || isPipelined ? failedChildren.slice(0, 1) : failedChildren;
  }
}
