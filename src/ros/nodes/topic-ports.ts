import type { BoundPorts } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort } from '../../core/ports.ts';
import { createEnumType, secondsType } from '../../core/value-types.ts';
import type { RosRunContext } from '../client/run-context.ts';
import { DEFAULT_MAX_AGE_SECONDS, type TopicCache } from '../client/topic-cache.ts';
import type { Message } from '../messages/message-type.ts';
import type { TypeCatalog } from '../messages/type-catalog.ts';
import { Endpoint } from './endpoint.ts';
import { createTestPort, type MessageTest, type TestResult } from './message-test.ts';
import { createMessageOutputPort, qosType, topicNamePort, TypePort } from './ports.ts';

/** @param noDataDefault describes the behaviour if `if_no_data` is omitted */
export function createTopicPorts(types: TypeCatalog, isUnknownTypeError: boolean, noDataDefault: string) {
  const typePort = new TypePort(
    'Such as `sensor_msgs/msg/BatteryState`.',
    (name) => types.getMessageType(name),
    isUnknownTypeError,
  );
  return {
    topic_name: topicNamePort,
    type: typePort,
    test: createTestPort(
      'msg',
      'A script that tests `msg`, such as `msg.percentage > 0.2`. If omitted, any message passes.',
      typePort.resolveType,
    ),
    max_age: createOptionalInputPort(
      secondsType,
      `The age in seconds at which a message is stale; \`inf\` for never. If omitted, ${DEFAULT_MAX_AGE_SECONDS}, and a latched message is valid while its publisher exists.`,
    ),
    if_no_data: createOptionalInputPort(
      createEnumType('FAILURE', 'SUCCESS'),
      `The result when there is no data. If omitted, ${noDataDefault}.`,
    ),
    qos: createInputPort(
      qosType,
      "`auto` matches the publishers' QoS. Otherwise `reliable`, `best_effort` (or `sensor_data`), or `latched` (or `transient_local`).",
      'auto',
    ),
    message: createMessageOutputPort('The message that was tested.', typePort.resolveType),
  };
}

export type TopicPorts = BoundPorts<ReturnType<typeof createTopicPorts>>;

export function createTopicEndpoint(
  runContext: RosRunContext,
  ports: TopicPorts,
  onMessage: (cache: TopicCache) => void,
): Endpoint<TopicCache> {
  return new Endpoint(
    runContext,
    ports.topic_name,
    (topic) => runContext.session.leaseTopicCache(topic, ports.type, ports.qos.get()),
    (cache) =>
      runContext.addTopicListener(cache, () => {
        // A message with a frozen stamp can be stale when it is received.
        if (!cache.age.isStampFrozen || cache.hasData(ports.max_age.peek())) onMessage(cache);
      }),
  );
}

/** Evaluates `test` outside a tick. The caller requests a tick for an error, which is thrown again there. */
export function tryEvaluate(test: MessageTest, message: Message): TestResult | Error {
  try {
    return test.evaluate(message);
  } catch (error) {
    return error as Error;
  }
}
