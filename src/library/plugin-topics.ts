import { createInputPort, type Port } from '../core/ports.ts';
import { RosRunContext } from '../ros/client/run-context.ts';
import type { TopicCache } from '../ros/client/topic-cache.ts';
import type { Message } from '../ros/messages/message-type.ts';
import { Endpoint } from '../ros/nodes/endpoint.ts';
import { qosType, rosNameType } from '../ros/nodes/ports.ts';
import { openPublisher } from '../ros/nodes/publish.ts';
import { createInvalidMessageFailure } from '../ros/nodes/server-call.ts';
import { TopicReader } from '../ros/nodes/topic-reader.ts';
import { RELIABLE } from '../ros/transport/qos.ts';
import { RosError, type Execution, type Operation, type OperationOptions } from './plugin-execution.ts';
import { createRosPort, requireExecution } from './plugin-ports.ts';

export interface PublisherOptions {
  readonly qos?: 'reliable' | 'best_effort' | 'latched';
}

export interface TopicOptions extends PublisherOptions {
  /** The age at which a message is stale, as the port `max_age` of TopicCondition. */
  readonly maxAgeSeconds?: number;
  /** If false, the run does not wait for a message before its first tick. For a topic of events. */
  readonly waitsForData?: boolean;
}

export interface WaitOptions<Shape> extends OperationOptions {
  /** On the tree's clock. By default there is no timeout. */
  readonly timeoutSeconds?: number;
  test?(message: Shape): boolean;
}

export interface TopicHandle<Shape> {
  /** Returns the latest message. Throws a RosError if there is none, or if it is stale. */
  get(): Shape;
  /** Like `get`, but returns undefined instead of throwing. */
  peek(): Shape | undefined;
  /** Resolves to the first new message that passes `test`. A message that was latched before this call is not new. */
  waitForMessage(options?: WaitOptions<Shape>): Promise<Shape>;
}

export interface PublisherHandle<Shape> {
  /** Throws a RosError if `message` is invalid for the topic's type. */
  publish(message?: Shape): void;
}

/** Returns a function that tests whether the run has ended. A lease that is acquired after that is never released. */
function observeRunEnd(runContext: RosRunContext): () => boolean {
  let hasEnded = false;
  runContext.addCleanup(() => void (hasEnded = true));
  return () => hasEnded;
}

function startMessageWait<Shape>(
  runContext: RosRunContext,
  execution: Execution,
  endpoint: Endpoint<TopicCache>,
  { test, timeoutSeconds = Infinity }: WaitOptions<Shape>,
): Operation<Shape> {
  const cache = endpoint.get();
  const topic = endpoint.getResolvedName();
  const timer = execution.startTimer('timeoutSeconds', timeoutSeconds, 1000);
  const isMessageNew = cache.createNewMessageCheck();
  let completion: { value: Shape } | { error: unknown } | undefined;
  const removeListener = runContext.addTopicListener(cache, () => {
    if (completion || !isMessageNew()) return;
    try {
      const value = cache.getLatestMessage() as Shape;
      if (test && !test(value)) return;
      completion = { value };
    } catch (error) {
      completion = { error };
    }
    execution.requestTick();
  });
  return {
    poll() {
      if (timer.isExpired) cache.takeMessages();
      if (completion && 'error' in completion) throw completion.error;
      if (completion || !timer.isExpired) return completion;
      if (cache.messageCount === 0) throw new RosError(cache.getNoDataFailure());
      const message = `no ${test ? 'matching' : 'new'} message received on ${topic} within ${timeoutSeconds} s`;
      throw new RosError({ reason: 'timed out', message });
    },
    close() {
      removeListener();
      timer.stop();
    },
  };
}

/** Declares a subscription. The port's value is the topic's name, by default `name`. */
export function createTopicPort<Shape = Message>(
  name: string,
  typeName: string,
  { qos: qosName, maxAgeSeconds, waitsForData = true }: TopicOptions = {},
): Port<TopicHandle<Shape>> {
  const qos = qosType.convert(qosName ?? 'auto');
  return createRosPort(createInputPort(rosNameType, `The name of the ${typeName} topic.`, name), (node, nameInput) => {
    const { tree } = node;
    const runContext = tree.getService(RosRunContext);
    const hasRunEnded = observeRunEnd(runContext);
    const type = runContext.session.transport.types.getMessageType(typeName);
    let lastReadTickNumber = -Infinity;
    // A guard is ticked for each message, so that it also detects a value that lasts less than one tick period.
    const onMessage = (): void => {
      if (node.info.kind === 'condition' && tree.tickCount - lastReadTickNumber <= 1) tree.wake();
    };
    const endpoint = new Endpoint(
      runContext,
      nameInput,
      (topic) => runContext.session.leaseTopicCache(topic, type, qos),
      (cache) => runContext.addTopicListener(cache, onMessage),
    );
    const reader = new TopicReader(runContext, endpoint, {
      getMaxAgeSeconds: () => maxAgeSeconds,
      isDataOptional: () => !waitsForData,
      waitsForData,
    });

    function peekMessage(): Shape | undefined {
      if (hasRunEnded()) return undefined;
      const cache = endpoint.get();
      lastReadTickNumber = tree.tickCount;
      return reader.hasData(cache, maxAgeSeconds) ? (cache.getLatestMessage() as Shape) : undefined;
    }

    function getMessage(): Shape {
      if (hasRunEnded()) throw new RosError({ reason: 'no data', message: 'the run has ended' });
      const message = peekMessage();
      if (!message) throw new RosError(endpoint.get().getNoDataFailure(maxAgeSeconds));
      return message;
    }

    return {
      isDiscoveryPending() {
        const cache = reader.findCacheWithoutData();
        return waitsForData && cache !== undefined && reader.isFirstMessagePending(cache);
      },
      createHandle: (optionalExecution) => ({
        get: getMessage,
        peek: peekMessage,
        waitForMessage(options = {}) {
          const execution = requireExecution(optionalExecution, 'waitForMessage');
          return execution.startOperation(() => startMessageWait(runContext, execution, endpoint, options), options);
        },
      }),
    };
  });
}

/** Declares a publisher. The port's value is the topic's name, by default `name`. */
export function createPublisherPort<Shape = Message>(
  name: string,
  typeName: string,
  options: PublisherOptions = {},
): Port<PublisherHandle<Shape>> {
  const qos = qosType.convert(options.qos ?? 'auto') ?? RELIABLE;
  return createRosPort(createInputPort(rosNameType, `The name of the ${typeName} topic.`, name), (node, nameInput) => {
    const runContext = node.tree.getService(RosRunContext);
    const hasRunEnded = observeRunEnd(runContext);
    const { session } = runContext;
    const type = session.transport.types.getMessageType(typeName);
    const { endpoint, isDiscoveryPending } = openPublisher(runContext, nameInput, (topic) =>
      runContext.leasePublisher(topic, type, qos),
    );
    return {
      isDiscoveryPending,
      createHandle: (execution) => ({
        publish(message) {
          if (execution?.isClosed || hasRunEnded()) return;
          try {
            endpoint.get().publish(type.encode(message ?? {}, session));
          } catch (error) {
            throw new RosError(createInvalidMessageFailure(error));
          }
        },
      }),
    };
  });
}
