import type { MessageDefinitionField } from '@foxglove/message-definition';
import { MessageType, type Field } from './message-type.ts';

export interface ServiceType {
  readonly name: string;
  readonly request: MessageType;
  readonly response: MessageType;
}

export interface ActionType {
  readonly name: string;
  readonly goal: MessageType;
  readonly result: MessageType;
  readonly feedback: MessageType;
}

export type InterfaceKind = 'msg' | 'srv' | 'action';

/** Looks up `package/kind/Name`: one list of fields for a message, two for a service, three for an action. */
export type TypeSource = (name: string) => (readonly MessageDefinitionField[])[] | undefined;

/** No source defines the type. The name may be valid, on a machine without a ROS installation. */
export class UnknownTypeError extends Error {}

/** The suffixes that rosidl appends to an interface's name, to name each of its messages. */
export const MESSAGE_SUFFIXES = {
  msg: [''],
  srv: ['_Request', '_Response'],
  action: ['_Goal', '_Result', '_Feedback'],
} as const;

const KIND_LABELS = { msg: 'a message', srv: 'a service', action: 'an action' };
const TIME_TYPES = new Map([
  ['time', 'builtin_interfaces/msg/Time'],
  ['duration', 'builtin_interfaces/msg/Duration'],
]);

/** Converts `package/Name` and `package::kind::Name` to `package/kind/Name`. */
function normalizeTypeName(typeName: string, kind: InterfaceKind): string {
  const match = /^([a-z]\w*)\/(?:(msg|srv|action)\/)?([A-Z]\w*)$/.exec(typeName.trim().replaceAll('::', '/'));
  if (!match) throw new Error(`expected a type such as package/${kind}/Name, found "${typeName}"`);
  const [, packageName, specifiedKind = kind, name] = match;
  if (specifiedKind !== kind)
    throw new Error(`expected ${KIND_LABELS[kind]} type (package/${kind}/Name), found "${typeName}"`);
  return `${packageName}/${kind}/${name}`;
}

/** Message, service and action types by name. Earlier sources take precedence. */
export class TypeCatalog {
  private readonly typesByName = new Map<string, MessageType[]>();
  /** The types whose fields are being resolved. */
  private readonly loadingNames = new Set<string>();
  private readonly sources: readonly TypeSource[];

  constructor(sources: readonly TypeSource[]) {
    this.sources = sources;
  }

  getMessageType(typeName: string): MessageType {
    return this.loadTypes(normalizeTypeName(typeName, 'msg'), MESSAGE_SUFFIXES.msg)[0];
  }

  getServiceType(typeName: string): ServiceType {
    const name = normalizeTypeName(typeName, 'srv');
    const [request, response] = this.loadTypes(name, MESSAGE_SUFFIXES.srv);
    return { name, request, response };
  }

  getActionType(typeName: string): ActionType {
    const name = normalizeTypeName(typeName, 'action');
    const [goal, result, feedback] = this.loadTypes(name, MESSAGE_SUFFIXES.action);
    return { name, goal, result, feedback };
  }

  private findDefinitions(name: string): ReturnType<TypeSource> {
    for (const source of this.sources) {
      const definitions = source(name);
      if (definitions) return definitions;
    }
    return undefined;
  }

  private loadTypes<const Suffixes extends readonly string[]>(
    name: string,
    suffixes: Suffixes,
  ): { [Index in keyof Suffixes]: MessageType } {
    let types = this.typesByName.get(name);
    if (!types) {
      const [packageName = ''] = name.split('/');
      const definitions = this.findDefinitions(name);
      if (!definitions)
        throw new UnknownTypeError(
          `the type ${name} was not found. Check its name, and source the workspace that has ${packageName}, or without ROS pass --interfaces`,
        );
      if (this.loadingNames.has(name)) throw new Error(`the type ${name} contains itself`);
      this.loadingNames.add(name);
      using cleanup = new DisposableStack();
      cleanup.defer(() => void this.loadingNames.delete(name));
      types = suffixes.map(
        (suffix, index) =>
          new MessageType(
            name + suffix,
            (definitions[index] ?? []).map((field) => this.resolveField(field, packageName)),
          ),
      );
      this.typesByName.set(name, types);
    }
    return types as { [Index in keyof Suffixes]: MessageType };
  }

  private resolveField(field: MessageDefinitionField, packageName: string): Field {
    if (field.type === 'wstring')
      throw new Error(
        `the field "${field.name}" is a wstring, which is not supported: middlewares encode it differently`,
      );
    const name = TIME_TYPES.get(field.type) ?? (field.isComplex ? field.type : undefined);
    if (name === undefined) return field;
    const message = this.getMessageType(name.includes('/') ? name : `${packageName}/${name}`);
    return { ...field, type: message.name, isComplex: true, message };
  }
}
