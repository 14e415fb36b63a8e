import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort } from '../../core/ports.ts';
import {
  booleanType,
  exactIntegerType,
  numberType,
  statusType,
  stringType,
  type ValueType,
} from '../../core/value-types.ts';
import { areEqual } from '../../script/operators.ts';
import { formatValue } from '../../util/values.ts';

function defineBlackboardCheck<Value>(id: string, type: ValueType<Value>): NodeType {
  return defineNode({
    id,
    kind: 'decorator',
    origin: 'btcpp',
    isStateTransient: true,
    description: 'Runs its child while two values are equal, and halts it when they are not.',
    ports: {
      value_A: createOptionalInputPort(type, 'The first value.'),
      value_B: createOptionalInputPort(type, 'The second value.'),
      return_on_mismatch: createInputPort(statusType, 'The status if the values differ, or one is unset.', 'FAILURE'),
    },
    createState: () => ({ isMatch: false }),
    create(node, { value_A, value_B, return_on_mismatch }, state) {
      const child = node.child();
      return {
        tick() {
          const left = value_A.get();
          const right = value_B.get();
          state.isMatch = left !== undefined && right !== undefined && areEqual(left, right);
          if (state.isMatch) return child.tick();
          child.halt();
          return return_on_mismatch.get();
        },
        explainFailure: () =>
          state.isMatch
            ? undefined
            : { reason: 'false', message: `${formatValue(value_A.get())} is not ${formatValue(value_B.get())}` },
      };
    },
  });
}

export const blackboardCheckNodes = [
  defineBlackboardCheck('BlackboardCheckInt', exactIntegerType),
  defineBlackboardCheck('BlackboardCheckDouble', numberType),
  defineBlackboardCheck('BlackboardCheckString', stringType),
  defineBlackboardCheck('BlackboardCheckBool', booleanType),
];
