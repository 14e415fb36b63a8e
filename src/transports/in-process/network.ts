import { Graph } from './graph.ts';
import { InProcessTransport, type NodeOptions } from './in-process-transport.ts';

/** A ROS network inside one process, on a real or a virtual clock. */
export class Network extends Graph {
  createNode(options: NodeOptions): InProcessTransport {
    return new InProcessTransport(this, options);
  }
}
