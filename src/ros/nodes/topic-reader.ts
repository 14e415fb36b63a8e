import type { RosRunContext } from '../client/run-context.ts';
import { DISCOVERY_TIMEOUT_MS, FIRST_MESSAGE_TIMEOUT_MS } from '../client/timeouts.ts';
import type { TopicCache } from '../client/topic-cache.ts';
import { getRemainingDiscoveryMs, isDiscoveringNodes } from '../transport/timing.ts';
import type { Transport } from '../transport/transport.ts';
import type { Endpoint } from './endpoint.ts';

export interface TopicReaderOptions {
  getMaxAgeSeconds(): number | undefined;
  /** Whether the leaf has a result for a topic without data. */
  isDataOptional(): boolean;
  /** If false, the topic is subscribed to before the first tick, without delaying it. */
  readonly waitsForData?: boolean;
}

/** Determines whether a leaf's topic has data. The run waits for that data before its first tick. */
export class TopicReader {
  /** The topic for which the run waited before its first tick. */
  private awaitedTopic: string | undefined;
  private readonly transport: Transport;
  private readonly endpoint: Endpoint<TopicCache>;
  private readonly options: TopicReaderOptions;

  constructor(runContext: RosRunContext, endpoint: Endpoint<TopicCache>, options: TopicReaderOptions) {
    this.transport = runContext.session.transport;
    this.endpoint = endpoint;
    this.options = options;
    runContext.dependencies.push({
      kind: 'data',
      describeMissing: () =>
        options.isDataOptional() || !this.findCacheWithoutData() ? undefined : `data on ${endpoint.getResolvedName()}`,
      shouldWait: () => {
        const cache = this.findCacheWithoutData();
        this.awaitedTopic = endpoint.name;
        cache?.refreshPublishers();
        if (options.waitsForData === false) return false;
        return cache !== undefined && (!options.isDataOptional() || this.isWithinInitialTimeout(cache));
      },
    });
  }

  hasData(cache: TopicCache, maxAgeSeconds: number | undefined): boolean {
    // A message that never expires must outlive the run.
    if (maxAgeSeconds === Infinity) cache.isRetained = true;
    return cache.hasData(maxAgeSeconds);
  }

  findCacheWithoutData(): TopicCache | undefined {
    const cache = this.endpoint.peek();
    return cache && this.hasData(cache, this.options.getMaxAgeSeconds()) ? undefined : cache;
  }

  /** Whether the topic's name was written during the run, and its first message may still be received. */
  isFirstMessagePending(cache: TopicCache): boolean {
    return this.endpoint.name !== this.awaitedTopic && this.isWithinInitialTimeout(cache);
  }

  private isWithinInitialTimeout({ publishers }: TopicCache): boolean {
    const { endpoint, transport } = this;
    if (this.options.isDataOptional() && publishers.length === 0)
      return endpoint.getAgeMs() < DISCOVERY_TIMEOUT_MS || isDiscoveringNodes(transport);
    return Math.min(endpoint.getAgeMs(), -getRemainingDiscoveryMs(transport)) < FIRST_MESSAGE_TIMEOUT_MS;
  }
}
