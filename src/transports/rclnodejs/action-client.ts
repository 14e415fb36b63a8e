import type { MessageType } from '../../ros/messages/message-type.ts';
import type { ActionType, TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { getCancelStatus, type CancelGoalResponse } from '../../ros/transport/action-messages.ts';
import { BEST_EFFORT } from '../../ros/transport/qos.ts';
import type {
  ActionClient,
  CancelRequest,
  CancelStatus,
  GoalId,
  ResultCallback,
} from '../../ros/transport/transport.ts';
import { ActionStructs, readGoalId, readResultStatus, writeGoalId } from './action-structs.ts';
import { CStruct } from './c-struct.ts';
import { cancelUnsentRequest, PendingRequests } from './pending-requests.ts';
import { createActionQos, FEEDBACK_PROFILE } from './qos.ts';
import type { Entity, RclNode } from './rcl-node.ts';

/** rcl always subscribes to the status topic. This client discards those messages, so it requests the cheapest QoS. */
const QOS = createActionQos({ ...BEST_EFFORT, depth: 1 });

export class RclActionClient implements ActionClient {
  private readonly entity: Entity;
  private readonly structs: ActionStructs;
  private readonly statusStruct: CStruct;
  private readonly goalRequests = new PendingRequests<(isAccepted: boolean) => void>();
  private readonly resultRequests = new PendingRequests<ResultCallback>();
  private readonly cancelRequests = new PendingRequests<(status: CancelStatus) => void>();
  private readonly cancelResponseType: MessageType;
  private feedbackListener: ((id: GoalId, feedback: Uint8Array) => void) | undefined;
  private readonly node: RclNode;

  constructor(node: RclNode, name: string, type: ActionType, types: TypeCatalog) {
    const { addon } = node;
    this.node = node;
    this.structs = new ActionStructs(addon, type, types);
    this.cancelResponseType = types.getServiceType('action_msgs/srv/CancelGoal').response;
    this.statusStruct = new CStruct(addon, types.getMessageType('action_msgs/msg/GoalStatusArray'));
    this.entity = node.createEntity({
      name,
      typeName: type.name,
      messageTypes: [type.goal, type.result, type.feedback],
      createHandle: (packageName, _kind, shortName) =>
        addon.actionCreateClient(node.handle, node.getRclActionName(name), shortName, packageName, ...QOS),
      waitable: { list: '_actionClients', onReady: () => this.takeMessages() },
      onClose: () => {
        this.goalRequests.clear();
        this.resultRequests.clear();
        this.cancelRequests.clear();
      },
    });
  }

  isReady(): boolean {
    return this.entity.isOpen && this.node.addon.actionServerIsAvailable(this.node.handle, this.entity.handle);
  }

  sendGoal(id: GoalId, goal: Uint8Array, onResponse: (isAccepted: boolean) => void): CancelRequest {
    if (!this.entity.isOpen) return cancelUnsentRequest;
    const sequenceNumber = this.structs.goalRequest.sendMessage(goal, (memory) =>
      this.node.addon.actionSendGoalRequest(this.entity.handle, writeGoalId(memory, id)),
    );
    return this.goalRequests.add(sequenceNumber, onResponse);
  }

  requestResult(id: GoalId, onResult: ResultCallback): CancelRequest {
    if (!this.entity.isOpen) return cancelUnsentRequest;
    const request = writeGoalId(this.structs.goalInfo, id);
    return this.resultRequests.add(this.node.addon.actionSendResultRequest(this.entity.handle, request), onResult);
  }

  cancelGoal(id: GoalId, onResponse?: (status: CancelStatus) => void): CancelRequest {
    if (!this.entity.isOpen) return cancelUnsentRequest;
    const request = writeGoalId(this.structs.goalInfo, id);
    const sequenceNumber = this.node.addon.actionSendCancelRequest(this.entity.handle, request);
    return onResponse ? this.cancelRequests.add(sequenceNumber, onResponse) : cancelUnsentRequest;
  }

  onFeedback(listener: (id: GoalId, feedback: Uint8Array) => void): void {
    this.feedbackListener = listener;
  }

  close(): void {
    this.entity.close();
  }

  /** Takes the messages in the order in which a server sends them. Any callback may close the client. */
  private takeMessages(): void {
    const { entity } = this;
    const { addon } = this.node;
    const readyFlags = entity.handle.properties ?? {};
    if (readyFlags.isGoalResponseReady) this.takeGoalResponse();
    if (readyFlags.isFeedbackReady) this.takeFeedback();
    if (readyFlags.isResultResponseReady && entity.isOpen) this.takeResultResponse();
    if (readyFlags.isCancelResponseReady && entity.isOpen) this.takeCancelResponse();
    if (readyFlags.isStatusReady && entity.isOpen) {
      addon.actionTakeStatus(entity.handle, this.statusStruct.memory);
      this.statusStruct.clear();
    }
  }

  private takeGoalResponse(): void {
    const { goalResponse } = this.structs;
    const sequenceNumber = this.node.addon.actionTakeGoalResponse(this.entity.handle, goalResponse);
    this.goalRequests.remove(sequenceNumber)?.(goalResponse[0] !== 0);
  }

  private takeCancelResponse(): void {
    const { cancelResponse } = this.structs;
    const sequenceNumber = this.node.addon.actionTakeCancelResponse(this.entity.handle, cancelResponse.memory);
    const onResponse = this.cancelRequests.remove(sequenceNumber);
    if (!onResponse) return cancelResponse.clear();
    onResponse(getCancelStatus(this.cancelResponseType.decode<CancelGoalResponse>(cancelResponse.takeMessage())));
  }

  private takeFeedback(): void {
    const { feedback } = this.structs;
    for (let takenCount = 0; takenCount < FEEDBACK_PROFILE.depth && this.entity.isOpen; takenCount++) {
      if (!this.node.addon.actionTakeFeedback(this.entity.handle, feedback.memory)) return;
      if (this.feedbackListener) this.feedbackListener(readGoalId(feedback.memory), feedback.takeMessage());
      else feedback.clear();
    }
  }

  private takeResultResponse(): void {
    const { resultResponse } = this.structs;
    const sequenceNumber = this.node.addon.actionTakeResultResponse(this.entity.handle, resultResponse.memory);
    const onResult = this.resultRequests.remove(sequenceNumber);
    // Even when no response is taken, the middleware may have filled the struct with a response to another client.
    if (onResult) onResult(readResultStatus(resultResponse.memory), resultResponse.takeMessage());
    else resultResponse.clear();
  }
}
