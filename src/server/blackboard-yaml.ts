import { getErrorMessage } from '../util/errors.ts';
import type { Steps } from '../util/steps.ts';
import { formatYamlInSteps, formatYamlKey, YamlLengthError } from '../util/yaml-writer.ts';

/** The total length of the values in a result. It is sufficient for the largest payload. */
const MAX_VALUES_LENGTH = 2 * 2 ** 20;
/** A value up to this length is included even if the total is exceeded. */
const MAX_SHORT_VALUE_LENGTH = 256;

/** A `value` that exceeds `maxLength` or cannot be serialized, as a plug-in's object may, is replaced by a marker. */
function* formatEntryValue(value: unknown, maxLength: number): Steps<string> {
  try {
    return yield* formatYamlInSteps(value, maxLength, 1);
  } catch (error) {
    const reason =
      error instanceof YamlLengthError
        ? `the blackboard exceeds the result's limit of ${MAX_VALUES_LENGTH / 2 ** 20} MiB`
        : getErrorMessage(error);
    return yield* formatYamlInSteps(`(not shown: ${reason})`);
  }
}

/** Formats `blackboard` as YAML, with one key per line. */
export function* formatBlackboard(blackboard: Record<string, unknown>): Steps<string> {
  const lines: string[] = [];
  let remainingLength = MAX_VALUES_LENGTH;
  for (const key of Object.keys(blackboard)) {
    const text = yield* formatEntryValue(blackboard[key], Math.max(remainingLength, MAX_SHORT_VALUE_LENGTH));
    remainingLength -= text.length;
    lines.push(`${formatYamlKey(key, '\n')}: ${text}`);
    yield;
  }
  // An empty document would be parsed as null instead of a map.
  return lines.join('\n') || '{}';
}
