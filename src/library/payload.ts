import { LoadError } from '../loader/diagnostics.ts';
import { MAX_PAYLOAD_BYTES } from '../loader/limits.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatValue, isMap } from '../util/values.ts';
import { parseTypedYaml, YamlSyntaxError } from '../util/yaml.ts';
import { readSource } from './files.ts';
import { assertValidYaml } from './located-data.ts';

export type Payload = Readonly<Record<string, unknown>>;

/** Parses the YAML or JSON map that initializes a blackboard. */
export function parsePayload(text: string): Payload {
  try {
    if (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES)
      throw new Error(`it is larger than the limit of ${MAX_PAYLOAD_BYTES / 2 ** 20} MiB`);
    const payload = (text.trim() === '' ? undefined : parseTypedYaml(text.replace(/^\uFEFF/, ''))) ?? {};
    if (!isMap(payload)) throw new Error(`expected a map such as {speed: 0.5}, found ${formatValue(payload)}`);
    return payload;
  } catch (error) {
    throw new Error(`Invalid payload: ${getErrorMessage(error)}.`, { cause: error });
  }
}

/** Reads a payload from a YAML or JSON file, or throws a LoadError. */
export function readPayloadFile(path: string): Payload {
  const source = readSource(path);
  try {
    return parsePayload(source.text);
  } catch (error) {
    const { cause } = error as Error;
    if (cause instanceof YamlSyntaxError) assertValidYaml(source, [cause.documentError]);
    throw new LoadError([{ file: source.name, line: 1, column: 1, message: getErrorMessage(error) }]);
  }
}
