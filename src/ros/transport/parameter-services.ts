import type { Message } from '../messages/message-type.ts';
import { toStamp } from '../messages/time.ts';
import type { TypeCatalog } from '../messages/type-catalog.ts';
import { ParameterStore, type Parameter, type ParameterAssignment, type ParameterOverride } from './parameters.ts';
import { RELIABLE } from './qos.ts';
import type { Transport } from './transport.ts';

/** The fields of `rcl_interfaces/msg/ParameterValue`, indexed by type code. */
const VALUE_FIELDS = [
  'not_set',
  'bool_value',
  'integer_value',
  'double_value',
  'string_value',
  'byte_array_value',
  'bool_array_value',
  'integer_array_value',
  'double_array_value',
  'string_array_value',
] as const;
const PARAMETER_NOT_SET = 0;
/** The `depth` of a list request that has no limit. */
const DEPTH_RECURSIVE = 0n;
/** Large enough for the events of all declarations, which are published in one burst. */
const EVENT_QOS = { ...RELIABLE, depth: 100 };

type ValueField = (typeof VALUE_FIELDS)[number];

/** The part of a transport on which its parameters are served. */
export type ParameterEndpoints = Pick<Transport, 'nodeName' | 'createService' | 'createPublisher'>;

interface NamesRequest {
  readonly names: string[];
}

interface ListRequest {
  readonly prefixes: string[];
  readonly depth: bigint;
}

interface ParameterMessage {
  readonly name: string;
  readonly value: { readonly type: number } & Partial<Record<ValueField, unknown>>;
}

interface SetRequest {
  readonly parameters: ParameterMessage[];
}

function getValueField({ defaultValue, type }: Parameter): ValueField {
  if (typeof defaultValue === 'boolean') return 'bool_value';
  if (typeof defaultValue === 'number') return type.name === 'int' ? 'integer_value' : 'double_value';
  return typeof defaultValue === 'string' ? 'string_value' : 'string_array_value';
}

function getTypeCode(parameter: Parameter | undefined): number {
  return parameter ? VALUE_FIELDS.indexOf(getValueField(parameter)) : PARAMETER_NOT_SET;
}

function toValueMessage(parameter: Parameter | undefined): Message {
  return parameter ? { type: getTypeCode(parameter), [getValueField(parameter)]: parameter.value } : {};
}

function toAssignment({ name, value }: ParameterMessage): ParameterAssignment {
  const fieldValue = value[VALUE_FIELDS[value.type] ?? 'not_set'];
  return [name, typeof fieldValue === 'bigint' ? Number(fieldValue) : fieldValue];
}

/** As in rclcpp, `depth` limits the number of dot-separated tokens that follow the prefix. */
function listParameters(allNames: readonly string[], { prefixes, depth }: ListRequest): Message {
  const isWithinDepth = (suffix: string): boolean => depth === DEPTH_RECURSIVE || suffix.split('.').length <= depth;
  const hasPrefix = (name: string, prefix: string): boolean =>
    name === prefix || (name.startsWith(`${prefix}.`) && isWithinDepth(name.slice(prefix.length + 1)));
  const names = allNames.filter((name) =>
    prefixes.length === 0 ? isWithinDepth(name) : prefixes.some((prefix) => hasPrefix(name, prefix)),
  );
  const parentNames = names.filter((name) => name.includes('.')).map((name) => name.slice(0, name.lastIndexOf('.')));
  return { names, prefixes: [...new Set(parentNames)] };
}

function createParameterServices(node: ParameterEndpoints, types: TypeCatalog, store: ParameterStore): void {
  function addService<Request>(name: string, typeName: string, handleRequest: (request: Request) => Message): void {
    const type = types.getServiceType(`rcl_interfaces/srv/${typeName}`);
    node.createService(`~/${name}`, type, (request, sendResponse) =>
      sendResponse(type.response.encode(handleRequest(type.request.decode<Request>(request)))),
    );
  }
  function setParameters(parameters: readonly ParameterMessage[]): Message {
    const reason = store.setParameters(parameters.map(toAssignment));
    return { successful: reason === undefined, reason };
  }

  addService<ListRequest>('list_parameters', 'ListParameters', (request) => ({
    result: listParameters(store.getNames(), request),
  }));
  addService<NamesRequest>('get_parameters', 'GetParameters', ({ names }) => ({
    values: names.map((name) => toValueMessage(store.findParameter(name))),
  }));
  addService<NamesRequest>('get_parameter_types', 'GetParameterTypes', ({ names }) => ({
    types: names.map((name) => getTypeCode(store.findParameter(name))),
  }));
  addService<NamesRequest>('describe_parameters', 'DescribeParameters', ({ names }) => ({
    descriptors: names.map((name) => {
      const parameter = store.findParameter(name);
      const isReadOnly = parameter !== undefined && !parameter.isDynamic;
      return { name, type: getTypeCode(parameter), description: parameter?.description, read_only: isReadOnly };
    }),
  }));
  addService<SetRequest>('set_parameters', 'SetParameters', ({ parameters }) => ({
    results: parameters.map((parameter) => setParameters([parameter])),
  }));
  addService<SetRequest>('set_parameters_atomically', 'SetParametersAtomically', ({ parameters }) => ({
    result: setParameters(parameters),
  }));
}

/**
 * Creates a node's parameter store. The services that `ros2 param` calls and the publisher of `/parameter_events` are
 * created at the first declaration, and are closed with the node.
 *
 * @param types must contain `rcl_interfaces`
 * @param getStampTimeMs returns the stamp of an event
 */
export function createParameterStore(
  node: ParameterEndpoints,
  types: TypeCatalog,
  overrides: ReadonlyMap<string, ParameterOverride>,
  getStampTimeMs: () => number,
): ParameterStore {
  const store = new ParameterStore(overrides);
  let publishEvent: ((event: Message) => void) | undefined;
  function createEndpoints(): (event: Message) => void {
    createParameterServices(node, types, store);
    const type = types.getMessageType('rcl_interfaces/msg/ParameterEvent');
    const publisher = node.createPublisher('/parameter_events', type, EVENT_QOS);
    return (event) => {
      if (publisher.countSubscribers() > 0) publisher.publish(type.encode(event));
    };
  }
  store.addListener((change, parameters) => {
    publishEvent ??= createEndpoints();
    publishEvent({
      stamp: toStamp(getStampTimeMs()),
      node: node.nodeName,
      [`${change}_parameters`]: parameters.map((parameter) => ({
        name: parameter.name,
        value: toValueMessage(parameter),
      })),
    });
  });
  return store;
}
