import { getLiteralText, resolvePortSource, type PortContext } from '../../core/port-context.ts';
import { createInputPort, createOutputPort, MissingPortError, type Output, type Port } from '../../core/ports.ts';
import { createEnumType, createMismatchError, stringType, type ValueType } from '../../core/value-types.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Field, MessageType } from '../messages/message-type.ts';
import { createUnknownFieldError, type EncodeContext } from '../messages/encoder.ts';
import { UnknownTypeError } from '../messages/type-catalog.ts';
import { isValidRosName } from '../transport/names.ts';
import { BEST_EFFORT, LATCHED, RELIABLE } from '../transport/qos.ts';
import type { Qos } from '../transport/transport.ts';
import { compileMessageTemplate } from './message-template.ts';

/** Returns the ROS type that applies to the element of `context`, or undefined if that type is unknown. */
export type TypeResolver<Type = MessageType> = (context: PortContext) => Type | undefined;

/** The `type` port of a node, which determines the message types of its other ports. */
export class TypePort<Type> implements Port<Type> {
  readonly direction = 'input';
  readonly type = 'ROS type';
  readonly isRequired = true;
  readonly description: string;
  private readonly getType: (name: string) => Type;
  private readonly isUnknownTypeError: boolean;

  /** @param isUnknownTypeError false for `check`, which may run on a machine where the type is not installed */
  constructor(description: string, getType: (name: string) => Type, isUnknownTypeError: boolean) {
    this.description = description;
    this.getType = getType;
    this.isUnknownTypeError = isUnknownTypeError;
  }

  prepare(context: PortContext, name: string): () => Type {
    const source = resolvePortSource(context, name);
    if (!source) throw new MissingPortError();
    if ('key' in source)
      throw new Error(`expected a literal type name, found {${source.key}}: the type is resolved at load time`);
    try {
      const type = this.getType(source.text);
      return () => type;
    } catch (error) {
      if (!(error instanceof UnknownTypeError)) throw error;
      if (this.isUnknownTypeError && !context.isWarningAllowed('unknown-type')) throw error;
      context.reportWarning('unknown-type', `${context.id}: ${getErrorMessage(error)}.`, name);
      return () => this.getType(source.text);
    }
  }

  readonly resolveType: TypeResolver<Type> = (context) => {
    try {
      return this.getType(getLiteralText(context, 'type') ?? '');
    } catch {
      return undefined; // `prepare` reports the error.
    }
  };
}

export const rosNameType: ValueType<string> = {
  name: 'string',
  convert(value) {
    const name = stringType.convert(value).trim();
    if (isValidRosName(name)) return name;
    const { message } = createMismatchError('a ROS name (letters, digits and underscores, between slashes)', value);
    if (name.includes('{')) throw new Error(`${message}. To insert the value of a key, write $(var key)`);
    throw new Error(/(^|\/)\d/.test(name) ? `${message}. No part of a name may start with a digit` : message);
  },
};

const QOS_BY_NAME = {
  auto: undefined,
  reliable: RELIABLE,
  best_effort: BEST_EFFORT,
  sensor_data: BEST_EFFORT,
  latched: LATCHED,
  transient_local: LATCHED,
};
const qosNameType = createEnumType(...(Object.keys(QOS_BY_NAME) as (keyof typeof QOS_BY_NAME)[]));

/** Converts `auto` to undefined. */
export const qosType: ValueType<Qos | undefined> = {
  name: 'string',
  convert: (value) => QOS_BY_NAME[qosNameType.convert(value)],
};

export const topicNamePort = createInputPort(rosNameType, "The topic's name.");

/** Encodes a message from the current blackboard values. Throws if a value is missing or invalid for its field. */
export type MessageInput = (context: EncodeContext) => Uint8Array;

export function createMessageInputPort(description: string, resolveType: TypeResolver): Port<MessageInput> {
  return {
    direction: 'input',
    type: 'message',
    description,
    isRequired: false,
    prepare(context, name) {
      const type = resolveType(context);
      const template = compileMessageTemplate(context, name, type);
      // Throws if a literal field is invalid.
      type?.encode(template.staticValue);
      return (blackboard) => {
        const readValue = template.bind(blackboard);
        return (encodeContext) => (type as MessageType).encode(readValue(), encodeContext);
      };
    },
  };
}

/** Throws unless messages of `type` have a field at `path`, in which a number is an array index. */
export function validateFieldPath(type: MessageType, path: readonly string[]): void {
  let parentType: MessageType | undefined = type;
  let isArray = false;
  for (const [index, segment] of path.entries()) {
    const parentPath = path.slice(0, index).join('.') || type.name;
    if (isArray !== /^-?\d+$/.test(segment))
      throw new Error(isArray ? `${parentPath} is a list, so it requires an index` : `${parentPath} is not a list`);
    if (isArray) {
      isArray = false;
      continue;
    }
    if (!parentType) throw new Error(`${parentPath} has no fields`);
    const field: Field | undefined = parentType.fields.find(({ name }) => name === segment);
    if (!field) throw createUnknownFieldError(parentType, segment);
    parentType = field.message;
    isArray = field.isArray ?? false;
  }
}

export function createMessageOutputPort(description: string, resolveType: TypeResolver): Port<Output> {
  const port = createOutputPort(description, 'message');
  return {
    ...port,
    prepare(context, name) {
      const type = resolveType(context);
      if (type) for (const { path } of context.getOutputTargets(name)) validateFieldPath(type, path);
      return port.prepare(context, name);
    },
  };
}
