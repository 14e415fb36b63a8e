import { types } from './trees.ts';

/** Calls a service on `testNetwork`, and returns an object whose `response` is set when it is received. */
export function startServiceCall(testNetwork, name, typeName = 'std_srvs/srv/Trigger', request = {}) {
  const type = types.getServiceType(typeName);
  const call = { response: undefined };
  testNetwork
    .createNode()
    .createServiceClient(name, type)
    .call(type.request.encode(request), (bytes) => (call.response = type.response.decode(bytes)));
  return call;
}

/** Serves `name`, and appends each request to the network's trace. `createResponse` is called after `delayMs`. */
export function startServiceServer(testNetwork, name, typeName, createResponse, delayMs = 0) {
  const type = types.getServiceType(typeName);
  testNetwork.createNode().createService(name, type, (_, respond) => {
    testNetwork.trace.push(`${name} request`);
    testNetwork.clock.schedule(delayMs, () => respond(type.response.encode(createResponse())));
  });
}
