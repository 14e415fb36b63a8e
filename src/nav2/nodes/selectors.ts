import { defineNode, type NodeType } from '../../core/node-type.ts';
import {
  createInputPort,
  createOptionalInputPort,
  createOutputPort,
  type Input,
  type Output,
} from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { stringType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import { DISCOVERY_TIMEOUT_MS } from '../../ros/client/timeouts.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { Endpoint } from '../../ros/nodes/endpoint.ts';
import { rosNameType } from '../../ros/nodes/ports.ts';
import { isDiscoveringNodes } from '../../ros/transport/timing.ts';

const PLUGIN_KINDS_BY_SELECTOR = {
  ControllerSelector: 'controller',
  PlannerSelector: 'planner',
  SmootherSelector: 'smoother',
  GoalCheckerSelector: 'goal_checker',
  ProgressCheckerSelector: 'progress_checker',
  PathHandlerSelector: 'path_handler',
};

function createSelectorNode(types: TypeCatalog, id: string, pluginKind: string): NodeType {
  const defaultPort = `default_${pluginKind}`;
  const selectedPort = `selected_${pluginKind}`;
  const pluginLabel = pluginKind.replace('_', ' ');
  return defineNode({
    id,
    kind: 'action',
    origin: 'nav2',
    possibleStatuses: [Status.SUCCESS, Status.FAILURE],
    description: `Writes the ${pluginLabel} name from the latest message on a topic, or else the default. Fails if both are empty.`,
    ports: {
      [defaultPort]: createOptionalInputPort(stringType, 'The name to use until one is received on the topic.'),
      topic_name: createInputPort(rosNameType, 'A topic of `std_msgs/msg/String`.', `${pluginKind}_selector`),
      [selectedPort]: createOutputPort('The selected name.', 'string'),
    },
    create(node, ports) {
      const defaultInput = ports[defaultPort] as Input<string | undefined>;
      const selectedOutput = ports[selectedPort] as Output;
      const runContext = node.tree.getService(RosRunContext);
      const { session } = runContext;
      const endpoint = new Endpoint(runContext, ports.topic_name, (topic) => {
        const lease = session.leaseTopicCache(topic, types.getMessageType('std_msgs/msg/String'));
        // The selection applies to later runs too.
        lease.item.isRetained = true;
        return lease;
      });
      const isLatchedMessagePending = (): boolean => {
        const cache = endpoint.peek();
        if (cache?.messageCount !== 0) return false;
        if (endpoint.getAgeMs() >= DISCOVERY_TIMEOUT_MS) return isDiscoveringNodes(session.transport);
        cache.refreshPublishers();
        return isDiscoveringNodes(session.transport) || cache.publishers.some(({ isLatched }) => isLatched);
      };
      runContext.dependencies.push({
        kind: 'data',
        describeMissing: () => undefined,
        shouldWait: isLatchedMessagePending,
      });
      return {
        tick() {
          const name = endpoint.get().getLatestMessage()?.data || defaultInput.get();
          if (name) selectedOutput.set(name);
          return name ? Status.SUCCESS : Status.FAILURE;
        },
        explainFailure: () => ({
          reason: 'no data',
          message: `neither ${endpoint.name} nor ${defaultPort} names a ${pluginLabel}`,
        }),
      };
    },
  });
}

export function createSelectorNodes(types: TypeCatalog): NodeType[] {
  return Object.entries(PLUGIN_KINDS_BY_SELECTOR).map(([id, pluginKind]) => createSelectorNode(types, id, pluginKind));
}
