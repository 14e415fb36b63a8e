import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import type { Status } from '../../core/status.ts';
import { Timer } from '../../core/timer.ts';
import { millisecondsType } from '../../core/value-types.ts';
import { createScriptPort } from '../../script/script.ts';

function defineConstantLeaf(id: string, status: Status, description: string): NodeType {
  const behaviour = { tick: () => status };
  return defineNode({
    id,
    kind: 'action',
    origin: 'btcpp',
    possibleStatuses: [status],
    description,
    create: () => behaviour,
  });
}

const ScriptAction = defineNode({
  id: 'Script',
  kind: 'action',
  origin: 'btcpp',
  isNewInFormat4: true,
  possibleStatuses: ['SUCCESS'],
  description: 'Runs a script and succeeds.',
  ports: { code: createScriptPort('The script.', 'true') },
  create: (_node, { code }) => ({
    tick() {
      code.run();
      return 'SUCCESS';
    },
  }),
});

const ScriptCondition = defineNode({
  id: 'ScriptCondition',
  kind: 'condition',
  origin: 'btcpp',
  isNewInFormat4: true,
  description: 'Succeeds if a script is true.',
  ports: { code: createScriptPort('The script. Its last statement gives the result.', 'false') },
  create: (_node, { code }) => ({
    tick: () => (code.isTrue() ? 'SUCCESS' : 'FAILURE'),
    explainFailure: () => ({ reason: 'false', message: code.describe() }),
  }),
});

const Sleep = defineNode({
  id: 'Sleep',
  kind: 'action',
  origin: 'btcpp',
  isNewInFormat4: true,
  possibleStatuses: ['RUNNING', 'SUCCESS'],
  isStateTransient: true,
  description: 'Waits, then succeeds.',
  ports: { msec: createInputPort(millisecondsType, 'The duration in milliseconds.') },
  create(node, { msec }) {
    const timer = node.addStatePart(new Timer(node.tree));
    return {
      tick() {
        if (node.running) return timer.isExpired ? 'SUCCESS' : 'RUNNING';
        if (msec.get() === 0) return 'SUCCESS';
        timer.start(msec.get());
        return 'RUNNING';
      },
      reset: () => timer.stop(),
    };
  },
});

export const basicLeaves = [
  defineConstantLeaf('AlwaysSuccess', 'SUCCESS', 'Succeeds.'),
  defineConstantLeaf('AlwaysFailure', 'FAILURE', 'Fails.'),
  ScriptAction,
  ScriptCondition,
  Sleep,
];
