import { z } from 'zod';
import { createEnumType, createNumberType } from '../core/value-types.ts';
import {
  createListSchema,
  createMismatchOptions,
  createObjectSchema,
  createValueSchema,
  stringSchema,
} from '../library/data-schemas.ts';
import { qosType } from '../ros/nodes/ports.ts';

const MAX_MOCK_COUNT = 1000;
const MAX_STEP_COUNT = 10_000;
const MAX_RATE_HZ = 1000;
const OUTCOMES = ['succeed', 'abort', 'reject', 'hang'] as const;

const delayType = createNumberType('double', 'seconds, 0 or more', (value) => value >= 0 && value < Infinity);
const rateType = createNumberType(
  'double',
  `a rate from 0 to ${MAX_RATE_HZ} Hz`,
  (value) => value >= 0 && value <= MAX_RATE_HZ,
);

const stepSchema = createObjectSchema('a step', {
  delay: createValueSchema(delayType, { type: 'number', minimum: 0 })
    .optional()
    .describe("Seconds from the request to its outcome, or from a topic's previous step."),
  outcome: createValueSchema(createEnumType(...OUTCOMES), { enum: OUTCOMES })
    .optional()
    .describe('By default succeed. Only an action can abort or reject. On hang, a topic stops publishing.'),
  result: z.unknown().optional().describe("An action's result."),
  feedback: createListSchema(z.unknown())
    .optional()
    .describe("An action's feedback messages, which are evenly spaced over the delay."),
  response: z.unknown().optional().describe("A service's response."),
  message: z.unknown().optional().describe("A topic's message."),
});

const mockSchema = createObjectSchema('a mock', {
  type: stringSchema
    .optional()
    .describe('package/action/Name, package/srv/Name or package/msg/Name. By default that of the overridden mock.'),
  steps: createListSchema(stepSchema)
    .refine((steps) => steps.length > 0, 'a mock needs at least one step')
    .refine((steps) => steps.length <= MAX_STEP_COUNT, `there are more steps than the limit of ${MAX_STEP_COUNT}`)
    .optional()
    .describe('Each request takes the next step, and the last step repeats.'),
  rate: createValueSchema(rateType, { type: 'number', minimum: 0, maximum: MAX_RATE_HZ })
    .optional()
    .describe('The rate in Hz at which a topic repeats its message. By default 10. At 0, each is published once.'),
  qos: createValueSchema(qosType, { enum: ['reliable', 'best_effort', 'latched'] })
    .optional()
    .describe("A topic's QoS. By default reliable, or latched if the rate is 0."),
});

/** The schema of a mocks file. Messages are validated separately, against their types. */
export const mocksSchema = z
  .record(z.string(), mockSchema, createMismatchOptions('a map from ROS names to mocks'))
  .refine(
    (mocks) => Object.keys(mocks).length <= MAX_MOCK_COUNT,
    `there are more mocks than the limit of ${MAX_MOCK_COUNT}`,
  );

export type MockData = z.output<typeof mockSchema>;
export type MockStep = z.output<typeof stepSchema>;
