import { parsePortValue, parseReference, type PortValue } from '../../core/port-context.ts';
import { isMap } from '../../util/values.ts';
import { parseUntypedYaml } from '../../util/yaml.ts';

/** Quotes each unquoted `{@key}` and `{list[0]}`: a plain scalar in a YAML map cannot start with `@` or contain `[`. */
export function quoteRootReferences(text: string): string {
  return text.replace(
    /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?<=[:,[-]\s{0,9})(\{(?:\s*@|[^:,{}'"\n[]+\[)[^:,{}'"\n]+\})(?=\s*(?:[,\]}#]|$))/gm,
    (match, reference?: string) => (reference ? `"${reference}"` : match),
  );
}

/** YAML parses an unquoted `{name}` as a map with one key and no value. Returns that reference as text. */
function findUnquotedReference(map: Record<string, unknown>): string | undefined {
  const [firstEntry, secondEntry] = Object.entries(map);
  if (!firstEntry || secondEntry || firstEntry[1] !== null) return undefined;
  const text = `{${firstEntry[0]}}`;
  return parseReference(text) === undefined ? undefined : text;
}

/**
 * Converts untyped YAML data, in which every scalar is a string, to a port value.
 *
 * @param ownerName the name of the port or field that has the value, which `{=}` abbreviates
 */
export function toPortValue(data: unknown, ownerName: string): PortValue {
  const convertItem = (item: unknown, name: string) => (item === null ? null : toPortValue(item, name));
  if (Array.isArray(data)) return { kind: 'template', structure: data.map((item) => convertItem(item, ownerName)) };
  if (!isMap(data)) return parsePortValue(String(data ?? ''), ownerName);
  const reference = findUnquotedReference(data);
  if (reference) return parsePortValue(reference, ownerName);
  const fields = Object.entries(data).map(([name, item]) => [name, convertItem(item, name)] as const);
  return { kind: 'template', structure: Object.fromEntries(fields) };
}

/** Parses a literal that is a YAML map or list. Returns any other value, such as a pose with semicolons, unchanged. */
export function parseTemplate(value: PortValue, ownerName: string): PortValue {
  if (value.kind !== 'literal' || !/^\s*([[{]|- |\w+:\s)/.test(value.text)) return value;
  return toPortValue(parseUntypedYaml(quoteRootReferences(value.text)), ownerName);
}
