import type { Stamp } from '../../ros/messages/geometry.ts';
import type { MessageType } from '../../ros/messages/message-type.ts';
import { toStamp } from '../../ros/messages/time.ts';
import type { ActionType, TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { GOAL_STATUS_CODES } from '../../ros/transport/action-messages.ts';
import { ActionServerCore, type ServerGoalStatus } from '../../ros/transport/action-server-core.ts';
import { LATCHED } from '../../ros/transport/qos.ts';
import type { ActionHandler, Closable, GoalId } from '../../ros/transport/transport.ts';
import {
  ActionStructs,
  GOAL_INFO_SIZE,
  readGoalId,
  readGoalInfo,
  writeGoalId,
  writeGoalResponse,
} from './action-structs.ts';
import type { Handle } from './addon.ts';
import { createActionQos } from './qos.ts';
import type { Entity, RclNode } from './rcl-node.ts';

const QOS = createActionQos(LATCHED);

/** The `rcl_action_goal_event_t` that causes the transition to each status. */
const GOAL_EVENTS: Record<ServerGoalStatus, number> = {
  executing: 0,
  canceling: 1,
  succeeded: 2,
  aborted: 3,
  canceled: 4,
};

/** How long a terminated goal stays in the status list. It is the minimum, since each change publishes the whole list. */
const STATUS_RETENTION_SECONDS = 1;
const MAX_EXPIRED_GOALS_PER_CALL = 64;

/**
 * Connects an `ActionServerCore` to an rcl action server. rcl builds the status message from its own goal handles, so
 * each transition of the core is applied to them too.
 */
export class RclActionServer implements Closable {
  private readonly core: ActionServerCore;
  private readonly entity: Entity;
  private readonly structs: ActionStructs;
  /** rcl reads a goal's handle until the goal expires from the status list. */
  private readonly goalHandles = new Map<GoalId, Handle>();
  private readonly expiredGoalInfos = Buffer.alloc(MAX_EXPIRED_GOALS_PER_CALL * GOAL_INFO_SIZE);
  private readonly cancelResponseType: MessageType;
  private readonly node: RclNode;

  constructor(node: RclNode, name: string, type: ActionType, types: TypeCatalog, handler: ActionHandler) {
    const { addon } = node;
    this.node = node;
    this.structs = new ActionStructs(addon, type, types);
    this.cancelResponseType = types.getServiceType('action_msgs/srv/CancelGoal').response;
    this.core = new ActionServerCore(type, handler, {
      clock: node.clock,
      getStampTimeMs: () => node.goalStampClock.now(),
      publishStatus: (changedIds, status) => this.publishStatus(changedIds, status),
      publishFeedback: (id, feedback) =>
        this.structs.feedback.sendMessage(feedback, (memory) =>
          addon.actionPublishFeedback(this.entity.handle, writeGoalId(memory, id)),
        ),
      runGuarded: (callback) => node.runGuarded(callback),
    });
    this.entity = node.createEntity({
      name,
      typeName: type.name,
      messageTypes: [type.goal, type.result, type.feedback],
      createHandle: (packageName, _kind, shortName) =>
        addon.actionCreateServer(
          node.handle,
          node.clockHandle,
          node.getRclActionName(name),
          shortName,
          packageName,
          ...QOS,
          STATUS_RETENTION_SECONDS,
        ),
      waitable: { list: '_actionServers', onReady: () => this.takeRequests() },
      onClose: () => {
        this.core.close();
        for (const goalHandle of this.goalHandles.values()) goalHandle.release();
        this.goalHandles.clear();
      },
    });
  }

  close(): void {
    this.entity.close();
  }

  /** Any handler callback may close the server. */
  private takeRequests(): void {
    const { entity } = this;
    const readyFlags = entity.handle.properties ?? {};
    if (readyFlags.isGoalExpired) this.releaseExpiredGoals();
    if (readyFlags.isGoalRequestReady) this.takeGoalRequest();
    if (readyFlags.isResultRequestReady && entity.isOpen) this.takeResultRequest();
    if (readyFlags.isCancelRequestReady && entity.isOpen) this.takeCancelRequest();
  }

  private takeGoalRequest(): void {
    const { addon } = this.node;
    const { goalRequest, goalResponse } = this.structs;
    const requestHeader = addon.actionTakeGoalRequest(this.entity.handle, goalRequest.memory);
    if (!requestHeader) return goalRequest.clear();
    const id = readGoalId(goalRequest.memory);
    const goal = goalRequest.takeMessage();
    const sendResponse = (isAccepted: boolean, stamp: Stamp): void => {
      this.sendResponse(requestHeader, () =>
        addon.actionSendGoalResponse(
          this.entity.handle,
          requestHeader,
          writeGoalResponse(goalResponse, isAccepted, stamp),
        ),
      );
      if (isAccepted) this.addGoalHandle(id, stamp);
    };
    // rcl cannot accept an ID that is still in its status list.
    if (this.goalHandles.has(id)) sendResponse(false, toStamp(0));
    else this.core.handleGoalRequest(id, goal, sendResponse);
  }

  private takeResultRequest(): void {
    const { addon } = this.node;
    const { goalInfo, resultResponse } = this.structs;
    const requestHeader = addon.actionTakeResultRequest(this.entity.handle, goalInfo);
    if (!requestHeader) return;
    this.core.handleResultRequest(readGoalId(goalInfo), (status, result) => {
      this.sendResponse(requestHeader, () =>
        resultResponse.sendMessage(result, (memory) => {
          memory[0] = GOAL_STATUS_CODES[status];
          addon.actionSendResultResponse(this.entity.handle, requestHeader, memory);
        }),
      );
    });
  }

  private takeCancelRequest(): void {
    const { addon } = this.node;
    const { goalInfo, cancelResponse } = this.structs;
    const requestHeader = addon.actionTakeCancelRequest(this.entity.handle, goalInfo);
    if (!requestHeader) return;
    this.core.handleCancelRequest({ goal_info: readGoalInfo(goalInfo) }, (response) => {
      this.sendResponse(requestHeader, () =>
        cancelResponse.sendMessage(this.cancelResponseType.encode(response), (memory) =>
          addon.actionSendCancelResponse(this.entity.handle, requestHeader, memory),
        ),
      );
    });
  }

  private sendResponse(requestHeader: Handle, trySend: () => void): void {
    this.node.responseSender.sendResponse(this.entity, requestHeader, trySend);
  }

  /** rcl stamps a goal's entry in the status list with the current time of its clock. */
  private addGoalHandle(id: GoalId, stamp: Stamp): void {
    const goalInfo = writeGoalId(this.structs.goalInfo, id);
    const acceptGoal = (): Handle => this.node.addon.actionAcceptNewGoal(this.entity.handle, goalInfo);
    this.goalHandles.set(id, this.node.runWithClockOverride(stamp, acceptGoal));
  }

  private publishStatus(changedIds: readonly GoalId[], status: ServerGoalStatus): void {
    const { addon } = this.node;
    for (const id of changedIds) {
      const goalHandle = this.goalHandles.get(id);
      if (goalHandle) addon.actionUpdateGoalState(goalHandle, GOAL_EVENTS[status]);
    }
    addon.actionPublishStatus(this.entity.handle);
    if (status !== 'executing' && status !== 'canceling') addon.actionNotifyGoalDone(this.entity.handle);
  }

  private releaseExpiredGoals(): void {
    const { addon } = this.node;
    const expiredCount = addon.actionExpireGoals(this.entity.handle, MAX_EXPIRED_GOALS_PER_CALL, this.expiredGoalInfos);
    for (let index = 0; index < expiredCount; index++) {
      const id = readGoalId(this.expiredGoalInfos, index * GOAL_INFO_SIZE);
      this.goalHandles.get(id)?.release();
      this.goalHandles.delete(id);
    }
  }
}
