import type { BoundPorts } from '../../core/node-type.ts';
import { resolvePortSource, type PortContext } from '../../core/port-context.ts';
import { createInputPort, createOptionalInputPort } from '../../core/ports.ts';
import { Timer } from '../../core/timer.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { createNumberType, millisecondsType } from '../../core/value-types.ts';

const factorType = createNumberType('double', 'a factor of 1 or more', (value) => value >= 1 && value < Infinity);

export const backoffPorts = {
  delay_msec: createInputPort(millisecondsType, 'The delay in milliseconds before the second attempt.', '0'),
  backoff_factor: createInputPort(factorType, 'The ratio of each delay to the previous one.', '1'),
  max_delay_msec: createOptionalInputPort(millisecondsType, 'The maximum delay in milliseconds.'),
};

export function checkBackoffPorts(context: PortContext): void {
  if (resolvePortSource(context, 'delay_msec')) return;
  for (const port of ['backoff_factor', 'max_delay_msec']) {
    if (resolvePortSource(context, port))
      context.reportError(`${context.id}, port "${port}": it has no effect without "delay_msec".`, port);
  }
}

/** The exponentially growing delay between the attempts of a retry. */
export class Backoff {
  private readonly timer: Timer;
  private readonly ports: BoundPorts<typeof backoffPorts>;

  private constructor(node: TreeNode, ports: BoundPorts<typeof backoffPorts>) {
    this.timer = node.addStatePart(new Timer(node.tree));
    this.ports = ports;
  }

  /** Returns undefined if `delay_msec` is always 0. */
  static create(node: TreeNode, ports: BoundPorts<typeof backoffPorts>): Backoff | undefined {
    return ports.delay_msec.entry || ports.delay_msec.get() > 0 ? new Backoff(node, ports) : undefined;
  }

  /** Starts the delay that follows `failureCount` failed attempts. */
  start(failureCount: number): void {
    const delayMs = this.getDelayMs(failureCount);
    if (delayMs > 0) this.timer.start(delayMs);
  }

  /** Whether a delay after more than `failureCount` failures may differ from the delay after `failureCount`. */
  canGrow(failureCount: number): boolean {
    const { delay_msec, backoff_factor, max_delay_msec } = this.ports;
    if (!backoff_factor.entry && backoff_factor.get() === 1) return false;
    if (delay_msec.entry || backoff_factor.entry || max_delay_msec.entry) return true;
    return this.getDelayMs(failureCount + 1) > this.getDelayMs(failureCount);
  }

  get isWaiting(): boolean {
    return this.timer.isPending;
  }

  stop(): void {
    this.timer.stop();
  }

  private getDelayMs(failureCount: number): number {
    const { delay_msec, backoff_factor, max_delay_msec } = this.ports;
    const delayMs = delay_msec.get() * backoff_factor.get() ** (failureCount - 1);
    return Math.min(delayMs, max_delay_msec.get() ?? Infinity);
  }
}
