import type { MessageType } from '../ros/messages/message-type.ts';
import type { ServerGoal, Transport } from '../ros/transport/transport.ts';
import { scheduleRepeating, type CancelFunction } from '../util/clock.ts';
import { isMap } from '../util/values.ts';
import type { Mocks } from './mock-loader.ts';
import type { MockStep } from './mock-schema.ts';
import type { ActionMock, ServiceMock, TopicMock } from './mock.ts';

/** Returns a function that returns each of `steps` in turn, and then the last one indefinitely. */
function createStepCursor(steps: readonly MockStep[]): () => MockStep {
  let index = 0;
  return () => steps[Math.min(index++, steps.length - 1)] ?? {};
}

/** Serves mocks on a transport. Closing it cancels its timers; the endpoints are closed with the transport. */
export class MockNode {
  private readonly transport: Transport;
  private readonly timers = new Set<CancelFunction>();
  private readonly pendingTimelines: (() => void)[] = [];

  constructor(transport: Transport, mocks: Mocks) {
    this.transport = transport;
    for (const [name, mock] of mocks) {
      if (mock.kind === 'action') this.addAction(name, mock);
      else if (mock.kind === 'service') this.addService(name, mock);
      else this.addTopic(name, mock);
    }
  }

  /** Starts the delays of the topics' steps. Until then, a topic repeats its first step if that has no delay. */
  startTimelines(): void {
    while (this.pendingTimelines.length > 0) this.pendingTimelines.shift()?.();
  }

  close(): void {
    for (const cancelTimer of this.timers) cancelTimer();
  }

  private schedule(delaySeconds: number, callback: () => void): CancelFunction {
    const cancelTimer = this.transport.clock.schedule(delaySeconds * 1000, () => {
      this.timers.delete(cancelTimer);
      callback();
    });
    this.timers.add(cancelTimer);
    return () => void (this.timers.delete(cancelTimer) && cancelTimer());
  }

  /** `stamp: now` and `header: auto` are the time of this call. */
  private encodeMessage(type: MessageType, message: unknown): Uint8Array {
    return type.encode(message ?? undefined, { defaultFrame: 'map', now: () => this.transport.clock.now() });
  }

  /** A leaf fails if `success` is false, so that field is true by default when the outcome is `succeed`. */
  private encodeResult(type: MessageType, result: unknown, outcome: MockStep['outcome'] = 'succeed'): Uint8Array {
    const fields = result ?? {};
    const hasSuccessField = type.fields.some(
      (field) => field.name === 'success' && field.type === 'bool' && !field.isArray,
    );
    const isSuccess = outcome === 'succeed' && hasSuccessField && isMap(fields);
    return this.encodeMessage(type, isSuccess ? { success: true, ...fields } : fields);
  }

  private addAction(name: string, mock: ActionMock): void {
    const takeStep = createStepCursor(mock.steps);
    const acceptedSteps: MockStep[] = [];
    this.transport.createActionServer(name, mock.type, {
      acceptsGoal() {
        const step = takeStep();
        if (step.outcome !== 'reject') acceptedSteps.push(step);
        return step.outcome !== 'reject';
      },
      execute: (goal) => this.executeGoal(goal, mock, acceptedSteps.shift() ?? {}),
    });
  }

  private executeGoal(goal: ServerGoal, { type }: ActionMock, step: MockStep): void {
    const { delay: delaySeconds = 0, outcome, result, feedback = [] } = step;
    const timers = feedback.map((message, index) =>
      this.schedule((delaySeconds * (index + 1)) / (feedback.length + 1), () =>
        goal.publishFeedback(this.encodeMessage(type.feedback, message)),
      ),
    );
    const finishGoal = (): void =>
      goal.finish(outcome === 'abort' ? 'aborted' : 'succeeded', this.encodeResult(type.result, result, outcome));
    if (outcome !== 'hang') timers.push(this.schedule(delaySeconds, finishGoal));
    goal.onCancel(() => {
      for (const cancelTimer of timers) cancelTimer();
      this.schedule(0, () => goal.finish('canceled', this.encodeMessage(type.result, {})));
    });
  }

  private addService(name: string, { type, steps }: ServiceMock): void {
    const takeStep = createStepCursor(steps);
    this.transport.createService(name, type, (_, sendResponse) => {
      const { delay: delaySeconds = 0, outcome, response } = takeStep();
      if (outcome !== 'hang')
        this.schedule(delaySeconds, () => sendResponse(this.encodeResult(type.response, response)));
    });
  }

  private addTopic(name: string, { type, steps, rateHz, qos }: TopicMock): void {
    const publisher = this.transport.createPublisher(name, type, qos);
    const periodSeconds = rateHz > 0 ? 1 / rateHz : 0;
    let stopRepeating: CancelFunction | undefined;
    this.timers.add(() => stopRepeating?.());
    const startStep = ({ outcome, message }: MockStep): void => {
      stopRepeating?.();
      if (outcome === 'hang') return;
      const publishMessage = (): void => publisher.publish(this.encodeMessage(type, message));
      publishMessage();
      if (rateHz > 0) stopRepeating = scheduleRepeating(this.transport.clock, periodSeconds * 1000, publishMessage);
    };
    const scheduleStep = (index: number): void => {
      const step = steps[index];
      if (!step) return;
      this.schedule(step.delay ?? periodSeconds, () => {
        startStep(step);
        scheduleStep(index + 1);
      });
    };
    const [firstStep = {}] = steps;
    if (!firstStep.delay) startStep(firstStep);
    this.pendingTimelines.push(() => scheduleStep(firstStep.delay ? 0 : 1));
  }
}
