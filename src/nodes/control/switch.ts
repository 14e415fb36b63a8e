import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createOptionalInputPort, type Input, type Port } from '../../core/ports.ts';
import { isComplete } from '../../core/status.ts';
import { anyType, stringType, type ValueType } from '../../core/value-types.ts';
import { areEqual } from '../../script/operators.ts';
import { parseBoolean, parseExactNumber } from '../../util/literals.ts';
import { Numeral } from '../../util/numeral.ts';
import { formatValue } from '../../util/values.ts';

/** A case or the variable, after a constant's name has been replaced by its value. */
interface CaseValue {
  readonly text: string;
  /** Undefined unless the value is a number, numeric text or a boolean. Boolean text is not numeric. */
  readonly number: number | bigint | undefined;
}

function toCaseValue(value: unknown): CaseValue {
  if (value instanceof Numeral) return value;
  if (typeof value === 'string') return { text: String(parseBoolean(value) ?? value), number: parseExactNumber(value) };
  if (typeof value === 'object') return { text: formatValue(value), number: undefined };
  return { text: stringType.convert(value), number: typeof value === 'bigint' ? value : Number(value) };
}

function createCaseValueType(constants: ReadonlyMap<string, unknown>): ValueType<CaseValue> {
  return {
    ...anyType,
    convert: (value) => toCaseValue(typeof value === 'string' ? (constants.get(value) ?? value) : value),
  };
}

function createCasePort(description: string): Port<Input<CaseValue | undefined>> {
  return {
    ...createOptionalInputPort(anyType, description),
    prepare: (context, name) =>
      createOptionalInputPort(createCaseValueType(context.constants), description).prepare(context, name),
  };
}

/** Returns the index of the first case with the text of `value`, or else with its number, or else `cases.length`. */
function findCaseIndex(
  value: CaseValue | undefined,
  cases: readonly (Input<CaseValue | undefined> | undefined)[],
): number {
  if (!value) return cases.length;
  for (let index = 0; index < cases.length; index++) if (cases[index]?.get()?.text === value.text) return index;
  for (let index = 0; index < cases.length; index++)
    if (areEqual(value.number ?? NaN, cases[index]?.get()?.number ?? NaN)) return index;
  return cases.length;
}

function defineSwitch(caseCount: number): NodeType {
  const casePortNames = Array.from({ length: caseCount }, (_, index) => `case_${index + 1}`);
  const ports: Record<string, Port<Input<CaseValue | undefined>>> = {
    variable: createCasePort('The value to compare, as text and then as a number.'),
  };
  casePortNames.forEach((name, index) => (ports[name] = createCasePort(`The value that selects child ${index + 1}.`)));
  return defineNode({
    id: `Switch${caseCount}`,
    kind: 'control',
    origin: 'btcpp',
    children: [caseCount + 1, caseCount + 1],
    isStateTransient: true,
    description:
      'Runs the child of the first case that equals the variable, or else its last child. A change of case halts the running child.',
    ports,
    createState: () => ({ selectedChildIndex: 0 }),
    create(node, boundPorts, state) {
      const cases = casePortNames.map((name) => boundPorts[name]);
      return {
        tick() {
          const index = findCaseIndex(boundPorts.variable?.get(), cases);
          const previousChild = node.child(state.selectedChildIndex);
          if (index !== state.selectedChildIndex && previousChild.running) previousChild.halt();
          state.selectedChildIndex = index;
          const status = node.child(index).tick();
          if (isComplete(status)) node.haltChildren();
          return status;
        },
      };
    },
  });
}

export const switchNodes = [2, 3, 4, 5, 6].map(defineSwitch);
