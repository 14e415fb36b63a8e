import { Status } from '../core/status.ts';
import type { Message } from '../ros/messages/message-type.ts';
import type { ActionType, ServiceType, TypeCatalog } from '../ros/messages/type-catalog.ts';
import type { RunResult } from '../runtime/run-result.ts';
import type { Steps } from '../util/steps.ts';
import { escapeControlCharacters } from '../util/text.ts';
import { formatBlackboard } from './blackboard-yaml.ts';
import type { Feedback } from './feedback.ts';
import type { ExecuteTreeGoal, GoalLoader, GoalRunRequest } from './goal-loader.ts';

/** The name and the messages of an action that runs trees. */
export interface ExecuteTreeProtocol {
  readonly actionName: string;
  readonly type: ActionType;
  /** The statuses of a run for which its goal succeeds. */
  readonly successStatuses: readonly Status[];
  createRequest(goalBytes: Uint8Array, loader: GoalLoader): Steps<GoalRunRequest>;
  encodeFeedback(feedback: Feedback): Uint8Array;
  encodeResult(result: RunResult, isCancelled: boolean): Steps<Uint8Array>;
}

/** The name and the response of a service that lists the library's trees. */
export interface TreeListProtocol {
  readonly serviceName: string;
  readonly type: ServiceType;
  createResponse(trees: readonly { readonly name: string; readonly file: string }[]): Message;
}

export function createNativeActionProtocol(types: TypeCatalog): ExecuteTreeProtocol {
  const type = types.getActionType('bt_executor/action/ExecuteTree');
  return {
    actionName: '~/execute_tree',
    type,
    successStatuses: [Status.SUCCESS, Status.SKIPPED],
    createRequest: (goalBytes, loader) => loader.createRequest(type.goal.decode<ExecuteTreeGoal>(goalBytes)),
    encodeFeedback: (feedback) => type.feedback.encode(feedback),
    *encodeResult({ status, message, failures, blackboard }) {
      const blackboardYaml = yield* formatBlackboard(blackboard);
      return type.result.encode({
        node_status: status,
        return_message: escapeControlCharacters(message),
        failures,
        blackboard: blackboardYaml,
      });
    },
  };
}

export function createNativeListProtocol(types: TypeCatalog): TreeListProtocol {
  return {
    serviceName: '~/list_trees',
    type: types.getServiceType('bt_executor/srv/ListTrees'),
    createResponse: (trees) => ({ tree_ids: trees.map(({ name }) => name), files: trees.map(({ file }) => file) }),
  };
}
