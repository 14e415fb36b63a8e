/** The IDs of `lifecycle_msgs/msg/State`, by label. */
const STATE_IDS = {
  unknown: 0,
  unconfigured: 1,
  inactive: 2,
  active: 3,
  finalized: 4,
  configuring: 10,
  cleaningup: 11,
  shuttingdown: 12,
  activating: 13,
  deactivating: 14,
  errorprocessing: 15,
} as const;

export type LifecycleState = keyof typeof STATE_IDS;
export type TransitionLabel = 'configure' | 'cleanup' | 'activate' | 'deactivate' | 'shutdown';

interface StateMessage {
  readonly id: number;
  readonly label: LifecycleState;
}

/** A `lifecycle_msgs/msg/TransitionDescription`. */
export interface TransitionDescription {
  readonly transition: { readonly id: number; readonly label: string };
  readonly start_state: StateMessage;
  readonly goal_state: StateMessage;
}

export function toStateMessage(label: LifecycleState): StateMessage {
  return { id: STATE_IDS[label], label };
}

function defineTransition(
  id: number,
  label: string,
  start: LifecycleState,
  goal: LifecycleState,
): TransitionDescription {
  return { transition: { id, label }, start_state: toStateMessage(start), goal_state: toStateMessage(goal) };
}

/** Defines the three transitions that end the intermediate `state`. Their IDs are consecutive. */
function defineOutcomes(
  firstId: number,
  state: LifecycleState,
  successState: LifecycleState,
  failureState: LifecycleState,
  errorState: LifecycleState = 'errorprocessing',
): TransitionDescription[] {
  return [
    defineTransition(firstId, 'transition_success', state, successState),
    defineTransition(firstId + 1, 'transition_failure', state, failureState),
    defineTransition(firstId + 2, 'transition_error', state, errorState),
  ];
}

export const LIFECYCLE_STATES = (Object.keys(STATE_IDS) as LifecycleState[]).map(toStateMessage);

/** The default state machine of a ROS 2 lifecycle node. */
export const LIFECYCLE_TRANSITIONS: readonly TransitionDescription[] = [
  defineTransition(1, 'configure', 'unconfigured', 'configuring'),
  ...defineOutcomes(10, 'configuring', 'inactive', 'unconfigured'),
  defineTransition(2, 'cleanup', 'inactive', 'cleaningup'),
  ...defineOutcomes(20, 'cleaningup', 'unconfigured', 'inactive'),
  defineTransition(3, 'activate', 'inactive', 'activating'),
  ...defineOutcomes(30, 'activating', 'active', 'inactive'),
  defineTransition(4, 'deactivate', 'active', 'deactivating'),
  ...defineOutcomes(40, 'deactivating', 'inactive', 'active'),
  defineTransition(5, 'shutdown', 'unconfigured', 'shuttingdown'),
  defineTransition(6, 'shutdown', 'inactive', 'shuttingdown'),
  defineTransition(7, 'shutdown', 'active', 'shuttingdown'),
  ...defineOutcomes(50, 'shuttingdown', 'finalized', 'finalized'),
  ...defineOutcomes(60, 'errorprocessing', 'unconfigured', 'finalized', 'finalized'),
];

export function getAvailableTransitions(state: LifecycleState): TransitionDescription[] {
  return LIFECYCLE_TRANSITIONS.filter(({ start_state }) => start_state.label === state);
}
