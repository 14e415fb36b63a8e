import { RELIABLE } from '../../ros/transport/qos.ts';
import type { Qos, QosPolicies } from '../../ros/transport/transport.ts';
import type { ActionQos, EndpointInfo, QosProfile } from './addon.ts';

// The values of rmw's policy enumerations.
const HISTORY_KEEP_LAST = 1;
const RELIABILITY_RELIABLE = 1;
const RELIABILITY_BEST_EFFORT = 2;
const DURABILITY_TRANSIENT_LOCAL = 1;
const DURABILITY_VOLATILE = 2;
const LIVELINESS_SYSTEM_DEFAULT = 0;

export function toQosProfile(qos: Qos): QosProfile {
  return {
    history: HISTORY_KEEP_LAST,
    depth: qos.depth,
    reliability: qos.isReliable ? RELIABILITY_RELIABLE : RELIABILITY_BEST_EFFORT,
    durability: qos.isLatched ? DURABILITY_TRANSIENT_LOCAL : DURABILITY_VOLATILE,
    liveliness: LIVELINESS_SYSTEM_DEFAULT,
    avoidRosNameSpaceConventions: false,
  };
}

export function fromQosProfile({ reliability, durability }: EndpointInfo['qos_profile']): QosPolicies {
  return { isReliable: reliability === RELIABILITY_RELIABLE, isLatched: durability === DURABILITY_TRANSIENT_LOCAL };
}

/**
 * For requests and responses. The ROS default depth of 10 drops some when many arrive at once. 400 is the
 * default `max_samples_per_instance` of Fast DDS, which reduces a greater depth with a warning, or rejects it.
 */
export const SERVICE_PROFILE = toQosProfile({ ...RELIABLE, depth: 400 });

export const FEEDBACK_PROFILE = toQosProfile(RELIABLE);

export function createActionQos(statusQos: Qos): ActionQos {
  return [SERVICE_PROFILE, SERVICE_PROFILE, SERVICE_PROFILE, FEEDBACK_PROFILE, toQosProfile(statusQos)];
}
