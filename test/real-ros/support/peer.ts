import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { TestProcess, waitUntil } from './test-process.ts';

export const FIBONACCI = 'example_interfaces/action/Fibonacci';

/** How a mock action server handles one goal. */
export interface GoalBehaviour {
  readonly acceptDelaySeconds?: number;
  readonly shouldReject?: boolean;
  /** If omitted, the goal runs until it is cancelled. */
  readonly durationSeconds?: number;
  readonly shouldAbort?: boolean;
  readonly result?: object;
  /** Copies a Fibonacci goal's `order` into its result's `sequence`. */
  readonly shouldEchoOrder?: boolean;
  /** Published every 20 ms. If omitted, no feedback is published. */
  readonly feedback?: object;
  /** `ignore` sends no response. If omitted, a cancel request is accepted. */
  readonly cancelPolicy?: 'reject' | 'ignore';
  /** Cancel requests are rejected for this duration after the first. */
  readonly cancelRejectionSeconds?: number;
  /** The time from an accepted cancel request to the goal's terminal status. */
  readonly cancelDelaySeconds?: number;
}

export interface PeerEvent<Message = Record<string, unknown>> {
  readonly kind: string;
  /** The name of a topic, service or action, or the tag of a goal that the peer sent. */
  readonly name: string;
  /** The zero-based index of the goal among those that the action server has received. */
  readonly goalIndex?: number;
  readonly goalStatus?: string;
  readonly message: Message;
}

type QosName = 'reliable' | 'best_effort' | 'latched';

/** Controls a peer.py process. */
export class Peer extends TestProcess {
  readonly events: PeerEvent[] = [];

  constructor(env: NodeJS.ProcessEnv, cwd: string) {
    super(['python3', join(import.meta.dirname, 'peer.py')], env, cwd);
    createInterface(this.child.stdout).on('line', (line) => line.endsWith('}') && this.events.push(JSON.parse(line)));
    this.child.stdin.on('error', () => {});
  }

  /** Calls `method` of the class `Peer` in peer.py, with `args` as its keyword arguments. */
  sendCommand(method: string, args: object): void {
    this.child.stdin.write(`${JSON.stringify({ method, ...args })}\n`);
  }

  /** The goal with index N uses `behaviours[N]`. Later goals use the last element. */
  serveAction(name: string, behaviours: readonly GoalBehaviour[], type = FIBONACCI): void {
    this.sendCommand('serve_action', { name, type, behaviours });
  }

  /** Publishes once, and then at `rateHz` until the next call for the same topic. */
  publish(name: string, type: string, values: object, { qos, rateHz }: { qos?: QosName; rateHz?: number } = {}): void {
    this.sendCommand('publish', { name, type, values, qos, rate_hz: rateHz });
  }

  subscribe(name: string, type: string, qos: QosName = 'reliable'): void {
    this.sendCommand('subscribe', { name, type, qos });
  }

  getEvents<Message = Record<string, unknown>>(kind: string, name: string): PeerEvent<Message>[] {
    return this.events.filter((event) => event.kind === kind && event.name === name) as PeerEvent<Message>[];
  }

  /** Waits for `getEvents(kind, name)[index]`. */
  waitForEvent<Message = Record<string, unknown>>(
    kind: string,
    name: string,
    index = 0,
    timeoutSeconds?: number,
  ): Promise<PeerEvent<Message>> {
    return waitUntil(
      () => this.getEvents<Message>(kind, name)[index],
      () => `"${kind}" event ${index} of ${name} from ${this}`,
      timeoutSeconds,
    );
  }

  /** Waits for a message on the subscribed `topic` whose JSON matches `pattern`. */
  waitForMessage(topic: string, pattern: RegExp): Promise<PeerEvent> {
    return waitUntil(
      () => this.getEvents('message', topic).find(({ message }) => pattern.test(JSON.stringify(message))),
      () => `${pattern} on ${topic} from ${this}`,
    );
  }

  /** The requests and terminal statuses of the peer's action servers, such as `work 0 cancel` or `work 0 canceled`. */
  getGoalLog(): string[] {
    return this.events
      .filter(({ goalIndex, kind }) => goalIndex !== undefined && kind !== 'started')
      .map(({ name, goalIndex, kind, goalStatus }) => `${name} ${goalIndex} ${goalStatus ?? kind}`);
  }
}
