import { INITIAL_GOAL_STATE, transition } from '../../src/ros/client/goals/goal-machine.ts';
import { MAX_CANCEL_RETRY_DELAY_MS } from '../../src/ros/client/timeouts.ts';

const TIMERS = ['goalResponse', 'serverRestart', 'resultRetry', 'cancel', 'cancelRetry'];
const WAIT_END_EVENTS = ['serverAvailable', 'serverUnavailable', 'serverBusy'];
const EVENTS = [
  ...['start', 'halt', 'supersede', 'dispose'].map((type) => ({ type })),
  ...[...WAIT_END_EVENTS, 'goalAccepted', 'goalRejected'].map((type) => ({ type })),
  ...['accepted', 'rejected', 'unknown'].map((status) => ({ type: 'cancelResponded', status })),
  { type: 'sendFailed', errorMessage: 'invalid' },
  ...['succeeded', 'aborted', 'canceled', 'unknown'].map((status) => ({
    type: 'resultReceived',
    status,
    result: new Uint8Array(),
  })),
  ...[[], ['first'], ['second'], ['first', 'second']].map((serverIds) => ({ type: 'serversChanged', serverIds })),
  ...TIMERS.map((timer) => ({ type: 'timerExpired', timer })),
];

/** The state machine's state, with a model of its environment that is derived only from events and effects. */
const INITIAL_MODEL = {
  state: INITIAL_GOAL_STATE,
  runningTimers: [],
  isWaitingForServer: false,
  isSent: false,
  isAccepted: false,
  isResultRequested: false,
  /** Whether the goal was halted, or its listener has received a completion. */
  isAbandoned: false,
  isCancelSent: false,
  isCancelSentAfterAcceptance: false,
  /** Whether no server can run the goal: it was rejected or has finished, or the send failed. */
  isFinished: false,
  isDisposed: false,
  /** The first non-empty list of servers, and the latest list. Null before there is one. */
  initialServerIds: null,
  currentServerIds: null,
};

/** Whether the driver can raise `event` in `model`. */
function isEventPossible(model, event) {
  if (['start', 'halt', 'supersede', 'dispose'].includes(event.type)) return true;
  // `expireCancelTimeouts` can raise the cancel timeout early, but only while it is running.
  if (event.type === 'timerExpired') return model.runningTimers.includes(event.timer);
  if (model.state.kind === 'terminated') return false;
  if (event.type === 'cancelResponded') return model.isCancelSent;
  if (WAIT_END_EVENTS.includes(event.type)) return model.isWaitingForServer;
  if (event.type === 'sendFailed') return model.state.kind === 'sent' && !model.currentServerIds;
  if (event.type === 'resultReceived') return model.isResultRequested;
  return model.isSent && (event.type === 'serversChanged' || !model.isAccepted);
}

function applyTransition(model, event, { state, effects, completion }) {
  const nextModel = { ...model, state };
  const runningTimers = new Set(model.runningTimers);
  if (event.type === 'timerExpired') runningTimers.delete(event.timer);
  if (WAIT_END_EVENTS.includes(event.type)) nextModel.isWaitingForServer = false;
  if (event.type === 'goalAccepted') nextModel.isAccepted = true;
  if (event.type === 'cancelResponded' && event.status !== 'unknown') nextModel.isAccepted = true;
  if (event.type === 'dispose') nextModel.isDisposed = true;
  if (event.type === 'halt' || completion) nextModel.isAbandoned = true;
  if (['goalRejected', 'resultReceived', 'sendFailed'].includes(event.type)) nextModel.isFinished = true;
  if (event.type === 'serversChanged') {
    nextModel.currentServerIds = event.serverIds;
    if (event.serverIds.length > 0) nextModel.initialServerIds ??= event.serverIds;
  }
  for (const { type, timer } of effects) {
    if (type === 'startTimer' || type === 'startTimeout') runningTimers.add(timer);
    if (type === 'stopTimer') runningTimers.delete(timer);
    if (type === 'stopAllTimers' || type === 'releaseResources') runningTimers.clear();
    if (type === 'waitForServer') nextModel.isWaitingForServer = true;
    if (type === 'releaseResources') nextModel.isWaitingForServer = nextModel.isResultRequested = false;
    if (type === 'sendGoal') nextModel.isSent = true;
    if (type === 'requestResult') nextModel.isResultRequested = true;
    if (type === 'sendCancel') nextModel.isCancelSent = true;
    if (type === 'sendCancel') nextModel.isCancelSentAfterAcceptance = nextModel.isAccepted;
  }
  return { ...nextModel, runningTimers: [...runningTimers].sort() };
}

/** The result retry delay doubles without limit, and no decision depends on it, so it is omitted from the key. */
function getModelKey(model) {
  const { state } = model;
  return JSON.stringify(state.kind === 'active' ? { ...model, state: { ...state, retryDelayMs: 0 } } : model);
}

/** Searches breadth-first, and returns every reachable transition with a shortest path of events to it. */
function exploreTransitions(transitionFunction) {
  const steps = [];
  const visitedModels = new Map([[getModelKey(INITIAL_MODEL), { model: INITIAL_MODEL, path: [] }]]);
  for (const { model, path } of visitedModels.values()) {
    for (const event of EVENTS.filter((candidate) => isEventPossible(model, candidate))) {
      const result = transitionFunction(model.state, event);
      const after = applyTransition(model, event, result);
      const hasEffect = (type) => result.effects.some((effect) => effect.type === type);
      steps.push({ before: model, event, ...result, after, hasEffect, path: [...path, event] });
      visitedModels.getOrInsert(getModelKey(after), { model: after, path: [...path, event] });
    }
  }
  return steps;
}

const mayBeOnServer = (model) => model.isSent && !model.isFinished && !model.isDisposed;
const hasNoServer = (model) => model.currentServerIds?.length === 0;
const hasTimer = (model, timer) => model.runningTimers.includes(timer);
const isServerReplaced = ({ initialServerIds, currentServerIds }) =>
  currentServerIds?.length > 0 && !currentServerIds.some((id) => initialServerIds.includes(id));

const ALLOWED_TIMERS = {
  sent: ['goalResponse', 'serverRestart'],
  active: ['resultRetry'],
  canceling: ['cancel'],
  cancelTimedOut: ['cancelRetry'],
  recanceling: ['cancel', 'cancelRetry'],
};

const INVARIANTS = {
  'a goal that a server may hold is never terminated': ({ after }) =>
    !mayBeOnServer(after) || after.state.kind !== 'terminated',
  'a goal that no server can hold any more is terminated': ({ after }) =>
    !(after.isFinished || after.isDisposed || (after.isAbandoned && !after.isSent)) ||
    after.state.kind === 'terminated',
  'a halted goal that a listed server may hold has a cancel request scheduled': ({ after }) =>
    !(after.isAbandoned && mayBeOnServer(after)) ||
    hasNoServer(after) ||
    hasTimer(after, 'cancel') ||
    hasTimer(after, 'cancelRetry'),
  'each cancel timer sends a cancel request and schedules the next within the maximum delay': ({ event, effects }) =>
    !['cancel', 'cancelRetry'].includes(event.timer) ||
    (effects.some(({ type }) => type === 'sendCancel') &&
      effects.some(({ timer, delayMs }) => timer === 'cancelRetry' && delayMs <= MAX_CANCEL_RETRY_DELAY_MS)),
  'a halted, accepted goal on a listed server has been sent a cancel request': ({ after }) =>
    !(after.isAbandoned && after.isAccepted && mayBeOnServer(after)) ||
    hasNoServer(after) ||
    after.isCancelSentAfterAcceptance,
  'a halted, accepted goal on a listed server is reported, or will be at the cancel timeout': ({ after }) =>
    !(after.isAbandoned && after.isAccepted && mayBeOnServer(after)) ||
    hasNoServer(after) ||
    after.state.kind === 'cancelTimedOut' ||
    hasTimer(after, 'cancel'),
  'a server that reappears is sent a cancel request immediately': ({ before, event, hasEffect }) =>
    !(hasNoServer(before) && event.serverIds?.length > 0) || hasEffect('sendCancel'),
  'the cancel request is the first effect of halting an active goal': ({ before, event, effects }) =>
    !(before.state.kind === 'active' && event.type === 'halt') || effects[0]?.type === 'sendCancel',
  'a goal is cancelled only after it is halted or has failed': ({ after, hasEffect }) =>
    !hasEffect('sendCancel') || after.isAbandoned,
  'a goal is sent at most once, and never after a halt': ({ before, hasEffect }) =>
    !hasEffect('sendGoal') || !(before.isSent || before.isAbandoned),
  'a completion is reported at most once, and never after a halt': ({ before, completion }) =>
    !completion || !before.isAbandoned,
  'a sent goal that is not halted ends with a completion': ({ after }) => !after.isFinished || after.isAbandoned,
  'the result of an accepted goal has been requested': ({ after }) =>
    !(after.isAccepted && mayBeOnServer(after)) || after.isResultRequested,
  'the result is requested before acceptance only from a replacement server': ({ after, hasEffect }) =>
    !hasEffect('requestResult') || after.isAccepted || isServerReplaced(after),
  'every wait for a response, a result or a cancel has a timer': ({ after }) =>
    !['sent', 'active', 'canceling'].includes(after.state.kind) || hasTimer(after, ALLOWED_TIMERS[after.state.kind][0]),
  'no timer outlives the state that it belongs to': ({ after }) =>
    after.runningTimers.every((timer) => ALLOWED_TIMERS[after.state.kind]?.includes(timer)),
  'a terminated goal has no pending request': ({ after }) =>
    after.state.kind !== 'terminated' || !(after.isWaitingForServer || after.isResultRequested),
};

const reachableSteps = exploreTransitions(transition);

test.each(Object.entries(INVARIANTS))('in every reachable transition, %s', (_, isSatisfied) => {
  expect(reachableSteps.find((step) => !isSatisfied(step))?.path).toBeUndefined();
});

test('the search reaches every kind of state and every cause of completion', () => {
  expect(new Set(reachableSteps.map(({ before }) => before.state.kind))).toEqual(
    new Set(['queued', 'waitingForServer', 'serverLost', 'terminated', ...Object.keys(ALLOWED_TIMERS)]),
  );
  expect(new Set(reachableSteps.flatMap(({ completion }) => completion?.cause ?? []))).toEqual(
    new Set([
      'serverUnavailable',
      'serverBusy',
      'sendFailed',
      'responseTimeout',
      'rejected',
      'serverLost',
      'serverRestarted',
      'result',
    ]),
  );
});

test('for every state and event, the transition does not modify its input and returns serializable data', () => {
  const serializedStates = new Set(reachableSteps.map(({ before }) => JSON.stringify(before.state)));
  for (const serializedState of serializedStates) {
    for (const event of EVENTS) {
      const input = JSON.parse(serializedState);
      const { state } = transition(input, event);
      expect(JSON.stringify(input)).toBe(serializedState);
      expect(JSON.parse(JSON.stringify(state))).toEqual(state);
    }
  }
});

test('the expiry of a timer that belongs to another state has no effect', () => {
  const models = new Map(reachableSteps.map(({ before }) => [getModelKey(before), before]));
  const unexpectedTransitions = [...models.values()].flatMap(({ state }) =>
    TIMERS.filter((timer) => !ALLOWED_TIMERS[state.kind]?.includes(timer))
      .map((timer) => transition(state, { type: 'timerExpired', timer }))
      .filter((result) => result.state !== state || result.effects.length > 0),
  );
  expect(unexpectedTransitions).toEqual([]);
});

test.each([
  ['canceling', 'goalAccepted', 'sendCancel'],
  ['cancelTimedOut', 'timerExpired', 'startTimer'],
  ['serverLost', 'serversChanged', 'sendCancel'],
  ['sent', 'goalAccepted', 'stopAllTimers'],
])('the invariants detect a machine that, in %s on %s, omits %s', (kind, eventType, effectType) => {
  const steps = exploreTransitions((state, event) => {
    const result = transition(state, event);
    if (state.kind !== kind || event.type !== eventType) return result;
    return { ...result, effects: result.effects.filter(({ type }) => type !== effectType) };
  });
  expect(Object.values(INVARIANTS).some((isSatisfied) => !steps.every(isSatisfied))).toBe(true);
});
