import type { Clock } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Message, MessageType } from '../messages/message-type.ts';
import { toStamp } from '../messages/time.ts';
import {
  getAvailableTransitions,
  LIFECYCLE_STATES,
  LIFECYCLE_TRANSITIONS,
  toStateMessage,
  type LifecycleState,
  type TransitionDescription,
  type TransitionLabel,
} from './lifecycle-graph.ts';
import { RELIABLE } from './qos.ts';
import type { Publisher, Transport } from './transport.ts';

/** If a callback throws, its transition fails. It must then have had no effect. */
export type LifecycleCallbacks = Partial<Record<Exclude<TransitionLabel, 'shutdown'>, () => Promise<void> | void>>;

interface ChangeStateRequest {
  readonly transition: TransitionDescription['transition'];
}

/** The callbacks that `shutdown` calls, by start state. */
const SHUTDOWN_CALLBACK_NAMES: Partial<Record<LifecycleState, readonly (keyof LifecycleCallbacks)[]>> = {
  active: ['deactivate', 'cleanup'],
  inactive: ['cleanup'],
};

/** The state machine, services and `~/transition_event` of a lifecycle node. They are closed with the transport. */
export class Lifecycle {
  private state: LifecycleState = 'unconfigured';
  private lastTransition: Promise<unknown> = Promise.resolve();
  private readonly transport: Transport;
  private readonly clock: Clock;
  private readonly callbacks: LifecycleCallbacks;
  private readonly eventType: MessageType;
  private readonly eventPublisher: Publisher;

  /** @param clock stamps the transition events */
  constructor(transport: Transport, clock: Clock, callbacks: LifecycleCallbacks) {
    this.transport = transport;
    this.clock = clock;
    this.callbacks = callbacks;
    this.eventType = transport.types.getMessageType('lifecycle_msgs/msg/TransitionEvent');
    this.eventPublisher = transport.createPublisher('~/transition_event', this.eventType, RELIABLE);
    const changeStateType = transport.types.getServiceType('lifecycle_msgs/srv/ChangeState');
    transport.createService('~/change_state', changeStateType, (request, sendResponse) => {
      const { id, label } = changeStateType.request.decode<ChangeStateRequest>(request).transition;
      void this.changeState(label || id).then((success) => sendResponse(changeStateType.response.encode({ success })));
    });
    this.addQuery('get_state', 'GetState', () => ({ current_state: toStateMessage(this.state) }));
    this.addQuery('get_available_states', 'GetAvailableStates', () => ({ available_states: LIFECYCLE_STATES }));
    this.addQuery('get_available_transitions', 'GetAvailableTransitions', () => ({
      available_transitions: getAvailableTransitions(this.state),
    }));
    this.addQuery('get_transition_graph', 'GetAvailableTransitions', () => ({
      available_transitions: LIFECYCLE_TRANSITIONS,
    }));
    this.logState();
  }

  /** Runs a transition after those that were requested earlier, and resolves to whether it succeeded. */
  changeState(labelOrId: string | number): Promise<boolean> {
    const transition = this.lastTransition.then(() => this.runTransition(labelOrId));
    this.lastTransition = transition;
    return transition;
  }

  private async runTransition(labelOrId: string | number): Promise<boolean> {
    const { log } = this.transport;
    const startState = this.state;
    const label = this.applyTransition(labelOrId)?.transition.label as TransitionLabel | undefined;
    if (!label) {
      const labels = getAvailableTransitions(startState).map(({ transition }) => transition.label);
      log.warn(`The state ${startState} has no transition ${labelOrId}. It has: ${labels.join(', ') || 'none'}.`);
      return false;
    }
    try {
      const callbackNames = label === 'shutdown' ? (SHUTDOWN_CALLBACK_NAMES[startState] ?? []) : [label];
      for (const name of callbackNames) await this.callbacks[name]?.();
    } catch (error) {
      log.error(`The transition ${label} failed: ${getErrorMessage(error)}`);
      this.applyTransition('transition_failure');
      return false;
    }
    this.applyTransition('transition_success');
    this.logState();
    return true;
  }

  /** Changes the state and publishes the event. Returns undefined if the current state has no such transition. */
  private applyTransition(labelOrId: string | number): TransitionDescription | undefined {
    const description = getAvailableTransitions(this.state).find(
      ({ transition }) => transition.label === labelOrId || transition.id === labelOrId,
    );
    if (!description) return undefined;
    this.state = description.goal_state.label;
    const timeMs = this.clock.now();
    // Lyrical replaces `timestamp`, in nanoseconds, with `stamp`.
    const timeField = this.eventType.fields.some(({ name }) => name === 'stamp')
      ? { stamp: toStamp(timeMs) }
      : { timestamp: BigInt(Math.round(timeMs * 1e6)) };
    this.eventPublisher.publish(this.eventType.encode({ ...description, ...timeField }));
    return description;
  }

  private logState(): void {
    this.transport.log.info(`The lifecycle state is ${this.state}.`);
  }

  private addQuery(name: string, typeName: string, createResponse: () => Message): void {
    const type = this.transport.types.getServiceType(`lifecycle_msgs/srv/${typeName}`);
    this.transport.createService(`~/${name}`, type, (_, sendResponse) =>
      sendResponse(type.response.encode(createResponse())),
    );
  }
}
