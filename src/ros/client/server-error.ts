import type { Failure, FailureReason } from '../../core/failure.ts';
import { isMap } from '../../util/values.ts';
import type { Message } from '../messages/message-type.ts';

/** The fields of a result or a response that commonly contain an error message. */
const ERROR_MESSAGE_FIELDS = ['error_msg', 'error_message', 'error_string', 'return_message', 'message', 'error'];

/**
 * Creates a failure from `summary`, and from the error code and the error message in a server's result or response.
 * The message may be in a nested message, such as `status.message`.
 */
export function createServerFailure(reason: FailureReason, summary: string, result: Message): Failure {
  const errorMessage = [result, ...Object.values(result).filter(isMap)]
    .flatMap((message) => ERROR_MESSAGE_FIELDS.map((field) => message[field]))
    .find((value) => typeof value === 'string' && value !== '');
  const code = typeof result.error_code === 'number' ? result.error_code : undefined;
  return { reason, message: errorMessage ? `${summary}: ${String(errorMessage)}` : summary, ...(code ? { code } : {}) };
}
