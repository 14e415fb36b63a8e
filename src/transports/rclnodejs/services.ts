import type { ServiceType } from '../../ros/messages/type-catalog.ts';
import type { Closable, ServiceClient, ServiceHandler } from '../../ros/transport/transport.ts';
import { CStruct } from './c-struct.ts';
import { cancelUnsentRequest, PendingRequests } from './pending-requests.ts';
import { SERVICE_PROFILE } from './qos.ts';
import type { RclNode } from './rcl-node.ts';

export function createServiceClient(node: RclNode, name: string, type: ServiceType): ServiceClient {
  const { addon } = node;
  const requestStruct = new CStruct(addon, type.request);
  const responseStruct = new CStruct(addon, type.response);
  const pendingRequests = new PendingRequests<(response: Uint8Array) => void>();
  const client = node.createEntity({
    name,
    typeName: type.name,
    messageTypes: [type.request, type.response],
    createHandle: (packageName, _kind, shortName) =>
      addon.createClient(node.handle, name, shortName, packageName, SERVICE_PROFILE),
    waitable: { list: '_clients', onReady: takeResponse },
    onClose: () => pendingRequests.clear(),
  });

  function takeResponse(): void {
    const onResponse = pendingRequests.remove(addon.rclTakeResponse(client.handle, responseStruct.memory));
    // Even when no response is taken, the middleware may have filled the struct with a response to another client.
    if (onResponse) onResponse(responseStruct.takeMessage());
    else responseStruct.clear();
  }

  return {
    isReady: () => client.isOpen && addon.serviceServerIsAvailable(node.handle, client.handle),
    call(request, onResponse) {
      if (!client.isOpen) return cancelUnsentRequest;
      const sequenceNumber = requestStruct.sendMessage(request, (memory) => addon.sendRequest(client.handle, memory));
      return pendingRequests.add(sequenceNumber, onResponse);
    },
    close: client.close,
  };
}

export function createService(node: RclNode, name: string, type: ServiceType, handler: ServiceHandler): Closable {
  const { addon } = node;
  const requestStruct = new CStruct(addon, type.request);
  const responseStruct = new CStruct(addon, type.response);
  const service = node.createEntity({
    name,
    typeName: type.name,
    messageTypes: [type.request, type.response],
    createHandle: (packageName, _kind, shortName) =>
      addon.createService(node.handle, name, shortName, packageName, SERVICE_PROFILE),
    waitable: { list: '_services', onReady: takeRequest },
  });

  function takeRequest(): void {
    const requestHeader = addon.rclTakeRequest(service.handle, node.handle, requestStruct.memory);
    if (!requestHeader) return requestStruct.clear();
    let hasResponded = false;
    handler(requestStruct.takeMessage(), (response) => {
      if (hasResponded) return;
      hasResponded = true;
      node.responseSender.sendResponse(service, requestHeader, () =>
        responseStruct.sendMessage(response, (memory) => addon.sendResponse(service.handle, memory, requestHeader)),
      );
    });
  }

  return service;
}
