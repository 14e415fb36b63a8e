import { Bond } from '../ros/transport/bond.ts';
import { Lifecycle, type LifecycleCallbacks } from '../ros/transport/lifecycle.ts';
import type { RosSession } from '../ros/client/session.ts';
import type { Closable, Transport } from '../ros/transport/transport.ts';
import type { ExecutorParameters } from '../runtime/parameters.ts';
import type { RunScheduler } from '../runtime/run-scheduler.ts';
import { getErrorMessage } from '../util/errors.ts';

function createBond(transport: Transport, periodSeconds: number): Bond | undefined {
  try {
    return periodSeconds > 0 ? new Bond(transport, periodSeconds) : undefined;
  } catch (error) {
    transport.log.info(`There is no bond, which only Nav2's lifecycle manager requires: ${getErrorMessage(error)}`);
    return undefined;
  }
}

/** Makes a node a lifecycle node. Only while it is active does `scheduler` accept requests, and does the bond exist. */
export function startManagedNode(
  { transport, clock }: RosSession,
  scheduler: RunScheduler,
  parameters: ExecutorParameters,
  callbacks: LifecycleCallbacks & { onActivated?(): void },
): Closable {
  let bond = createBond(transport, parameters.bondHeartbeatPeriodSeconds);
  void scheduler.deactivate();
  const lifecycle = new Lifecycle(transport, clock, {
    configure: () => callbacks.configure?.(),
    async activate() {
      await callbacks.activate?.();
      scheduler.activate();
      try {
        callbacks.onActivated?.();
      } catch (error) {
        await scheduler.deactivate();
        throw error;
      }
      bond?.start();
    },
    async deactivate() {
      await Promise.all([scheduler.deactivate(), callbacks.deactivate?.()]);
      bond?.stop();
    },
    cleanup: () => callbacks.cleanup?.(),
  });
  if (parameters.shouldAutostartNode)
    void lifecycle.changeState('configure').then((isConfigured) => isConfigured && lifecycle.changeState('activate'));
  return {
    close() {
      bond?.close();
      bond = undefined;
    },
  };
}
