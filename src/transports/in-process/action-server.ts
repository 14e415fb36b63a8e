import type { MessageType } from '../../ros/messages/message-type.ts';
import type { ActionType } from '../../ros/messages/type-catalog.ts';
import { createGoalInfo, getCancelStatus, type CancelGoalRequest } from '../../ros/transport/action-messages.ts';
import { ActionServerCore, type ActionServerBackend } from '../../ros/transport/action-server-core.ts';
import { LATCHED } from '../../ros/transport/qos.ts';
import type {
  ActionHandler,
  CancelStatus,
  Closable,
  GoalId,
  Publisher,
  ResultCallback,
  Transport,
} from '../../ros/transport/transport.ts';
import type { ActionEndpoint, EndpointOwner } from './graph.ts';

/** Connects an `ActionServerCore` to the in-process network. */
export class InProcessActionServer implements ActionEndpoint, Closable {
  readonly node: EndpointOwner;
  readonly type: string;
  private readonly core: ActionServerCore;
  private readonly statusListType: MessageType;
  private readonly statusPublisher: Publisher;
  private readonly cancelService: Closable;

  constructor(
    node: Transport & EndpointOwner,
    fullName: string,
    type: ActionType,
    handler: ActionHandler,
    backend: Pick<ActionServerBackend, 'getStampTimeMs' | 'publishFeedback'>,
  ) {
    this.node = node;
    this.type = type.name;
    this.core = new ActionServerCore(type, handler, {
      ...backend,
      clock: node.clock,
      publishStatus: () => this.publishStatus(),
      runGuarded: (callback) => node.runGuarded(callback),
    });
    this.statusListType = node.types.getMessageType('action_msgs/msg/GoalStatusArray');
    this.statusPublisher = node.createPublisher(`${fullName}/_action/status`, this.statusListType, LATCHED);
    const cancelType = node.types.getServiceType('action_msgs/srv/CancelGoal');
    this.cancelService = node.createService(`${fullName}/_action/cancel_goal`, cancelType, (request, sendResponse) =>
      this.core.handleCancelRequest(cancelType.request.decode<CancelGoalRequest>(request), (response) =>
        sendResponse(cancelType.response.encode(response)),
      ),
    );
  }

  receiveGoal(id: GoalId, goal: Uint8Array, sendResponse: (isAccepted: boolean) => void): void {
    this.core.handleGoalRequest(id, goal, (isAccepted) => sendResponse(isAccepted));
  }

  requestResult(id: GoalId, sendResult: ResultCallback): void {
    this.core.handleResultRequest(id, sendResult);
  }

  cancelGoal(id: GoalId, sendResponse: (status: CancelStatus) => void): void {
    this.core.handleCancelRequest({ goal_info: createGoalInfo(id) }, (response) =>
      sendResponse(getCancelStatus(response)),
    );
  }

  /** Unlike rcl, omits terminated goals immediately, which keeps the list short in a long simulation. */
  publishStatus(): void {
    this.statusPublisher.publish(this.statusListType.encode({ status_list: this.core.getStatusList() }));
  }

  close(): void {
    this.core.close();
    this.statusPublisher.close();
    this.cancelService.close();
  }
}
