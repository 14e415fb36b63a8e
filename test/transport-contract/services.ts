import type { ServiceClient } from '../../src/ros/transport/transport.ts';
import { types, type Contract, type TransportFixture } from './fixture.ts';

const addType = types.getServiceType('example_interfaces/srv/AddTwoInts');
const triggerType = types.getServiceType('std_srvs/srv/Trigger');

/** Creates a client and a server that defers each response until the test calls its function in `deferredResponses`. */
async function createDeferredService(
  fixture: TransportFixture,
): Promise<{ client: ServiceClient; deferredResponses: (() => void)[] }> {
  const deferredResponses: (() => void)[] = [];
  (await fixture.createNode('server')).createService('add', addType, (request, sendResponse) => {
    const { a: left, b: right } = addType.request.decode<{ a: bigint; b: bigint }>(request);
    deferredResponses.push(() => sendResponse(addType.response.encode({ sum: left + right })));
  });
  const client = (await fixture.createNode('client')).createServiceClient('add', addType);
  await fixture.waitUntil(() => client.isReady());
  return { client, deferredResponses };
}

export const declareServiceTests: Contract = (test) => {
  test('a client is ready while its server exists', async (fixture) => {
    const client = (await fixture.createNode('client')).createServiceClient('add', addType);
    await fixture.waitForDelivery();
    expect(client.isReady()).toBe(false);
    const server = (await fixture.createNode('server')).createService('add', addType, () => {});
    await fixture.waitUntil(() => client.isReady());
    server.close();
    await fixture.waitUntil(() => !client.isReady());
  });

  test('100 concurrent requests each receive their own response when the server responds in reverse order', async (fixture) => {
    const { client, deferredResponses } = await createDeferredService(fixture);
    const differences: bigint[] = [];
    for (let addend = 0n; addend < 100n; addend++) {
      client.call(addType.request.encode({ a: 2n ** 60n, b: addend }), (response) => {
        differences.push(addType.response.decode<{ sum: bigint }>(response).sum - addend);
      });
    }
    await fixture.waitUntil(() => deferredResponses.length === 100);
    for (const sendResponse of deferredResponses.reverse()) sendResponse();
    await fixture.waitUntil(() => differences.length === 100);
    expect(new Set(differences.map(String))).toEqual(new Set([String(2n ** 60n)]));
  });

  test('an empty request and a response with non-ASCII text are delivered unchanged', async (fixture) => {
    const node = await fixture.createNode('loopback');
    const expectedResponse = { success: true, message: 'Küche 🤖' };
    node.createService('trigger', triggerType, (_request, sendResponse) =>
      sendResponse(triggerType.response.encode(expectedResponse)),
    );
    const client = node.createServiceClient('trigger', triggerType);
    await fixture.waitUntil(() => client.isReady());
    let actualResponse: unknown;
    client.call(triggerType.request.encode({}), (response) => (actualResponse = triggerType.response.decode(response)));
    expect(actualResponse).toBeUndefined();
    await fixture.waitUntil(() => actualResponse);
    expect(actualResponse).toEqual(expectedResponse);
  });

  test('the callbacks of a cancelled request and of a closed client are not called', async (fixture) => {
    const { client, deferredResponses } = await createDeferredService(fixture);
    const completedRequests: string[] = [];
    const sendRequest = (name: string) => client.call(addType.request.encode({}), () => completedRequests.push(name));
    sendRequest('cancelled')();
    sendRequest('pending');
    sendRequest('closed');
    await fixture.waitUntil(() => deferredResponses.length === 3);
    for (const sendResponse of deferredResponses.slice(0, 2)) sendResponse();
    await fixture.waitUntil(() => completedRequests.length > 0);
    deferredResponses[2]?.();
    client.close();
    await fixture.waitForDelivery();
    expect(completedRequests).toEqual(['pending']);
  });

  test('an exception in a handler or a response callback is logged, and later requests are still handled', async (fixture) => {
    const node = await fixture.createNode('loopback');
    node.createService('add', addType, (request, sendResponse) => {
      if (addType.request.decode(request).a === 0n) throw new Error('invalid request');
      sendResponse(addType.response.encode({}));
    });
    const client = node.createServiceClient('add', addType);
    await fixture.waitUntil(() => client.isReady());
    for (const addend of [0, 1]) {
      client.call(addType.request.encode({ a: addend }), () => {
        throw new Error(`invalid response ${addend}`);
      });
    }
    await fixture.waitUntil(() => fixture.errors.length === 2);
    expect(fixture.errors).toEqual([
      expect.stringContaining('invalid request'),
      expect.stringContaining('invalid response 1'),
    ]);
  });
};
