import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import type { Lease } from '../client/endpoint-pool.ts';
import { RosRunContext, type LeafPublisher } from '../client/run-context.ts';
import { PUBLISHER_MATCH_DELAY_MS, SUBSCRIBER_DISCOVERY_TIMEOUT_MS } from '../client/timeouts.ts';
import type { TypeCatalog } from '../messages/type-catalog.ts';
import { RELIABLE } from '../transport/qos.ts';
import { isDiscoveringNodes } from '../transport/timing.ts';
import { Endpoint, type NameInput } from './endpoint.ts';
import { createMessageInputPort, qosType, topicNamePort, TypePort } from './ports.ts';
import { createInvalidMessageFailure } from './server-call.ts';

/** Creates a leaf's publisher endpoint. The run waits for subscriber discovery before its first tick. */
export function openPublisher(
  runContext: RosRunContext,
  nameInput: NameInput,
  acquireLease: (topic: string) => Lease<LeafPublisher>,
) {
  const endpoint = new Endpoint(runContext, nameInput, acquireLease);
  // One matched subscriber does not end the discovery of nodes, since another subscriber may be undiscovered.
  const isDiscoveryPending = (): boolean => {
    const publisher = endpoint.peek();
    if (!publisher) return false;
    const ageMs = endpoint.getAgeMs();
    if (ageMs < PUBLISHER_MATCH_DELAY_MS || isDiscoveringNodes(runContext.session.transport)) return true;
    return ageMs < SUBSCRIBER_DISCOVERY_TIMEOUT_MS && publisher.countSubscribers() === 0;
  };
  runContext.dependencies.push({ kind: 'data', describeMissing: () => undefined, shouldWait: isDiscoveryPending });
  return { endpoint, isDiscoveryPending };
}

export function createRosPublishNode(types: TypeCatalog, isUnknownTypeError: boolean): NodeType {
  const typePort = new TypePort(
    'Such as `std_msgs/msg/String`.',
    (name) => types.getMessageType(name),
    isUnknownTypeError,
  );
  return defineNode({
    id: 'RosPublish',
    kind: 'action',
    origin: 'extension',
    possibleStatuses: [Status.SUCCESS, Status.FAILURE],
    failsOnlyOnInvalidInput: true,
    description: 'Publishes a message and succeeds.',
    ports: {
      topic_name: topicNamePort,
      type: typePort,
      message: createMessageInputPort('The message. Omitted fields have their default values.', typePort.resolveType),
      qos: createInputPort(
        qosType,
        '`reliable`, `best_effort` (or `sensor_data`), or `latched` (or `transient_local`).',
        'reliable',
      ),
    },
    create(node, ports) {
      const runContext = node.tree.getService(RosRunContext);
      const { endpoint, isDiscoveryPending } = openPublisher(runContext, ports.topic_name, (topic) =>
        runContext.leasePublisher(topic, ports.type, ports.qos.get() ?? RELIABLE),
      );
      return {
        tick() {
          try {
            const publisher = endpoint.get();
            const message = ports.message(runContext.session);
            // Discovery can be pending only if the topic's name was written after the run started.
            if (isDiscoveryPending()) return Status.RUNNING;
            publisher.publish(message);
            return Status.SUCCESS;
          } catch (error) {
            return node.fail(createInvalidMessageFailure(error));
          }
        },
      };
    },
  });
}
