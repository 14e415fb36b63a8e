import { isDeepStrictEqual } from 'node:util';
import { resolvePortSource, type PortContext } from '../../core/port-context.ts';
import { MissingPortError, type Port } from '../../core/ports.ts';
import { createNumberType } from '../../core/value-types.ts';
import type { Path, PoseStamped } from '../../ros/messages/geometry.ts';
import { MessageType } from '../../ros/messages/message-type.ts';
import type { EncodeContext } from '../../ros/messages/encoder.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import {
  compileMessageTemplate,
  createConstantTemplate,
  createEntryTemplate,
  type MessageTemplate,
} from '../../ros/nodes/message-template.ts';

export const positiveNumberType = createNumberType('double', 'a number greater than 0', (value) => value > 0);
export const nonNegativeNumberType = createNumberType('double', 'a number, 0 or more', (value) => value >= 0);

export const EMPTY_PATH: Path = { header: { stamp: { sec: 0, nanosec: 0 }, frame_id: '' }, poses: [] };

/** An input for a message or a list of messages, such as a pose or a path, in any supported notation. */
export interface GeometryInput<Value> {
  /** Returns the value without normalizing it, which `MessageType.encode` accepts. */
  getRawValue(): unknown;
  /** False if the element omits the port. */
  readonly isConnected: boolean;
  /** Returns the value with defaults in all omitted fields. It returns the same object until the value changes. */
  get(context: EncodeContext): Value;
}

/**
 * How a port handles a missing value.
 * - `required`: the port is required, and its entry must be set.
 * - `empty`: the port is required, and an unset entry is the empty value.
 * - `optional`: an omitted port or an unset entry is the empty value.
 * - `inherited`: like `optional`, but an omitted port reads the entry that has the port's name.
 */
type MissingValuePolicy = 'required' | 'empty' | 'optional' | 'inherited';

type GeometryPortFactory<Value> = (description: string, policy: MissingValuePolicy) => Port<GeometryInput<Value>>;

interface GeometryPorts {
  readonly createPosePort: GeometryPortFactory<PoseStamped>;
  readonly createPoseListPort: GeometryPortFactory<readonly PoseStamped[]>;
  readonly createPathPort: GeometryPortFactory<Path>;
}

function createGeometryInput<Value>(
  isConnected: boolean,
  getRawValue: () => unknown,
  normalizeValue: (rawValue: unknown, context: EncodeContext) => Value,
): GeometryInput<Value> {
  let cache: { rawValue: unknown; value: Value } | undefined;
  return {
    isConnected,
    getRawValue,
    get(context) {
      const rawValue = getRawValue();
      if (!cache || !isDeepStrictEqual(rawValue, cache.rawValue)) {
        const value = normalizeValue(rawValue, context);
        cache = { rawValue, value: cache && isDeepStrictEqual(value, cache.value) ? cache.value : value };
      }
      // Storing an equal value makes the next comparison an identity check.
      cache.rawValue = rawValue;
      return cache.value;
    },
  };
}

/** Returns the factory of ports whose value is a message of `typeName`, or a list of them if `isArray` is true. */
export function createPortFactory<Value>(
  types: TypeCatalog,
  typeName: string,
  isArray: boolean,
): GeometryPortFactory<Value> {
  return (description, policy) => {
    const isRequired = policy === 'required' || policy === 'empty';

    function compileTemplate(context: PortContext, name: string): MessageTemplate {
      const source = resolvePortSource(context, name, isArray);
      if (!source && isRequired) throw new MissingPortError();
      if (!source) return policy === 'inherited' ? createEntryTemplate(name, false) : createConstantTemplate(undefined);
      if ('text' in source || source.literal)
        return compileMessageTemplate(context, name, types.getMessageType(typeName), isArray);
      if (isRequired) context.recordRead(source.key);
      return createEntryTemplate(source.key, policy === 'required');
    }

    return {
      direction: 'input',
      type: `${isArray ? 'list of ' : ''}${typeName.split('/').at(-1)}`,
      description,
      isRequired,
      prepare(context, name) {
        const template = compileTemplate(context, name);
        // The port is the only field of this type, so a list can be normalized too, and an error names the port.
        const wrapperType = new MessageType(`${context.id}'s ports`, [
          { name, type: typeName, isComplex: true, isArray, message: types.getMessageType(typeName) },
        ]);
        const normalizeValue = (rawValue: unknown, encodeContext?: EncodeContext): Value =>
          wrapperType.normalize({ [name]: rawValue }, encodeContext)[name] as Value;
        // Throws if a literal field is invalid.
        normalizeValue(template.staticValue);
        const isConnected = resolvePortSource(context, name, isArray) !== undefined;
        return (blackboard) => createGeometryInput(isConnected, template.bind(blackboard), normalizeValue);
      },
    };
  };
}

export function createGeometryPorts(types: TypeCatalog): GeometryPorts {
  return {
    createPosePort: createPortFactory(types, 'geometry_msgs/msg/PoseStamped', false),
    createPoseListPort: createPortFactory(types, 'geometry_msgs/msg/PoseStamped', true),
    createPathPort: createPortFactory(types, 'nav_msgs/msg/Path', false),
  };
}
