import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { bundledTypeSources, findInstalledType } from '../../src/ros/messages/type-sources.ts';
import type { Transport } from '../../src/ros/transport/transport.ts';
import type { Logger } from '../../src/util/logger.ts';

const POLL_PERIOD_MS = 5;
const WAIT_TIMEOUT_MS = 10_000;
const MAX_DELIVERY_TIME_MS = 150;
const CLOSE_TIME_MS = 60;

export const types = new TypeCatalog([findInstalledType, ...bundledTypeSources]);

export interface NodeOptions {
  readonly name: string;
  readonly namespace: string;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly remappings: Readonly<Record<string, string>>;
  readonly log: Logger;
}

/** Adapts a transport to the contract tests: creates nodes on one network, and advances that network's time. */
export interface Implementation {
  createNode(options: NodeOptions): Promise<Transport>;
  advanceTime(durationMs: number): Promise<void>;
}

/** Owns the nodes of one test. */
export class TransportFixture {
  /** The error messages that the nodes have logged. */
  readonly errors: string[] = [];
  private readonly nodes: Transport[] = [];
  private readonly implementation: Implementation;

  constructor(implementation: Implementation) {
    this.implementation = implementation;
  }

  async createNode(name: string, options: Partial<NodeOptions> = {}): Promise<Transport> {
    const log = { info() {}, warn() {}, error: (message: string) => this.errors.push(message) };
    const defaults = { name, namespace: '/', parameters: {}, remappings: {}, log };
    const node = await this.implementation.createNode({ ...defaults, ...options });
    this.nodes.push(node);
    return node;
  }

  async waitUntil(condition: () => unknown): Promise<void> {
    for (let elapsedMs = 0; !condition(); elapsedMs += POLL_PERIOD_MS) {
      if (elapsedMs > WAIT_TIMEOUT_MS) throw new Error(`Timed out after ${WAIT_TIMEOUT_MS} ms: ${condition}`);
      await this.implementation.advanceTime(POLL_PERIOD_MS);
    }
  }

  /** Waits long enough for all sent messages to be delivered. */
  waitForDelivery(): Promise<void> {
    return this.implementation.advanceTime(MAX_DELIVERY_TIME_MS);
  }

  async close(): Promise<void> {
    const closePromise = Promise.all(this.nodes.map((node) => node.close()));
    await this.implementation.advanceTime(CLOSE_TIME_MS);
    await closePromise;
  }
}

/** Declares a group of tests through `test`, which passes a new fixture to each. */
export type Contract = (test: (title: string, runTest: (fixture: TransportFixture) => Promise<void>) => void) => void;
