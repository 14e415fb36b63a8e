import { z } from 'zod';
import { booleanType, createMismatchError, stringType, type ValueType } from '../core/value-types.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { isMap } from '../util/values.ts';

/** Metadata for the forms that a schema's own code accepts, which zod cannot derive for a JSON Schema. */
export interface SchemaAlternatives {
  readonly acceptsSingleItem?: boolean;
  readonly getAlternatives?: () => z.ZodType[];
}

/** Returns zod options that report a type mismatch as "expected `expected`, found ...". */
export function createMismatchOptions(expected: string) {
  return { error: ({ input }: { readonly input?: unknown }) => createMismatchError(expected, input).message };
}

/**
 * Returns a schema with the conversions and messages of a port type, so that `True` and `success` are accepted.
 *
 * @param jsonSchema the canonical form of the value, for editors
 */
export function createValueSchema<Value>(type: Pick<ValueType<Value>, 'convert'>, jsonSchema: z.GlobalMeta) {
  return z
    .unknown()
    .meta(jsonSchema)
    .transform((input, context) => {
      try {
        return type.convert(input);
      } catch (error) {
        context.addIssue({ code: 'custom', message: getErrorMessage(error), continue: false });
        return z.NEVER;
      }
    });
}

/** Returns a schema for a list, in which a single item may omit the brackets and null is empty. */
export function createListSchema<Item extends z.ZodType>(item: Item) {
  return z.preprocess((input) => [input ?? []].flat(), z.array(item).meta({ acceptsSingleItem: true }));
}

/** Returns a schema for a map with arbitrary keys. */
export function createMapSchema<Value extends z.ZodType>(value: Value) {
  return z.record(z.string(), value, createMismatchOptions('a map'));
}

/** Returns a schema for a map that rejects unknown keys with a spelling suggestion. */
export function createObjectSchema<Shape extends z.ZodRawShape>(label: string, shape: Shape) {
  const keys = Object.keys(shape);
  const describeUnknownKey = (key: string): string =>
    `${label} has no "${key}".${formatSuggestion(key, keys) || ` Its keys are: ${keys.join(', ')}.`}`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map(describeUnknownKey).join(' ')
        : createMismatchError(`a map for ${label}`, issue.input).message,
  });
}

export const booleanSchema = createValueSchema(booleanType, { type: 'boolean' });
export const stringSchema = createValueSchema(stringType, { type: ['string', 'number'] });
/** A map of arbitrary values, which is not copied. */
export const valuesSchema = z
  .custom<Record<string, unknown>>(isMap, createMismatchOptions('a map'))
  .meta({ type: 'object' });
