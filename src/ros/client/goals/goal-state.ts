import type { CancelStatus, TerminalGoalStatus } from '../../transport/transport.ts';

/** What is known about the servers of a goal that has been sent. */
export interface Delivery {
  readonly isAccepted: boolean;
  /** The servers that could have received the goal. Empty until the ROS graph lists one. */
  readonly serverIds: readonly string[];
  /** Whether the ROS graph lists servers of the action, and none of `serverIds` is among them. */
  readonly isServerReplaced: boolean;
  /** The latest response to a cancel request. An acceptance is final. */
  readonly cancelStatus?: 'accepted' | 'rejected';
}

/** The state of one action goal, as plain data. In the states from `canceling` to `recanceling`, the goal is halted. */
export type GoalState =
  /** Waits for the end of the tick, and for previously halted goals to stop. */
  | { readonly kind: 'queued' }
  | { readonly kind: 'waitingForServer' }
  /** Waits for the goal response. */
  | { readonly kind: 'sent'; readonly delivery: Delivery }
  /** Accepted, and waits for the result. */
  | { readonly kind: 'active'; readonly delivery: Delivery; readonly retryDelayMs: number }
  /** Halted, and its cancel timeout has not elapsed. New goals wait for this one. */
  | { readonly kind: 'canceling'; readonly delivery: Delivery }
  /** Reported as not confirmed stopped, while the cancel request is retried. */
  | { readonly kind: 'cancelTimedOut'; readonly delivery: Delivery; readonly retryDelayMs: number }
  /** The ROS graph lists no server. The server may only be unreachable, so the goal is retained. */
  | { readonly kind: 'serverLost'; readonly delivery: Delivery }
  /** A server has appeared after a loss or a restart, and the cancel request is retried. New goals do not wait. */
  | { readonly kind: 'recanceling'; readonly delivery: Delivery; readonly retryDelayMs: number }
  | { readonly kind: 'terminated' };

/** Timers whose duration is a setting: `server_timeout` and `cancel_timeout`. */
export type ConfiguredTimer = 'goalResponse' | 'cancel';
export type GoalTimer = ConfiguredTimer | 'serverRestart' | 'resultRetry' | 'cancelRetry';

export interface GoalResult {
  readonly status: TerminalGoalStatus | 'unknown';
  readonly result: Uint8Array;
}

export type GoalEvent =
  | { readonly type: 'start' | 'halt' | 'supersede' | 'dispose' }
  | { readonly type: 'serverAvailable' | 'serverUnavailable' | 'serverBusy' | 'goalAccepted' | 'goalRejected' }
  | { readonly type: 'cancelResponded'; readonly status: CancelStatus }
  /** The `sendGoal` effect threw, so no server has the goal. */
  | { readonly type: 'sendFailed'; readonly errorMessage: string }
  | ({ readonly type: 'resultReceived' } & GoalResult)
  | { readonly type: 'serversChanged'; readonly serverIds: readonly string[] }
  | { readonly type: 'timerExpired'; readonly timer: GoalTimer };

export type GoalEffect =
  | { readonly type: 'waitForServer' | 'sendGoal' | 'sendCancel' | 'requestResult' }
  /**
   * Cancels the goal on any other server with the same action name, since all of them received it. `isUnconditional` is
   * set after an `unknown` result, which can come from a server that the ROS graph does not list yet.
   */
  | { readonly type: 'cancelDuplicates'; readonly isUnconditional: boolean }
  /** Restarts the `cancel` timer with the longer duration that applies once the server has accepted the request. */
  | { readonly type: 'extendCancelTimeout' }
  /** Stops every timer, and discards every pending request. */
  | { readonly type: 'releaseResources' }
  /** Starting a timer that is running restarts it. Other timers are not affected. */
  | { readonly type: 'startTimeout'; readonly timer: ConfiguredTimer }
  | { readonly type: 'startTimer'; readonly timer: Exclude<GoalTimer, ConfiguredTimer>; readonly delayMs: number }
  | { readonly type: 'stopTimer'; readonly timer: GoalTimer }
  | { readonly type: 'stopAllTimers' };

/** Why a goal has ended for its listener. The goal itself may still have to be cancelled. */
export type GoalCompletion =
  | {
      readonly cause:
        'serverUnavailable' | 'serverBusy' | 'responseTimeout' | 'rejected' | 'serverLost' | 'serverRestarted';
    }
  | { readonly cause: 'sendFailed'; readonly errorMessage: string }
  | ({ readonly cause: 'result' } & GoalResult);

export interface GoalTransition {
  readonly state: GoalState;
  /** To be performed in order. An effect that can raise an event synchronously is the last one. */
  readonly effects: readonly GoalEffect[];
  /** To be reported to the listener after the effects. */
  readonly completion?: GoalCompletion;
}
