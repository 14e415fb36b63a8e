import type { CancelRequest, Closable } from '../../ros/transport/transport.ts';
import type { Channel, Endpoint, EndpointOwner, EndpointRegistry, Graph } from './graph.ts';

/** The client side of a service or an action. Every matching server receives a request; the first response is used. */
export class RequestClient<Server extends Endpoint> implements Closable {
  private readonly requestChannels = new WeakMap<Server, Channel>();
  private readonly responseChannel: Channel;
  private readonly graph: Graph;
  private readonly node: EndpointOwner;
  private readonly registry: EndpointRegistry<Server>;
  private readonly fullName: string;
  private readonly typeName: string;
  private isClosed = false;

  constructor(
    graph: Graph,
    node: EndpointOwner,
    registry: EndpointRegistry<Server>,
    fullName: string,
    typeName: string,
  ) {
    this.graph = graph;
    this.node = node;
    this.registry = registry;
    this.fullName = fullName;
    this.typeName = typeName;
    this.responseChannel = graph.createChannel(node);
  }

  isReady(): boolean {
    return this.findServers().length > 0;
  }

  /** @param callServer runs on each server's node when the request arrives */
  sendRequest<Response extends unknown[]>(
    callServer: (server: Server, sendResponse: (...response: Response) => void) => void,
    onResponse?: (...response: Response) => void,
  ): CancelRequest {
    let pendingCallback = onResponse;
    const receiveResponse = (response: Response): void => {
      const callback = pendingCallback;
      pendingCallback = undefined;
      if (!this.isClosed) callback?.(...response);
    };
    for (const server of this.node.isAlive ? this.findServers() : []) {
      const sendResponse = (...response: Response): void => {
        if (server.node.isAlive) this.responseChannel(() => receiveResponse(response));
      };
      const requestChannel = this.requestChannels.getOrInsertComputed(server, () =>
        this.graph.createChannel(server.node),
      );
      requestChannel(() => {
        if (this.registry.getEndpoints(this.fullName).includes(server)) callServer(server, sendResponse);
      });
    }
    return () => void (pendingCallback = undefined);
  }

  close(): void {
    this.isClosed = true;
  }

  private findServers(): Server[] {
    return this.registry.findByType(this.fullName, this.typeName);
  }
}
