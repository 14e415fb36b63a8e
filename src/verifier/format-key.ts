/** Returns a different string for each plain value. JSON would merge NaN, undefined and null. */
export function formatKey(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'boolean') return value ? 't' : 'f';
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (Array.isArray(value)) return `[${value.map(formatKey).join()}]`;
  let key = '{';
  for (const name in value) key += `${name.length}${name}:${formatKey(Reflect.get(value, name))},`;
  return `${key}}`;
}
