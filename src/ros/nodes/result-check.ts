import type { Failure } from '../../core/failure.ts';
import { createServerFailure } from '../client/server-error.ts';
import type { Message } from '../messages/message-type.ts';
import { EMPTY_TEST, type MessageTest } from './message-test.ts';
import type { ServerCall } from './server-call.ts';

/** Applies `test` to a result or a response. If `test` is omitted, a top-level `success` field must not be false. */
export function findResultFailure(
  result: Message,
  call: ServerCall,
  test: MessageTest = EMPTY_TEST,
): Failure | undefined {
  const testResult = test === EMPTY_TEST ? result.success !== false : test.evaluate(result);
  if (testResult === true) return undefined;
  const description = testResult || (test === EMPTY_TEST ? 'success = false' : test.describeEvaluation());
  return createServerFailure(
    testResult === false ? 'false' : 'no data',
    `${description} from ${call.getServerName()}`,
    result,
  );
}
