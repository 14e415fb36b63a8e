import type { DataReporter, KeyPath } from '../library/located-data.ts';
import type { MessageType } from '../ros/messages/message-type.ts';
import type { ActionType, ServiceType, TypeCatalog } from '../ros/messages/type-catalog.ts';
import { LATCHED, RELIABLE } from '../ros/transport/qos.ts';
import type { Qos } from '../ros/transport/transport.ts';
import { getErrorMessage } from '../util/errors.ts';
import { isMap } from '../util/values.ts';
import type { MockData, MockStep } from './mock-schema.ts';

export interface ActionMock {
  readonly kind: 'action';
  readonly type: ActionType;
  readonly steps: readonly MockStep[];
}

export interface ServiceMock {
  readonly kind: 'service';
  readonly type: ServiceType;
  readonly steps: readonly MockStep[];
}

export interface TopicMock {
  readonly kind: 'topic';
  readonly type: MessageType;
  readonly steps: readonly MockStep[];
  readonly rateHz: number;
  readonly qos: Qos;
}

/** A mock whose messages are valid for its type. */
export type Mock = ActionMock | ServiceMock | TopicMock;

const DEFAULT_RATE_HZ = 10;
const KIND_LABELS = { action: 'an action', service: 'a service', topic: 'a topic' };
/** The keys that a step may have besides `outcome`, by the kind of its mock and by its outcome. */
const STEP_KEYS: Record<Mock['kind'], Partial<Record<NonNullable<MockStep['outcome']>, readonly string[]>>> = {
  action: {
    succeed: ['delay', 'feedback', 'result'],
    abort: ['delay', 'feedback', 'result'],
    reject: [],
    hang: ['delay', 'feedback'],
  },
  service: { succeed: ['delay', 'response'], hang: [] },
  topic: { succeed: ['delay', 'message'], hang: ['delay'] },
};

type ErrorFinder = (value: unknown) => string | undefined;

/** Returns the path of the innermost field of `value` that causes `error` on its own. */
function findInvalidField(value: unknown, error: string, findError: ErrorFinder): KeyPath {
  for (const [key, field] of isMap(value) ? Object.entries(value) : []) {
    const findFieldError: ErrorFinder = (candidate) => findError({ [key]: candidate });
    if (findFieldError(field) !== error) continue;
    return findFieldError(undefined) === error ? [key] : [key, ...findInvalidField(field, error, findFieldError)];
  }
  return [];
}

function checkMessage(type: MessageType, message: unknown, reporter: DataReporter): void {
  const findError: ErrorFinder = (value) => {
    try {
      return void type.normalize(value);
    } catch (error) {
      return getErrorMessage(error);
    }
  };
  const error = findError(message ?? undefined);
  if (error) reporter.reportError(error, findInvalidField(message, error, findError));
}

function checkStep(mock: Mock, step: MockStep, reporter: DataReporter): void {
  const { outcome = 'succeed', ...values } = step;
  const label = KIND_LABELS[mock.kind];
  const allowedKeys = STEP_KEYS[mock.kind][outcome];
  if (!allowedKeys)
    return reporter.select('outcome').reportError(`expected succeed or hang for ${label}, found ${outcome}`);
  for (const key of Object.keys(values).filter((candidate) => !allowedKeys.includes(candidate))) {
    const hint = `Its keys are: ${['outcome', ...allowedKeys].join(', ')}.`;
    reporter.reportError(`a step of ${label} with the outcome ${outcome} has no "${key}". ${hint}`, [key]);
  }
  if (mock.kind === 'service') return checkMessage(mock.type.response, step.response, reporter.select('response'));
  if (mock.kind === 'topic') {
    if (outcome === 'succeed' && Object.keys(values).every((key) => key === 'delay'))
      reporter.reportError('a step of a topic needs "message", or "outcome: hang" to stop publishing');
    return checkMessage(mock.type, step.message, reporter.select('message'));
  }
  checkMessage(mock.type.result, step.result, reporter.select('result'));
  step.feedback?.forEach((feedback, index) =>
    checkMessage(mock.type.feedback, feedback, reporter.select('feedback', index)),
  );
}

/** Throws if `typeName` is malformed or unknown. */
function resolveMock(typeName: string, { steps = [{}], rate: rateHz, qos }: MockData, types: TypeCatalog): Mock {
  const kind = typeName.split(/\/|::/).at(-2);
  if (kind === 'action') return { kind, type: types.getActionType(typeName), steps };
  if (kind === 'srv') return { kind: 'service', type: types.getServiceType(typeName), steps };
  if (kind !== 'msg')
    throw new Error(`expected package/action/Name, package/srv/Name or package/msg/Name, found "${typeName}"`);
  const options = { rateHz: rateHz ?? DEFAULT_RATE_HZ, qos: qos ?? (rateHz === 0 ? LATCHED : RELIABLE) };
  return { kind: 'topic', type: types.getMessageType(typeName), steps, ...options };
}

/** Reports the errors of `data`. Returns undefined if its type is unavailable. */
export function createMock(
  typeName: string,
  data: MockData,
  types: TypeCatalog,
  reporter: DataReporter,
): Mock | undefined {
  const mock = reporter.select('type').catchError(() => resolveMock(typeName, data, types));
  if (!mock) return undefined;
  for (const key of ['rate', 'qos'] as const) {
    if (key in data && mock.kind !== 'topic')
      reporter.reportError(`"${key}" is for a topic, but ${typeName} is ${KIND_LABELS[mock.kind]}`, [key]);
  }
  mock.steps.forEach((step, index) => checkStep(mock, step, reporter.select('steps', index)));
  return mock;
}
