import type { Failure } from '../../core/failure.ts';
import { formatValue } from '../../util/values.ts';
import type { MessageType } from '../messages/message-type.ts';

const MAX_REQUEST_DESCRIPTION_LENGTH = 500;

/** Returns `failure` with the serialized goal or request in `bytes`, unless it could not be encoded or has no fields. */
export function addRequestToFailure(failure: Failure, type: MessageType, bytes: Uint8Array | undefined): Failure {
  if (!bytes || type.fields.length === 0) return failure;
  return { ...failure, request: formatValue(type.decode(bytes), MAX_REQUEST_DESCRIPTION_LENGTH) };
}
