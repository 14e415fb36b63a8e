import type { CancelStatus } from '../../transport/transport.ts';
import {
  INITIAL_CANCEL_RETRY_DELAY_MS,
  INITIAL_RESULT_RETRY_DELAY_MS,
  MAX_CANCEL_RETRY_DELAY_MS,
  SERVER_RESTART_TIMEOUT_MS,
} from '../timeouts.ts';
import type { Delivery, GoalCompletion, GoalEffect, GoalEvent, GoalState, GoalTransition } from './goal-state.ts';

type StateOfKind<Kind extends GoalState['kind']> = Extract<GoalState, { kind: Kind }>;
type HaltedState = StateOfKind<'canceling' | 'cancelTimedOut' | 'serverLost' | 'recanceling'>;

export const INITIAL_GOAL_STATE: GoalState = { kind: 'queued' };
const TERMINATED: GoalState = { kind: 'terminated' };

const SEND_CANCEL: GoalEffect = { type: 'sendCancel' };
const REQUEST_RESULT: GoalEffect = { type: 'requestResult' };
const RELEASE_RESOURCES: GoalEffect = { type: 'releaseResources' };
const STOP_ALL_TIMERS: GoalEffect = { type: 'stopAllTimers' };
const START_CANCEL_TIMEOUT: GoalEffect = { type: 'startTimeout', timer: 'cancel' };
/** The cancel request is first, since the reaction time of a guard depends on it. */
const HALT_ACTIVE_EFFECTS: readonly GoalEffect[] = [SEND_CANCEL, STOP_ALL_TIMERS, START_CANCEL_TIMEOUT];

/** The state of a goal that an ended process has sent. It is cancelled as soon as the ROS graph lists a server. */
export function createAdoptedState(isAccepted: boolean): GoalState {
  return { kind: 'serverLost', delivery: { isAccepted, serverIds: [], isServerReplaced: false } };
}

/** The goal's state machine. It is pure and total: an event that does not apply to `state` changes nothing. */
export function transition(state: GoalState, event: GoalEvent): GoalTransition {
  if (state.kind === 'terminated') return { state, effects: [] };
  if (event.type === 'dispose') return terminateGoal();
  return handleEvent(state, event) ?? { state, effects: [] };
}

function handleEvent(state: Exclude<GoalState, { kind: 'terminated' }>, event: GoalEvent): GoalTransition | undefined {
  switch (state.kind) {
    case 'queued':
    case 'waitingForServer':
      return handleUnsentEvent(state, event);
    case 'sent':
      return handleSentEvent(state, event);
    case 'active':
      return handleActiveEvent(state, event);
    default:
      return handleHaltedEvent(state, event);
  }
}

function handleUnsentEvent(
  { kind }: StateOfKind<'queued' | 'waitingForServer'>,
  { type }: GoalEvent,
): GoalTransition | undefined {
  if (type === 'halt' || type === 'supersede') return terminateGoal();
  if (kind === 'queued')
    return type === 'start' ? { state: { kind: 'waitingForServer' }, effects: [{ type: 'waitForServer' }] } : undefined;
  if (type === 'serverUnavailable' || type === 'serverBusy') return terminateGoal({ cause: type });
  if (type !== 'serverAvailable') return undefined;
  return {
    state: { kind: 'sent', delivery: { isAccepted: false, serverIds: [], isServerReplaced: false } },
    effects: [{ type: 'startTimeout', timer: 'goalResponse' }, { type: 'sendGoal' }],
  };
}

function handleSentEvent({ delivery }: StateOfKind<'sent'>, event: GoalEvent): GoalTransition | undefined {
  switch (event.type) {
    case 'halt':
      return haltSentGoal(delivery);
    case 'sendFailed':
      return terminateGoal({ cause: 'sendFailed', errorMessage: event.errorMessage });
    case 'goalRejected':
      return terminateOnResponse(event, { cause: 'rejected' });
    case 'goalAccepted':
      return prependEffects(
        [STOP_ALL_TIMERS],
        requestResult({ ...delivery, isAccepted: true }, INITIAL_RESULT_RETRY_DELAY_MS),
      );
    case 'serversChanged': {
      if (event.serverIds.length === 0) return markServerLost(delivery, { cause: 'serverLost' });
      const updatedDelivery = updateServers(delivery, event.serverIds);
      const hasNewServer = event.serverIds.some((id) => !updatedDelivery.serverIds.includes(id));
      return {
        state: { kind: 'sent', delivery: updatedDelivery },
        effects: hasNewServer
          ? [{ type: 'startTimer', timer: 'serverRestart', delayMs: SERVER_RESTART_TIMEOUT_MS }]
          : [],
      };
    }
    case 'timerExpired':
      if (event.timer === 'goalResponse')
        return { ...haltSentGoal(delivery), completion: { cause: 'responseTimeout' } };
      if (event.timer !== 'serverRestart') return undefined;
      return {
        ...prependEffects([STOP_ALL_TIMERS], retryCancel('recanceling', delivery)),
        completion: { cause: 'serverRestarted' },
      };
    default:
      return undefined;
  }
}

function handleActiveEvent(state: StateOfKind<'active'>, event: GoalEvent): GoalTransition | undefined {
  const { delivery } = state;
  switch (event.type) {
    case 'halt':
      return { state: { kind: 'canceling', delivery }, effects: HALT_ACTIVE_EFFECTS };
    case 'resultReceived':
      return terminateOnResponse(event, { cause: 'result', status: event.status, result: event.result });
    case 'serversChanged':
      if (event.serverIds.length === 0) return markServerLost(delivery, { cause: 'serverLost' });
      // A killed server stays in the graph for some seconds, but its replacement responds immediately with `unknown`.
      return { state: { ...state, delivery: updateServers(delivery, event.serverIds) }, effects: [REQUEST_RESULT] };
    case 'timerExpired':
      return event.timer === 'resultRetry' ? requestResult(delivery, state.retryDelayMs * 2) : undefined;
    default:
      return undefined;
  }
}

function handleHaltedEvent(state: HaltedState, event: GoalEvent): GoalTransition | undefined {
  switch (event.type) {
    case 'goalRejected':
      return state.delivery.isAccepted ? undefined : terminateOnResponse(event);
    case 'resultReceived':
      return terminateOnResponse(event);
    case 'goalAccepted':
      return state.delivery.isAccepted ? undefined : handleLateAcceptance(state);
    case 'cancelResponded':
      return handleCancelResponse(state, event.status);
    case 'serversChanged':
      return event.serverIds.length === 0 ? markServerLost(state.delivery) : handleServerChange(state, event.serverIds);
    case 'timerExpired':
      if (event.timer === 'cancel') return handleCancelTimeout(state);
      if (event.timer !== 'cancelRetry' || !('retryDelayMs' in state)) return undefined;
      return retryCancel(state.kind, state.delivery, Math.min(state.retryDelayMs * 2, MAX_CANCEL_RETRY_DELAY_MS));
    default:
      return undefined;
  }
}

function handleLateAcceptance(state: HaltedState): GoalTransition {
  const delivery = { ...state.delivery, isAccepted: true };
  if (state.kind === 'cancelTimedOut') return retryCancel(state.kind, delivery);
  if (state.kind === 'recanceling') return startRecanceling(delivery);
  return { state: { kind: state.kind, delivery }, effects: [SEND_CANCEL, REQUEST_RESULT] };
}

function handleCancelResponse(state: HaltedState, cancelStatus: CancelStatus): GoalTransition | undefined {
  const { delivery } = state;
  // The server has discarded an accepted goal, so its result was lost. The response to a new request ends the goal.
  if (cancelStatus === 'unknown') return delivery.isAccepted ? { state, effects: [REQUEST_RESULT] } : undefined;
  if (delivery.cancelStatus === 'accepted') return undefined;
  const updatedState = { ...state, delivery: { ...delivery, cancelStatus } };
  // The server has the goal, so its goal response was lost, or was sent to a process that has ended.
  if (!delivery.isAccepted) return handleLateAcceptance(updatedState);
  const isStopping = state.kind === 'canceling' && cancelStatus === 'accepted';
  return { state: updatedState, effects: isStopping ? [{ type: 'extendCancelTimeout' }] : [] };
}

function handleServerChange(state: HaltedState, serverIds: readonly string[]): GoalTransition {
  const delivery = updateServers(state.delivery, serverIds);
  if (state.kind === 'serverLost') return queryReplacementServer(delivery, startRecanceling(delivery));
  return queryReplacementServer(delivery, {
    state: { ...state, delivery },
    effects: delivery.isAccepted ? [REQUEST_RESULT] : [],
  });
}

function handleCancelTimeout({ kind, delivery }: HaltedState): GoalTransition | undefined {
  if (kind !== 'canceling' && !(kind === 'recanceling' && delivery.isAccepted)) return undefined;
  // `expireCancelTimeouts` raises this event while the timer is still running.
  const timeoutTransition = prependEffects(
    [{ type: 'stopTimer', timer: 'cancel' }],
    retryCancel('cancelTimedOut', delivery),
  );
  return queryReplacementServer(delivery, timeoutTransition);
}

/** The cancel request is deferred, since a server ignores one for a goal that it has not accepted yet. */
function haltSentGoal(delivery: Delivery): GoalTransition {
  return { state: { kind: 'canceling', delivery }, effects: [STOP_ALL_TIMERS, START_CANCEL_TIMEOUT] };
}

/**
 * A result is lost undetectably if it is sent during a network outage, so the request is repeated. A server retains
 * every request until the goal ends, so `retryDelayMs` has no upper limit.
 */
function requestResult(delivery: Delivery, retryDelayMs: number): GoalTransition {
  return {
    state: { kind: 'active', delivery, retryDelayMs },
    effects: [REQUEST_RESULT, { type: 'startTimer', timer: 'resultRetry', delayMs: retryDelayMs }],
  };
}

/**
 * Sends a cancel request and schedules the next one, also for a goal that is not accepted, whose goal response may have
 * been lost. Result requests stop at the maximum delay, since a server retains each of them.
 */
function retryCancel(
  kind: 'cancelTimedOut' | 'recanceling',
  delivery: Delivery,
  retryDelayMs = INITIAL_CANCEL_RETRY_DELAY_MS,
): GoalTransition {
  const shouldRequestResult = delivery.isAccepted && retryDelayMs < MAX_CANCEL_RETRY_DELAY_MS;
  return {
    state: { kind, delivery, retryDelayMs },
    effects: [
      SEND_CANCEL,
      ...(shouldRequestResult ? [REQUEST_RESULT] : []),
      { type: 'startTimer', timer: 'cancelRetry', delayMs: retryDelayMs },
    ],
  };
}

/** Only an accepted goal can time out here. Any other was most likely sent to a server that has since been killed. */
function startRecanceling(delivery: Delivery): GoalTransition {
  return prependEffects(delivery.isAccepted ? [START_CANCEL_TIMEOUT] : [], retryCancel('recanceling', delivery));
}

/**
 * Adds a result request for a goal that is not accepted. Every server responds to that with `unknown`, which proves
 * that the goal will never run only if the servers that received it have left the graph.
 */
function queryReplacementServer(delivery: Delivery, nextTransition: GoalTransition): GoalTransition {
  if (delivery.isAccepted || !delivery.isServerReplaced) return nextTransition;
  return { ...nextTransition, effects: [...nextTransition.effects, REQUEST_RESULT] };
}

function updateServers(delivery: Delivery, currentIds: readonly string[]): Delivery {
  const serverIds = delivery.serverIds.length > 0 ? delivery.serverIds : currentIds;
  return { ...delivery, serverIds, isServerReplaced: !currentIds.some((id) => serverIds.includes(id)) };
}

function markServerLost(delivery: Delivery, completion?: GoalCompletion): GoalTransition {
  return {
    state: { kind: 'serverLost', delivery: { ...delivery, isServerReplaced: false } },
    effects: [STOP_ALL_TIMERS],
    completion,
  };
}

function terminateGoal(completion?: GoalCompletion): GoalTransition {
  return { state: TERMINATED, effects: [RELEASE_RESOURCES], completion };
}

function terminateOnResponse(response: GoalEvent, completion?: GoalCompletion): GoalTransition {
  const isUnconditional = response.type === 'resultReceived' && response.status === 'unknown';
  return { state: TERMINATED, effects: [RELEASE_RESOURCES, { type: 'cancelDuplicates', isUnconditional }], completion };
}

function prependEffects(effects: readonly GoalEffect[], nextTransition: GoalTransition): GoalTransition {
  return { ...nextTransition, effects: [...effects, ...nextTransition.effects] };
}
