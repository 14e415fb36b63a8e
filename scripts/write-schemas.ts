import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createJsonSchemas } from '../src/analysis/json-schemas.ts';

for (const [fileName, schema] of Object.entries(createJsonSchemas()))
  writeFileSync(join(import.meta.dirname, '..', 'schemas', fileName), `${JSON.stringify(schema, undefined, 2)}\n`);
