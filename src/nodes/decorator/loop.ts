import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOutputPort } from '../../core/ports.ts';
import {
  anyType,
  booleanType,
  exactIntegerType,
  numberType,
  statusType,
  stringType,
  type ValueType,
} from '../../core/value-types.ts';
import { formatValue } from '../../util/values.ts';
import { parseTypedYaml, parseUntypedYaml } from '../../util/yaml.ts';
import { createQueueType, replaceQueue, type QueueState } from './loop-queue.ts';

const MAX_ITEM_DESCRIPTION_LENGTH = 200;

interface LoopState<Item> extends QueueState<Item> {
  /** The item that the child is processing, and its 1-based position when it started. The queue may change later. */
  current: { readonly item: Item; readonly position: number } | undefined;
}

function defineLoop<Item>(
  id: string,
  itemType: ValueType<Item>,
  itemDescription: string,
  parseYaml = parseUntypedYaml,
): NodeType {
  const queueType = createQueueType(itemType, parseYaml);
  return defineNode({
    id,
    listPortType: queueType,
    kind: 'decorator',
    origin: 'btcpp',
    isStateTransient: true,
    isNewInFormat4: true,
    description: `Runs its child once for each of a list of ${itemDescription}, and fails if the child fails.`,
    ports: {
      queue: createInputPort(
        queueType,
        'A list, a YAML list, or text with semicolons between the items. It may change while the loop runs.',
      ),
      if_empty: createInputPort(statusType, 'The status when no item is left.', 'SUCCESS'),
      value: createOutputPort('The current item.', itemType.name),
    },
    createState: (): LoopState<Item> => ({ queue: [], items: [], startedCount: 0, current: undefined }),
    create(node, { queue, if_empty, value }, state) {
      const child = node.child();
      // A cache, because a guard in the loop may fail on every tick.
      let describedItem: LoopState<Item>['current'];
      let description = '';
      return {
        tick() {
          if (!node.running) {
            state.queue = state.items = queue.get();
            state.startedCount = 0;
          }
          const currentQueue = queue.peek();
          if (currentQueue && currentQueue !== state.queue) replaceQueue(state, currentQueue);
          if (!child.running) {
            if (state.startedCount === state.items.length) return if_empty.get();
            const item = state.items[state.startedCount++] as Item;
            state.current = { item, position: state.startedCount };
            value.set(item);
            node.invalidateDescendantFailures();
          }
          const status = child.tick();
          if (status === 'FAILURE') return status;
          if (status !== 'RUNNING') node.tree.wake();
          return 'RUNNING';
        },
        describeItem() {
          const { current } = state;
          if (current !== describedItem) {
            description = `${node.info.name} item ${current?.position}: ${formatValue(current?.item, MAX_ITEM_DESCRIPTION_LENGTH)}`;
            describedItem = current;
          }
          return description;
        },
      };
    },
  });
}

const trimmedAnyType: ValueType<unknown> = {
  ...anyType,
  convert: (value) => (typeof value === 'string' ? value.trim() : value),
};

export const loopNodes: readonly NodeType[] = [
  defineLoop('LoopInt', exactIntegerType, 'integers'),
  defineLoop('LoopDouble', numberType, 'numbers'),
  defineLoop('LoopBool', booleanType, 'booleans'),
  defineLoop('LoopString', stringType, 'strings'),
  { ...defineLoop('Loop', trimmedAnyType, 'values of any type, such as poses', parseTypedYaml), origin: 'extension' },
];
