import type { Failure, FailureReason } from '../../../core/failure.ts';
import type { ActionType } from '../../messages/type-catalog.ts';
import { createServerFailure } from '../server-error.ts';
import type { GoalCompletion, GoalResult } from './goal-state.ts';

export interface RequestOutcome {
  /** Undefined if the request succeeded. */
  readonly failure?: Failure;
  /** The serialized result or response. Undefined if no server sent one. */
  readonly result?: Uint8Array;
}

interface ActionDescription {
  readonly name: string;
  readonly type: ActionType;
}

const RESTART_HINT = 'it was probably restarted, or two servers have that name';

export function createGoalOutcome(
  completion: GoalCompletion,
  action: ActionDescription,
  serverTimeoutSeconds: number,
): RequestOutcome {
  const { name, type } = action;
  switch (completion.cause) {
    case 'result':
      return createResultOutcome(completion, action);
    case 'serverUnavailable':
      return createFailedOutcome(
        'unavailable',
        `no ${type.name} server appeared at ${name} within ${serverTimeoutSeconds} s`,
      );
    case 'sendFailed':
      return createFailedOutcome(
        'invalid message',
        `the goal for ${name} could not be sent: ${completion.errorMessage}`,
      );
    case 'responseTimeout':
      return createFailedOutcome(
        'timed out',
        `${name} neither accepted nor rejected the goal within ${serverTimeoutSeconds} s`,
      );
    case 'serverBusy':
      return createFailedOutcome(
        'timed out',
        `the goal was not sent, since ${name} responded to none of the earlier goals within ${serverTimeoutSeconds} s`,
      );
    case 'rejected':
      return createFailedOutcome('rejected', `${name} rejected the goal`);
    case 'serverLost':
      return createFailedOutcome('server lost', `the server of ${name} is no longer in the ROS graph`);
    case 'serverRestarted':
      return createFailedOutcome('server lost', `the server of ${name} sent no goal response: ${RESTART_HINT}`);
  }
}

function createResultOutcome({ status, result }: GoalResult, { name, type }: ActionDescription): RequestOutcome {
  switch (status) {
    case 'succeeded':
      return { result };
    case 'aborted':
      return {
        result,
        failure: createServerFailure('aborted', `${name} aborted the goal`, type.result.decode(result)),
      };
    case 'canceled':
      return {
        result,
        failure: { reason: 'cancelled by another', message: `another client cancelled the goal on ${name}` },
      };
    case 'unknown':
      return createFailedOutcome('server lost', `the server of ${name} reports the goal as unknown: ${RESTART_HINT}`);
  }
}

function createFailedOutcome(reason: FailureReason, message: string): RequestOutcome {
  return { failure: { reason, message } };
}
