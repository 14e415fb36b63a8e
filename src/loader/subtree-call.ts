import type { BlackboardScope } from '../core/blackboard.ts';
import { hasSubstitution } from '../core/key-syntax.ts';
import type { BehaviourFactory } from '../core/node-type.ts';
import { parseReference } from '../core/port-context.ts';
import { booleanType } from '../core/value-types.ts';
import { getErrorMessage } from '../util/errors.ts';
import { parseNumeral } from '../util/numeral.ts';
import type { TreeDefinition } from './definition.ts';
import { isPortName } from './port-names.ts';
import type { XmlPortContext } from './xml-port-context.ts';

/** A subtree call returns the status of the called tree's root. */
export const createCallBehaviour: BehaviourFactory = (node) => {
  const root = node.child();
  return { isPure: true, tick: () => root.tick() };
};

/** Returns a number if `text` is how that number is formatted, and otherwise `text`, so `007` keeps its spelling. */
export function parseSubtreeLiteral(text: string): unknown {
  return parseNumeral(text)?.value ?? text;
}

function parseAutoremap(context: XmlPortContext): boolean {
  try {
    return booleanType.convert(context.getText('_autoremap') || false);
  } catch (error) {
    context.reportError(`SubTree, _autoremap: ${getErrorMessage(error)}`, '_autoremap');
    return false;
  }
}

/** Creates the port remapping of a subtree call. `defaults` applies to omitted ports. */
export function createCallScope(
  context: XmlPortContext,
  defaults: TreeDefinition['ports'],
  parseLiteral: (text: string) => unknown,
): BlackboardScope {
  const isAutoremapped = parseAutoremap(context);
  const { attributes } = context;
  return {
    isAutoremapped,
    resolvePort(name) {
      const text = attributes.get(name) ?? defaults.get(name);
      if (text === undefined || !isPortName(name)) return undefined;
      const key = parseReference(text) ?? (hasSubstitution(text) ? text : undefined);
      const value = parseLiteral(text);
      if (isAutoremapped && !attributes.has(name))
        return key === undefined && text !== '' ? { key: name, defaultValue: value } : undefined;
      return key === undefined ? { value } : { key: key === '=' ? name : key };
    },
  };
}
