import { createListType, createNumberType, integerType, stringType } from '../../src/core/value-types.ts';
import { RELIABLE } from '../../src/ros/transport/qos.ts';
import { types, type Contract, type TransportFixture } from './fixture.ts';

const rateType = createNumberType('double', 'a rate above 0', (value) => value > 0);
const RATE_PARAMETER = { name: 'rate', type: rateType, defaultValue: 20, description: 'In Hz.', isDynamic: true };
const FRAME_PARAMETER = {
  name: 'frames.global',
  type: stringType,
  defaultValue: 'map',
  description: '',
  isDynamic: true,
};
const PORT_PARAMETER = { name: 'port', type: integerType, defaultValue: 0, description: '' };
const PATHS = { name: 'paths', type: createListType(stringType), defaultValue: ['x'], description: '' };

const createDouble = (name: string, value: number) => ({ name, value: { type: 3, double_value: value } });
const createInteger = (name: string, value: number) => ({ name, value: { type: 2, integer_value: BigInt(value) } });
const createString = (name: string, value: string) => ({ name, value: { type: 4, string_value: value } });

/** Creates the node `/bt` with four parameters, and a client of its parameter services. */
async function createParameterPair(fixture: TransportFixture, parameters = {}) {
  const node = await fixture.createNode('bt', { parameters });
  const clientNode = await fixture.createNode('client');
  const rateParameter = node.parameters.declareParameter(RATE_PARAMETER);
  const frameParameter = node.parameters.declareParameter(FRAME_PARAMETER);
  node.parameters.declareParameter(PORT_PARAMETER);
  node.parameters.declareParameter(PATHS);
  async function callService(typeName: string, request: object) {
    const type = types.getServiceType(`rcl_interfaces/srv/${typeName}`);
    const client = clientNode.createServiceClient(`/bt/${typeName.replace(/\B[A-Z]/g, '_$&').toLowerCase()}`, type);
    await fixture.waitUntil(() => client.isReady());
    let response;
    client.call(type.request.encode(request), (bytes) => (response = type.response.decode(bytes)));
    await fixture.waitUntil(() => response);
    return response;
  }
  return { node, clientNode, rateParameter, frameParameter, callService };
}

export const declareParameterTests: Contract = (test) => {
  test('a parameter has its declared type, and the value of its override or else its default', async (fixture) => {
    const { callService } = await createParameterPair(fixture, { rate: 50, port: 8080, paths: [] });
    const names = ['rate', 'port', 'paths', 'frames.global', 'undeclared'];
    expect((await callService('GetParameters', { names })).values).toMatchObject([
      { type: 3, double_value: 50 },
      { type: 2, integer_value: 8080n },
      { type: 9, string_array_value: [] },
      { type: 4, string_value: 'map' },
      { type: 0 },
    ]);
    expect([...(await callService('GetParameterTypes', { names })).types]).toEqual([3, 2, 9, 4, 0]);
  });

  test('an invalid override throws at the declaration', async (fixture) => {
    const node = await fixture.createNode('bt', { parameters: { rate: -1 } });
    expect(() => node.parameters.declareParameter(RATE_PARAMETER)).toThrow(
      'The parameter rate: expected a rate above 0',
    );
  });

  test('parameters are listed by prefix and depth, and described', async (fixture) => {
    const { callService } = await createParameterPair(fixture);
    const listParameters = async (request: object) => (await callService('ListParameters', request)).result;
    expect((await listParameters({})).names).toEqual(['frames.global', 'paths', 'port', 'rate']);
    expect(await listParameters({ depth: 1 })).toEqual({ names: ['paths', 'port', 'rate'], prefixes: [] });
    expect(await listParameters({ prefixes: ['frames', 'p'] })).toEqual({
      names: ['frames.global'],
      prefixes: ['frames'],
    });
    expect((await callService('DescribeParameters', { names: ['rate', 'port'] })).descriptors).toMatchObject([
      { name: 'rate', type: 3, description: 'In Hz.', read_only: false },
      { name: 'port', type: 2, read_only: true },
    ]);
  });

  test('set_parameters applies each valid value, and gives the reason for each rejection', async (fixture) => {
    const { callService, node, rateParameter } = await createParameterPair(fixture);
    const parameters = [
      createInteger('rate', 5),
      createDouble('rate', 0),
      { name: 'rate', value: { type: 1, bool_value: true } },
      { name: 'rate' },
      createDouble('rat', 1),
      createInteger('port', 1),
    ];
    expect((await callService('SetParameters', { parameters })).results).toEqual([
      { successful: true, reason: '' },
      { successful: false, reason: 'The parameter rate: expected a rate above 0, found 0.' },
      { successful: false, reason: 'The parameter rate: expected a number, found true.' },
      { successful: false, reason: 'The parameter rate cannot be undeclared.' },
      { successful: false, reason: 'The parameter rat is not declared. Did you mean "rate"?' },
      { successful: false, reason: 'The parameter port is read-only. Restart the node to change it.' },
    ]);
    expect([rateParameter.value, node.parameters.declareParameter(RATE_PARAMETER).value]).toEqual([5, 5]);
  });

  test('set_parameters_atomically applies all values or none, and publishes one event', async (fixture) => {
    const { callService, node, clientNode, rateParameter, frameParameter } = await createParameterPair(fixture);
    const eventType = types.getMessageType('rcl_interfaces/msg/ParameterEvent');
    const events: unknown[] = [];
    clientNode.subscribe('/parameter_events', eventType, RELIABLE, (bytes) => events.push(eventType.decode(bytes)));
    await fixture.waitUntil(() => clientNode.getPublishers('/parameter_events').length > 0);
    await fixture.waitForDelivery();
    const setAtomically = async (...parameters: object[]) =>
      (await callService('SetParametersAtomically', { parameters })).result.successful;

    expect(await setAtomically(createString('frames.global', 'odom'), createDouble('rate', -1))).toBe(false);
    expect([frameParameter.value, rateParameter.value]).toEqual(['map', 20]);
    const changes = [createString('frames.global', 'odom'), createDouble('rate', 2.5)];
    expect(await setAtomically(...changes)).toBe(true);
    expect([frameParameter.value, rateParameter.value]).toEqual(['odom', 2.5]);
    node.parameters.declareParameter({ ...PORT_PARAMETER, name: 'late' });
    await fixture.waitUntil(() => events.length >= 2);
    expect(events).toMatchObject([
      { node: '/bt', new_parameters: [], changed_parameters: changes },
      { node: '/bt', new_parameters: [createInteger('late', 0)], changed_parameters: [] },
    ]);
  });

  test('an override of an undeclared parameter is reported, with a suggestion', async (fixture) => {
    const { node } = await createParameterPair(fixture, { rate: 1, prt: 1 });
    expect(node.parameters.describeUnknownOverrides()).toEqual([
      'The parameter prt is unknown, and is ignored. Did you mean "port"?',
    ]);
  });
};
