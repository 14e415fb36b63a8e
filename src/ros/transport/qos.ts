import type { Qos, QosPolicies } from './transport.ts';

export const RELIABLE: Qos = { isReliable: true, isLatched: false, depth: 10 };
export const BEST_EFFORT: Qos = { isReliable: false, isLatched: false, depth: 10 };
export const LATCHED: Qos = { isReliable: true, isLatched: true, depth: 1 };

export function describeQos(qos: QosPolicies): string {
  return `${qos.isReliable ? 'reliable' : 'best-effort'}${qos.isLatched ? ' and latched' : ''}`;
}

/** Whether DDS matches a publisher that has `offeredQos` with a subscription that has `requestedQos`. */
export function isQosCompatible(offeredQos: QosPolicies, requestedQos: QosPolicies): boolean {
  return (offeredQos.isReliable || !requestedQos.isReliable) && (offeredQos.isLatched || !requestedQos.isLatched);
}
