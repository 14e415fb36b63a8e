import { createRequire } from 'node:module';
import type * as Zod from 'zod';

/**
 * Creates the schemas of a leaves file, whose scalars are all strings. zod is loaded by this call and not by an import,
 * so that a command without a leaves file does not spend its start-up time on it.
 */
export function createLeavesSchemas() {
  const zod = createRequire(import.meta.url)('zod') as typeof Zod;
  /** YAML parses a key without a value as an empty string or null. */
  const allowEmpty = <Schema extends Zod.ZodType>(schema: Schema) =>
    zod.preprocess((value) => value || undefined, schema.optional()).optional();
  const createMapSchema = <Schema extends Zod.ZodType>(key: string, valueSchema: Schema) =>
    allowEmpty(zod.record(zod.string(), valueSchema, `Expected a map under "${key}", such as {name: value}.`));
  const missingNodeMessage = 'Expected a map with "node", such as "node: RosAction", or with "tree".';
  const createNameListSchema = (key: string) =>
    allowEmpty(
      zod.union(
        [zod.string(), zod.array(zod.string())],
        `Expected a list of port names under "${key}", such as [speed].`,
      ),
    );
  const commonFields = {
    description: allowEmpty(zod.string('Expected a string under "description". Quote text that starts with { or [.')),
    defaults: createMapSchema('defaults', zod.unknown()),
    optional: createNameListSchema('optional'),
  };
  const subtreeFields = {
    tree: zod.string('Expected XML under "tree", as in "tree: |" followed by indented lines.'),
    ...commonFields,
    inputs: createNameListSchema('inputs'),
    outputs: createNameListSchema('outputs'),
  };
  return {
    file: zod.looseObject(
      { constants: createMapSchema('constants', zod.unknown()) },
      'Expected a map from the names of leaves to their entries.',
    ),
    /** All other keys of an entry are ports of its base node. */
    entry: zod.looseObject(
      {
        node: zod.string(missingNodeMessage),
        ...commonFields,
        outputs: createMapSchema('outputs', zod.string('Expected a path into an output, such as result.error_code.')),
      },
      missingNodeMessage,
    ),
    /** An entry that has `tree` and no `node`. */
    subtreeEntry: zod.strictObject(subtreeFields, {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? `Unknown key "${issue.keys[0]}". An entry with "tree" may have: ${Object.keys(subtreeFields).join(', ')}.`
          : undefined,
    }),
  };
}

export type SubtreeEntryData = Zod.output<ReturnType<typeof createLeavesSchemas>['subtreeEntry']>;
export type EntryData = Zod.output<ReturnType<typeof createLeavesSchemas>['entry']>;
