import { z } from 'zod';

const nodeIndexSchema = z.int().nonnegative();
const forcedStatusSchema = z.enum(['SUCCESS', 'FAILURE']);

const breakpointSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('node'), node: nodeIndexSchema }),
  z.strictObject({ kind: z.literal('failure') }),
  z.strictObject({ kind: z.literal('script'), source: z.string() }),
]);

/** `runNumber` prevents a command from being applied to a later run, whose node indices can differ. */
function createCommandSchema<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.strictObject({ type: z.literal(type), runNumber: z.int(), ...shape });
}

const commandSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('getState') }),
  createCommandSchema('pause', {}),
  createCommandSchema('resume', {}),
  createCommandSchema('step', {}),
  createCommandSchema('addBreakpoint', { breakpoint: breakpointSchema }),
  createCommandSchema('removeBreakpoint', { id: z.int() }),
  createCommandSchema('forceResult', { node: nodeIndexSchema, status: forcedStatusSchema, isRepeated: z.boolean() }),
  createCommandSchema('clearForcedResult', { node: nodeIndexSchema }),
  /** `key` is as in a `write` event, and `value` is YAML. */
  createCommandSchema('setEntry', { key: z.string(), value: z.string() }),
]);

export type DebugCommand = z.infer<typeof commandSchema>;
export type RunCommand = Exclude<DebugCommand, { type: 'getState' }>;
export type BreakpointDefinition = z.infer<typeof breakpointSchema>;
export type ForcedStatus = z.infer<typeof forcedStatusSchema>;

/** The response to every command. */
export interface DebugState {
  /** The number of the latest run, from 1. It is 0 before the first run. */
  readonly runNumber: number;
  readonly phase: 'idle' | 'running' | 'paused';
  readonly pauseReason?: string;
  readonly tickCount: number;
  readonly breakpoints: readonly { readonly id: number; readonly description: string }[];
  readonly forcedResults: readonly { readonly node: number; readonly description: string }[];
}

export function parseCommand(input: unknown): DebugCommand {
  const { data, error } = commandSchema.safeParse(input);
  if (error) throw new Error(`The command is invalid:\n${z.prettifyError(error)}`);
  return data;
}
