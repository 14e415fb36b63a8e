import { EntryView, type BlackboardEntry } from '../../core/blackboard.ts';
import { defineNode } from '../../core/node-type.ts';
import { getLiteralText, resolvePortSource } from '../../core/port-context.ts';
import { createInputPort, MissingPortError, type Port } from '../../core/ports.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { anyType, stringType } from '../../core/value-types.ts';
import { parseNumberOrBoolean } from '../../script/conversions.ts';
import { getErrorMessage } from '../../util/errors.ts';

/** A port whose value is a key. As in BehaviorTree.CPP, `{other}` reads that key from the entry `other`. */
function createKeyPort(description: string): Port<() => BlackboardEntry> {
  const stringPort = createInputPort(stringType, description);
  return {
    ...stringPort,
    prepare(context, name) {
      const bind = stringPort.prepare(context, name);
      const literalKey = getLiteralText(context, name)?.trim();
      if (!resolvePortSource(context, name)) throw new MissingPortError();
      if (literalKey) context.recordWrite(literalKey);
      return (blackboard) => {
        if (literalKey) {
          const entry = blackboard.getEntry(literalKey);
          return () => entry;
        }
        const keyInput = bind(blackboard);
        return () => {
          const key = keyInput.peek();
          if (key !== undefined) return blackboard.getEntry(key);
          throw new Error(
            `${name}="{${keyInput.entry?.key}}" reads a key's name from the blackboard, and found none. To use that key itself, omit the braces.`,
          );
        };
      };
    },
  };
}

/** For a path or a substitution, the description names the part that is missing. */
function describeUnsetEntry(entry: BlackboardEntry): string {
  try {
    if (entry instanceof EntryView) entry.read();
  } catch (error) {
    return getErrorMessage(error);
  }
  return `{${entry.key}} has no value`;
}

function holdsNumber({ info }: TreeNode, { key, value, blackboard }: BlackboardEntry): boolean {
  // Only the verifier writes a symbol, which represents an unknown value.
  if (typeof value === 'symbol')
    return !blackboard.root.host?.abstraction?.decideTest(info.name, `{${key}} holds no number`);
  return typeof value === 'number' || typeof value === 'bigint';
}

export const SetBlackboard = defineNode({
  id: 'SetBlackboard',
  kind: 'action',
  origin: 'btcpp',
  possibleStatuses: ['SUCCESS', 'FAILURE'],
  failsOnlyOnInvalidInput: true,
  description: 'Writes a blackboard entry. A literal is written as text, unless the entry holds a number already.',
  ports: { value: createInputPort(anyType, 'The value.'), output_key: createKeyPort('The key to write.') },
  create: (node, { value: valueInput, output_key: getOutputEntry }) => ({
    tick() {
      const value = valueInput.peek();
      if (value === undefined)
        return node.fail({ reason: 'no data', message: describeUnsetEntry(valueInput.entry as BlackboardEntry) });
      const entry = getOutputEntry();
      const needsConversion = typeof value === 'string' && holdsNumber(node, entry);
      entry.write(needsConversion ? (parseNumberOrBoolean(value) ?? value) : value);
      return 'SUCCESS';
    },
  }),
});

export const UnsetBlackboard = defineNode({
  id: 'UnsetBlackboard',
  kind: 'action',
  origin: 'btcpp',
  isNewInFormat4: true,
  possibleStatuses: ['SUCCESS'],
  description: 'Removes a blackboard entry.',
  ports: { key: createKeyPort('The key to remove.') },
  create: (_node, { key: getEntry }) => ({
    tick() {
      const entry = getEntry();
      if (entry.value !== undefined) entry.write(undefined);
      return 'SUCCESS';
    },
  }),
});
