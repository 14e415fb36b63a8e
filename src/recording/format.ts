/** Incremented when the container or the meaning of a field changes. Adding a field or a channel does not change it. */
export const FORMAT_VERSION = 2;
export const SUPPORTED_FORMAT_VERSIONS = [1, FORMAT_VERSION];
/** The name of the MCAP metadata record that contains `format_version`. */
export const METADATA_NAME = 'bt_executor';
/** The name of the MCAP attachments that contain keyframes. Change its number with any type that they serialize. */
export const KEYFRAME_NAME = 'bt_executor/keyframe-1';
/** The size of the last field of an MCAP footer. */
export const FOOTER_CRC_BYTES = 4;

/** Bounds the memory that a corrupt length field can cause to be allocated. */
export const MAX_RECORD_BYTES = 256 * 1024 * 1024;

export const CHANNELS = {
  outline: { topic: '/bt_executor/outline', type: 'bt_executor/msg/TreeOutline' },
  transitions: { topic: '/bt_executor/transitions', type: 'bt_executor/msg/Transitions' },
  blackboard: { topic: '/bt_executor/blackboard', type: 'bt_executor/msg/BlackboardChange' },
  end: { topic: '/bt_executor/end', type: 'bt_executor/msg/RunEnd' },
  pause: { topic: '/bt_executor/pause', type: 'bt_executor/msg/RunPause' },
  intervention: { topic: '/bt_executor/interventions', type: 'bt_executor/msg/Intervention' },
} as const;

export type ChannelName = keyof typeof CHANNELS;

export const CHANNEL_NAMES = Object.keys(CHANNELS) as readonly ChannelName[];

/** A message on one of `CHANNELS`, before serialization or after deserialization. */
export interface RecordedMessage {
  readonly channel: ChannelName;
  readonly message: unknown;
  readonly logTimeMs: number;
}

export function toLogTimeMs(logTimeNs: bigint): number {
  return Number(logTimeNs / 1000n) / 1000;
}
