import type { RunResult } from '../runtime/run-result.ts';
import { formatBlackboard } from '../server/blackboard-yaml.ts';
import { getErrorMessage } from '../util/errors.ts';
import { runSteps } from '../util/steps.ts';
import { isList } from '../util/values.ts';

export interface ResultFormatOptions {
  readonly json?: boolean;
  readonly printBlackboard?: boolean;
}

/** TypeScript's library does not declare `JSON.rawJSON`. */
const { rawJSON } = JSON as JSON & { rawJSON(this: void, text: string): unknown };

/** A replacer for the values that `JSON.stringify` rejects, or converts with a loss. */
function replaceJsonValue(_: string, value: unknown): unknown {
  if (typeof value === 'bigint') return rawJSON(String(value));
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set || (isList(value) && !Array.isArray(value)) ? Array.from(value) : value;
}

/** A `value` that cannot be serialized, such as a plug-in's circular object, is replaced by a marker. */
function formatJsonValue(value: unknown): string {
  try {
    return JSON.stringify(value, replaceJsonValue) ?? 'null';
  } catch (error) {
    return JSON.stringify(`(not shown: ${getErrorMessage(error)})`);
  }
}

/** Returns the fields of an ExecuteTree result on one line, with `blackboard` as an object. */
function formatJsonResult({ status, message, failures, blackboard }: RunResult): string {
  const entries = Object.entries(blackboard).map(([key, value]) => `${JSON.stringify(key)}:${formatJsonValue(value)}`);
  const otherFields = JSON.stringify({ node_status: status, return_message: message, failures }).slice(1, -1);
  return `{${otherFields},"blackboard":{${entries.join()}}}`;
}

/** Returns the text that `run` prints last on standard output. */
export function formatRunResult(result: RunResult, { json, printBlackboard }: ResultFormatOptions): string {
  if (json) return formatJsonResult(result);
  if (!printBlackboard) return result.message;
  const blackboardYaml = runSteps(formatBlackboard(result.blackboard));
  return `${result.message}\nBlackboard:\n${blackboardYaml.replace(/^/gm, '  ')}`;
}
