import type { Behaviour } from '../../core/behaviour.ts';
import { FatalFailure, type Failure } from '../../core/failure.ts';
import { defineNode, type NodeType } from '../../core/node-type.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { RosRunContext } from '../client/run-context.ts';
import type { Message } from '../messages/message-type.ts';
import type { TypeCatalog } from '../messages/type-catalog.ts';
import type { TestResult } from './message-test.ts';
import { createTopicEndpoint, createTopicPorts, tryEvaluate, type TopicPorts } from './topic-ports.ts';
import { TopicReader } from './topic-reader.ts';
import { createTopicWait } from './topic-wait.ts';

const NO_DATA_HINT = 'Start its publisher, raise max_age, or set if_no_data to FAILURE or SUCCESS.';

/** Two consecutive changes of a test's result include one to a result other than true. */
const MAX_UNTICKED_CHANGE_COUNT = 2;

/** Returns `passStatus` while the latest message passes the test, and FAILURE otherwise. */
function createTopicCheck(node: TreeNode, ports: TopicPorts, passStatus: Status): Behaviour {
  const { test, max_age, if_no_data, message } = ports;
  const { tree } = node;
  const runContext = tree.getService(RosRunContext);
  // These values are derived from the topic's messages, so a restore discards them.
  let lastTickNumber = -Infinity;
  let lastResult: TestResult | Error | undefined;
  let lastWrittenMessage: Message | undefined;
  let noDataFailure: Failure | undefined;
  /** The messages that changed the result and that no tick has tested. A tick can receive many messages at once. */
  const untickedChanges: Message[] = [];
  node.addStatePart({
    save: () => null,
    restore() {
      lastResult = lastWrittenMessage = noDataFailure = undefined;
      untickedChanges.length = 0;
    },
  });

  const isTickedContinuously = (): boolean => tree.tickCount - lastTickNumber <= 1;

  // Every message is tested, but a tick is requested only if the result changes.
  const endpoint = createTopicEndpoint(runContext, ports, (cache) => {
    if (!isTickedContinuously()) return;
    const latestMessage = cache.getLatestMessage() as Message;
    const result = tryEvaluate(test, latestMessage);
    if (result === lastResult) return;
    lastResult = result;
    if (untickedChanges.length < MAX_UNTICKED_CHANGE_COUNT) untickedChanges.push(latestMessage);
    tree.wake();
  });

  const reader = new TopicReader(runContext, endpoint, {
    getMaxAgeSeconds: () => max_age.peek(),
    isDataOptional: () => if_no_data.get() !== undefined,
  });

  function handleNoData(failure: Failure): Status {
    const noDataResult = if_no_data.get();
    if (!noDataResult) throw new FatalFailure({ ...failure, message: `${failure.message} ${NO_DATA_HINT}` });
    return noDataResult === 'SUCCESS' ? passStatus : node.fail(failure);
  }

  return {
    tick() {
      const previousTopic = endpoint.name;
      const cache = endpoint.get();
      const isFresh = reader.hasData(cache, max_age.get());
      if (!isFresh || !isTickedContinuously() || endpoint.name !== previousTopic) untickedChanges.length = 0;
      lastTickNumber = tree.tickCount;
      if (!isFresh) {
        lastResult = undefined;
        if (reader.isFirstMessagePending(cache)) return Status.RUNNING;
        return handleNoData((noDataFailure ??= cache.getNoDataFailure(max_age.get())));
      }
      noDataFailure = undefined;
      const latestMessage = cache.getLatestMessage() as Message;
      const testedMessage = untickedChanges.shift() ?? latestMessage;
      if (testedMessage !== lastWrittenMessage) message.set((lastWrittenMessage = testedMessage));
      const result = test.evaluate(testedMessage);
      if (testedMessage === latestMessage) lastResult = result;
      else tree.wake();
      if (typeof result !== 'string') return result ? passStatus : Status.FAILURE;
      return handleNoData({ reason: 'no data', message: `on ${endpoint.getResolvedName()}, ${result}.` });
    },
    explainFailure: () => ({ reason: 'false', message: test.describeEvaluation() }),
  };
}

export function createTopicNodes(types: TypeCatalog, isUnknownTypeError: boolean): NodeType[] {
  const checkPorts = createTopicPorts(types, isUnknownTypeError, 'the run stops');
  return [
    defineNode({
      id: 'TopicCondition',
      kind: 'condition',
      origin: 'extension',
      description: 'Succeeds if the latest message on a topic passes the test.',
      ports: checkPorts,
      create: (node, ports) => createTopicCheck(node, ports, Status.SUCCESS),
    }),
    defineNode({
      id: 'TopicMonitor',
      kind: 'action',
      origin: 'extension',
      possibleStatuses: [Status.RUNNING, Status.FAILURE],
      description: 'Returns RUNNING while the latest message on a topic passes the test, and then fails.',
      ports: checkPorts,
      create: (node, ports) => createTopicCheck(node, ports, Status.RUNNING),
    }),
    defineNode({
      id: 'WaitForTopic',
      kind: 'action',
      origin: 'extension',
      requiresData: false,
      restartsOnRestore: true,
      description:
        'Returns RUNNING until a new message passes the test. With `qos="latched"`, a message that was latched before its start also counts, once in a run.',
      ports: createTopicPorts(types, isUnknownTypeError, 'the node remains RUNNING'),
      create: createTopicWait,
    }),
  ];
}
