import type { TreeLibrary } from '../library/tree-library.ts';
import type { Closable, Transport } from '../ros/transport/transport.ts';
import type { RunScheduler } from '../runtime/run-scheduler.ts';
import { TaskQueue } from '../runtime/task-queue.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Steps } from '../util/steps.ts';
import { findBtcppListProtocol } from './btcpp-ros2.ts';
import { createNativeListProtocol, type TreeListProtocol } from './protocols.ts';

/**
 * Serves the trees in `library` on `~/list_trees`, and on BehaviorTree.ROS2's service if it is installed, without
 * stalling the runs of `scheduler`.
 */
export function createListTreesService(transport: Transport, library: TreeLibrary, scheduler: RunScheduler): Closable {
  const queue = new TaskQueue(transport.clock, () => scheduler.hasRuns);
  function* sendTreeList(protocol: TreeListProtocol, respond: (response: Uint8Array) => void): Steps {
    try {
      const trees = yield* library.listInSteps();
      yield;
      respond(protocol.type.response.encode(protocol.createResponse(trees)));
    } catch (error) {
      transport.log.warn(`A request to ${protocol.serviceName} failed: ${getErrorMessage(error)}`);
    }
  }
  const services = [createNativeListProtocol(transport.types), findBtcppListProtocol(transport)]
    .filter((protocol) => protocol !== undefined)
    .map((protocol) =>
      transport.createService(protocol.serviceName, protocol.type, (_, respond) =>
        queue.enqueue(sendTreeList(protocol, respond)),
      ),
    );
  return {
    close() {
      queue.close(new Error('The executor is shutting down.'));
      for (const service of services) service.close();
    },
  };
}
