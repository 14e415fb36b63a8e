import { z } from 'zod';
import type { SchemaAlternatives } from '../library/data-schemas.ts';
import { createLeavesSchemas } from '../library/leaves-schema.ts';
import { mocksSchema } from '../mocks/mock-schema.ts';
import { scenarioSchema } from './scenarios/scenario-schema.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Replaces the `SchemaAlternatives` in a schema's metadata by JSON Schema keywords. */
function expandAlternatives({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  const { acceptsSingleItem, getAlternatives } = jsonSchema as SchemaAlternatives;
  delete jsonSchema.acceptsSingleItem;
  delete jsonSchema.getAlternatives;
  if (getAlternatives) jsonSchema.anyOf = getAlternatives().map(convertSchema);
  if (!acceptsSingleItem) return;
  const items = jsonSchema.items as JsonSchema;
  jsonSchema.anyOf = [{ type: 'array', items }, items, { type: 'null' }];
  delete jsonSchema.type;
  delete jsonSchema.items;
}

function convertSchema(schema: z.ZodType): JsonSchema {
  const options = { target: 'draft-7', io: 'input', unrepresentable: 'any', override: expandAlternatives } as const;
  const jsonSchema: JsonSchema = { ...z.toJSONSchema(schema, options) };
  delete jsonSchema.$schema;
  return jsonSchema;
}

/** Returns the JSON Schemas of the YAML files, by file name. They derive from the schemas that validate those files. */
export function createJsonSchemas(): Record<string, object> {
  const { file, entry, subtreeEntry } = createLeavesSchemas();
  const $schema = 'http://json-schema.org/draft-07/schema#';
  const scenario = { $ref: '#/definitions/scenario' };
  return {
    'leaves.schema.json': {
      $schema,
      title: 'bt_executor leaves',
      ...convertSchema(file.catchall(z.union([entry, subtreeEntry]))),
    },
    'mocks.schema.json': { $schema, title: 'bt_executor mocks', ...convertSchema(mocksSchema) },
    'scenarios.schema.json': {
      $schema,
      title: 'bt_executor scenarios',
      anyOf: [scenario, { type: 'array', items: scenario }],
      definitions: { scenario: convertSchema(scenarioSchema) },
    },
  };
}
