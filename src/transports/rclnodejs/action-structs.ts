import type { Stamp } from '../../ros/messages/geometry.ts';
import type { ActionType, TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { GOAL_ID_BYTE_COUNT, GOAL_STATUS_CODES, type GoalInfo } from '../../ros/transport/action-messages.ts';
import type { GoalId, TerminalGoalStatus } from '../../ros/transport/transport.ts';
import type { Addon } from './addon.ts';
import { CStruct } from './c-struct.ts';

/** `builtin_interfaces/msg/Time`: an int32 `sec` and a uint32 `nanosec`. */
const STAMP_SIZE = 8;
const NANOSEC_OFFSET = 4;
/** In a goal response, the stamp follows the `accepted` flag and its padding. */
const RESPONSE_STAMP_OFFSET = 4;
/** `action_msgs/msg/GoalInfo`: a goal ID and a stamp. A cancel request has the same layout. */
export const GOAL_INFO_SIZE = GOAL_ID_BYTE_COUNT + STAMP_SIZE;

export function readResultStatus(resultResponse: Buffer): TerminalGoalStatus | 'unknown' {
  const code = resultResponse.readInt8(0);
  if (code === GOAL_STATUS_CODES.succeeded) return 'succeeded';
  if (code === GOAL_STATUS_CODES.canceled) return 'canceled';
  return code === GOAL_STATUS_CODES.aborted ? 'aborted' : 'unknown';
}

export function readGoalId(memory: Buffer, offset = 0): GoalId {
  return memory.toString('hex', offset, offset + GOAL_ID_BYTE_COUNT);
}

export function writeGoalId(memory: Buffer, id: GoalId): Buffer {
  memory.write(id, 0, GOAL_ID_BYTE_COUNT, 'hex');
  return memory;
}

export function readGoalInfo(memory: Buffer): GoalInfo {
  return {
    goal_id: { uuid: Uint8Array.from(memory.subarray(0, GOAL_ID_BYTE_COUNT)) },
    stamp: {
      sec: memory.readInt32LE(GOAL_ID_BYTE_COUNT),
      nanosec: memory.readUInt32LE(GOAL_ID_BYTE_COUNT + NANOSEC_OFFSET),
    },
  };
}

export function writeGoalResponse(memory: Buffer, isAccepted: boolean, stamp: Stamp): Buffer {
  memory[0] = Number(isAccepted);
  memory.writeInt32LE(stamp.sec, RESPONSE_STAMP_OFFSET);
  memory.writeUInt32LE(stamp.nanosec, RESPONSE_STAMP_OFFSET + NANOSEC_OFFSET);
  return memory;
}

/** The reusable C structs for the messages between an action client and an action server. */
export class ActionStructs {
  /** The goal ID, followed by the goal. */
  readonly goalRequest: CStruct;
  /** The `accepted` flag, followed by the stamp. */
  readonly goalResponse = Buffer.alloc(RESPONSE_STAMP_OFFSET + STAMP_SIZE);
  /** Also used as the cancel request, and as the result request, which contains only a goal ID. */
  readonly goalInfo = Buffer.alloc(GOAL_INFO_SIZE);
  /** The status code, followed by the result. */
  readonly resultResponse: CStruct;
  /** The goal ID, followed by the feedback. */
  readonly feedback: CStruct;
  readonly cancelResponse: CStruct;

  constructor(addon: Addon, type: ActionType, types: TypeCatalog) {
    this.goalRequest = new CStruct(addon, type.goal, GOAL_ID_BYTE_COUNT);
    this.resultResponse = new CStruct(addon, type.result, 1);
    this.feedback = new CStruct(addon, type.feedback, GOAL_ID_BYTE_COUNT);
    this.cancelResponse = new CStruct(addon, types.getServiceType('action_msgs/srv/CancelGoal').response);
  }
}
