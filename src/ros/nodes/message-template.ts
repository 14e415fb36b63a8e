import {
  parsePortValue,
  resolvePortValue,
  type PortContext,
  type PortLocation,
  type PortSource,
  type PortValue,
  type TemplateValue,
} from '../../core/port-context.ts';
import { hasSubstitution } from '../../core/key-syntax.ts';
import type { Binder } from '../../core/ports.ts';
import type { MessageType } from '../messages/message-type.ts';
import { parseTemplate } from './template-parser.ts';

/** A message, or a part of one, whose references have been resolved to blackboard keys. */
export interface MessageTemplate {
  /** The value with undefined in place of each blackboard value, for validation at load time. */
  readonly staticValue: unknown;
  /** The bound function throws if a required entry is unset. */
  readonly bind: Binder<() => unknown>;
}

/** The type that a part of a template must have. Undefined inside a shorthand, such as for the `x` of a pose. */
type TargetType =
  | { readonly message?: MessageType | undefined; readonly isArray?: boolean | undefined; readonly type?: string }
  | undefined;

export function createConstantTemplate(value: unknown): MessageTemplate {
  const readValue = (): unknown => value;
  return { staticValue: value, bind: () => readValue };
}

/** Creates a template whose value is that of the entry `key`. Unless `isRequired`, an unset entry is undefined. */
export function createEntryTemplate(key: string, isRequired: boolean): MessageTemplate {
  return {
    staticValue: undefined,
    bind(blackboard) {
      const entry = blackboard.getEntry(key);
      return isRequired ? () => entry.read() : () => entry.value;
    },
  };
}

function compileSource(source: PortSource | undefined, context: PortContext): MessageTemplate {
  if (!source || 'text' in source) return createConstantTemplate(source?.text);
  if (!source.isOptional) context.recordRead(source.key);
  return createEntryTemplate(source.key, !source.isOptional);
}

function compileReference(name: string, targetType: TargetType, scope: PortLocation): MessageTemplate {
  const { context, port } = scope;
  const source = context.resolveReference(name, port, targetType?.type === 'string' || targetType?.isArray === true);
  const literal = source && 'key' in source ? source.literal : source;
  if (!literal || !(targetType?.message || targetType?.isArray)) return compileSource(source, context);
  const value = literal.template ?? parseTemplate(parsePortValue(literal.text, name), name);
  return compileValue(value, targetType, literal.scope ?? scope);
}

function compileStructure({ structure }: TemplateValue, targetType: TargetType, scope: PortLocation): MessageTemplate {
  if (Array.isArray(structure)) {
    const items = structure.map((item) => compileValue(item, targetType && { ...targetType, isArray: false }, scope));
    return {
      staticValue: items.map(({ staticValue }) => staticValue),
      bind(blackboard) {
        const readers = items.map(({ bind }) => bind(blackboard));
        return () => readers.map((readValue) => readValue());
      },
    };
  }
  const fields = Object.entries(structure).map(([name, value]) => {
    const fieldType = targetType?.message?.fields.find((field) => field.name === name);
    return { name, template: compileValue(value, fieldType, scope) };
  });
  return {
    staticValue: Object.fromEntries(fields.map(({ name, template }) => [name, template.staticValue])),
    bind(blackboard) {
      const readers = fields.map(({ name, template }) => ({ name, readValue: template.bind(blackboard) }));
      return () => Object.fromEntries(readers.map(({ name, readValue }) => [name, readValue()]));
    },
  };
}

function compileValue(value: PortValue | null, targetType: TargetType, scope: PortLocation): MessageTemplate {
  if (value?.kind === 'reference') return compileReference(value.name, targetType, scope);
  if (value?.kind === 'template') return compileStructure(value, targetType, scope);
  if (!value || !hasSubstitution(value.text)) return createConstantTemplate(value && value.text);
  return compileSource(resolvePortValue(scope.context, scope.port, true, value), scope.context);
}

/** Compiles the value of `port` as a message of `type`, or as a list of such messages if `isArray` is true. */
export function compileMessageTemplate(
  context: PortContext,
  port: string,
  type: MessageType | undefined,
  isArray = false,
): MessageTemplate {
  const value = parseTemplate(context.getValue(port) ?? { kind: 'literal', text: '' }, port);
  return compileValue(value, { message: type, isArray }, { context, port });
}
