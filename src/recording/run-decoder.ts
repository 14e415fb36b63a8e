import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import {
  fromEndMessage,
  fromInterventionMessage,
  fromPauseMessage,
  fromTransitionMessage,
  fromWriteMessage,
  type EndMessage,
  type InterventionMessage,
  type PauseMessage,
  type TransitionsMessage,
  type WriteMessage,
} from './event-messages.ts';
import type { RecordedMessage } from './format.ts';
import { EventMigration, migrateOutline, needsMigration } from './migration.ts';
import { fromOutlineMessage, type OutlineMessage } from './outline-message.ts';

export interface EventConsumer {
  applyEvent(event: TreeEvent): void;
  /** Called with a time at which the run was in progress and had no event. */
  advanceTime?(timeMs: number): void;
}

/** Passes the events in `message` to `consumer`. Throws at the first invalid event. */
export function decodeMessage(
  outline: Outline,
  { channel, message, logTimeMs }: RecordedMessage,
  consumer: EventConsumer,
): void {
  if (channel === 'transitions') {
    const { transitions } = message as TransitionsMessage;
    if (transitions.length === 0) consumer.advanceTime?.(logTimeMs);
    for (const transition of transitions) consumer.applyEvent(fromTransitionMessage(outline, transition));
  } else if (channel === 'blackboard') consumer.applyEvent(fromWriteMessage(message as WriteMessage));
  else if (channel === 'pause') consumer.applyEvent(fromPauseMessage(message as PauseMessage));
  else if (channel === 'intervention') consumer.applyEvent(fromInterventionMessage(message as InterventionMessage));
  else if (channel === 'end') consumer.applyEvent(fromEndMessage(message as EndMessage));
}

/** Converts the deserialized messages of one recording to events. It is independent of the container format. */
export class RunDecoder<Consumer extends EventConsumer> {
  readonly consumer: Consumer;
  /** True once the `end` event has been decoded. Later messages are ignored. */
  hasEnded = false;
  private readonly outline: Outline;
  private readonly migratingConsumer: EventConsumer | undefined;

  constructor(outlineMessage: OutlineMessage, createConsumer: (outline: Outline) => Consumer) {
    this.outline = fromOutlineMessage(outlineMessage);
    if (needsMigration(outlineMessage)) {
      this.outline = migrateOutline(this.outline);
      const migration = new EventMigration(this.outline);
      this.migratingConsumer = {
        applyEvent: (event) => migration.migrateEvent(event).forEach((migrated) => this.consumer.applyEvent(migrated)),
      };
    }
    this.consumer = createConsumer(this.outline);
  }

  decodeMessage(message: RecordedMessage): void {
    if (this.hasEnded) return;
    decodeMessage(this.outline, message, this.migratingConsumer ?? this.consumer);
    this.hasEnded = message.channel === 'end';
  }
}
