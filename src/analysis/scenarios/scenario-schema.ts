import { z } from 'zod';
import { STATUSES } from '../../core/status.ts';
import {
  createEnumType,
  createMismatchError,
  createNumberType,
  millisecondsType,
  statusType,
} from '../../core/value-types.ts';
import {
  booleanSchema,
  createListSchema,
  createMapSchema,
  createMismatchOptions,
  createObjectSchema,
  createValueSchema,
  stringSchema,
  valuesSchema,
} from '../../library/data-schemas.ts';
import { mocksSchema } from '../../mocks/mock-schema.ts';
import { isMap } from '../../util/values.ts';

export const MAX_RUN_DURATION_MS = 86_400_000;

const runDurationType = createNumberType(
  'unsigned int',
  `milliseconds, from 0 to ${MAX_RUN_DURATION_MS}`,
  (value) => value >= 0 && value <= MAX_RUN_DURATION_MS,
);
const countType = createNumberType('int', 'a count, 0 or more', (value) => Number.isInteger(value) && value >= 0);

function parseRun(value: unknown): 'end' | number {
  if (typeof value === 'string' && value.trim().toLowerCase() === 'end') return 'end';
  try {
    return runDurationType.convert(value);
  } catch {
    throw createMismatchError(`"end", or milliseconds from 0 to ${MAX_RUN_DURATION_MS}`, value);
  }
}

const RUN_DURATION_SCHEMA = { type: 'number', minimum: 0, maximum: MAX_RUN_DURATION_MS };
const TICK_STATUS = { enum: STATUSES.filter((status) => status !== 'IDLE') };
const statusSchema = createValueSchema(statusType, TICK_STATUS);
const optionalValuesSchema = z.preprocess((input) => input ?? {}, valuesSchema).optional();

const stepSchema = createObjectSchema('a step', {
  halt: booleanSchema.nullish().describe('Halts the tree instead of ticking it.'),
  advance: createValueSchema(millisecondsType, { type: 'number', minimum: 0 })
    .nullish()
    .describe('Milliseconds by which the clock advances before the step.'),
  run: createValueSchema({ convert: parseRun }, { anyOf: [{ const: 'end' }, RUN_DURATION_SCHEMA] })
    .optional()
    .describe('Ticks at the tick rate until the tree completes, or for at most this many milliseconds.'),
  timeout: createValueSchema(runDurationType, RUN_DURATION_SCHEMA)
    .optional()
    .describe('Milliseconds after which "run: end" fails. By default 600000.'),
  error: booleanSchema.nullish().describe('The step must throw.'),
  status: statusSchema.optional().describe('The status that the last tick returns.'),
  events: createListSchema(stringSchema.transform((event) => event.trim().replace(/\s+/, ' ')))
    .optional()
    .describe('Every tick and halt of a scripted leaf, in order: "tick X" or "halt X".'),
  blackboard: optionalValuesSchema.describe('All entries of the root blackboard.'),
  blackboard_contains: optionalValuesSchema.describe('Some entries of the root blackboard, or some of their fields.'),
  nodes: createMapSchema(createValueSchema(createEnumType(...STATUSES), { enum: STATUSES }))
    .optional()
    .describe('The latest status of nodes, by ID, name or path.'),
  inputs: createMapSchema(createListSchema(valuesSchema))
    .optional()
    .describe('For a key of "leaves", its port values at each start in this step.'),
  sent: createMapSchema(createListSchema(z.unknown()))
    .optional()
    .describe('For a ROS name, each goal, request or message that the tree sent in this step.'),
  canceled: createMapSchema(createValueSchema(countType, { type: 'integer', minimum: 0 }))
    .optional()
    .describe("For an action's name, the number of goals that the tree canceled in this step."),
})
  .refine(({ halt, status }) => !halt || status === undefined, {
    path: ['status'],
    error: 'a step with "halt" has no status. Tick in a separate step',
  })
  .refine(({ halt, run }) => !halt || run === undefined, {
    path: ['run'],
    error: 'a step with "halt" does not run. Run in a separate step',
  })
  .refine(({ run, timeout: timeoutMs }) => timeoutMs === undefined || run === 'end', {
    path: ['timeout'],
    error: 'only a step with "run: end" has a timeout',
  });

const detailedResultSchema = createObjectSchema('a result', {
  status: statusSchema.optional().describe('By default SUCCESS.'),
  outputs: valuesSchema.optional().describe('The values that the tick writes, by port.'),
});

/** A status abbreviates `{status}`. The errors of both forms are reported without a union's alternatives. */
const resultSchema = z
  .unknown()
  .meta({ getAlternatives: () => [statusSchema, detailedResultSchema] })
  .transform((input, context) => {
    const { data, error } = (isMap(input) ? detailedResultSchema : statusSchema).safeParse(input);
    for (const { message, path } of error?.issues ?? []) context.addIssue({ code: 'custom', message, path });
    return typeof data === 'string' ? { status: data } : { ...data, status: data?.status ?? 'SUCCESS' };
  });

/** A path or inline mocks. `parseMocks` validates the latter. */
const mocksLayerSchema = z.unknown().meta({ getAlternatives: () => [stringSchema, mocksSchema] });

/** The schema of one scenario, with the keys of a scenario file. */
export const scenarioSchema = createObjectSchema('a scenario', {
  name: stringSchema.nullish().describe('Identifies the scenario in results.'),
  description: z.unknown().optional(),
  xml: stringSchema.optional().describe("The tree's text."),
  tree: stringSchema.optional().describe("The tree's file, relative to the scenario file."),
  tree_id: stringSchema.optional().describe("The tree to run, instead of the file's main one."),
  payload: valuesSchema.nullish().describe('The initial blackboard entries.'),
  leaves: createMapSchema(
    createListSchema(resultSchema).refine((results) => results.length > 0, 'a scripted leaf needs at least one status'),
  )
    .nullish()
    .describe('For an ID, a name or a path, the results of its successive ticks. The last one repeats.'),
  mocks: createListSchema(mocksLayerSchema)
    .optional()
    .describe('A mocks file, inline mocks, or a list of them in which later ones take precedence.'),
  parameters: optionalValuesSchema.describe('Parameters of the simulated robot and of the executor.'),
  sim: booleanSchema.optional().describe('Runs ROS leaves on the simulated robot. "mocks" and "parameters" imply it.'),
  error: z.literal('load', createMismatchOptions('"load"')).optional().describe('Loading the tree must fail.'),
  assert: createListSchema(stringSchema).optional().describe('Assertions that must hold in every run of the tree.'),
  steps: z.array(stepSchema, createMismatchOptions('a list of steps')).nullish(),
}).superRefine(
  ({ xml, tree, error, steps, assert, sim, mocks, parameters }, context) => {
    if ((xml === undefined) === (tree === undefined)) context.addIssue('a scenario needs either "xml" or "tree"');
    if (error && steps?.length) context.addIssue('a scenario with "error: load" has no steps');
    if (error && assert) context.addIssue('a scenario with "error: load" has no assertions');
    if (!error && !steps?.length && !assert?.length)
      context.addIssue(createMismatchError('a list of steps', steps).message);
    if (sim === false && (mocks ?? parameters))
      context.addIssue('a scenario with "sim: false" has no "mocks" or "parameters"');
  },
  // A misspelt key would otherwise also be reported as a missing one.
  { when: ({ issues }) => issues.length === 0 },
);

export type ScenarioData = z.output<typeof scenarioSchema>;
export type StepData = z.output<typeof stepSchema>;
