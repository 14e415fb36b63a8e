import { compileFunction } from 'node:vm';

/**
 * Compiles a function with its own code for each field of one message type. V8 optimises it for that type, whereas a
 * shared loop over the fields would look up every property by name. Names and values are only ever arguments, so no
 * text of a message definition is part of the source.
 *
 * @param source a function expression. It reads the properties of `bindings`, and those of `fields[2]` with the suffix `2`
 */
export function compileUnrolledFunction<Compiled>(
  source: string,
  bindings: object,
  fields: readonly object[],
): Compiled {
  const entries = [
    ...Object.entries(bindings),
    ...fields.flatMap((field, index) => Object.entries(field).map(([name, value]) => [`${name}${index}`, value])),
  ];
  const bindValues = compileFunction(
    `return ${source};`,
    entries.map(([name]) => name as string),
  );
  return bindValues(...entries.map(([, value]) => value)) as Compiled;
}
