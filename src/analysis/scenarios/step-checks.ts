import type { Status } from '../../core/status.ts';
import type { Tree } from '../../core/tree.ts';
import { qualifyName } from '../../mocks/mock-loader.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import type { NodeFinder } from '../node-address.ts';
import { createPartialMessage, findDifferences, formatComparedValue, isEquivalent, parsePortText } from './matching.ts';
import type { Expectations } from './scenario.ts';
import type { ScriptedLeaves } from './scripted-leaves.ts';
import type { SentRecord } from './simulated-ros.ts';

/** The state after a step. */
export interface StepResult {
  /** Undefined after a halt. */
  readonly status: Status | undefined;
  readonly tree: Tree;
  readonly findNodes: NodeFinder;
  readonly leaves: ScriptedLeaves;
  readonly sentRecords: ReadonlyMap<string, SentRecord>;
  readonly mockNames: readonly string[];
}

/** Calls `compare` for each entry of the step's `key`. An exception is reported as a difference. */
function compareEntries<Expected>(
  key: string,
  entries: Readonly<Record<string, Expected>> | undefined,
  compare: (name: string, expected: Expected, path: string) => string[],
): string[] {
  return Object.entries(entries ?? {}).flatMap(([name, expected]) => {
    try {
      return compare(name, expected, `${key}.${name}`);
    } catch (error) {
      return `${key}.${name}: ${getErrorMessage(error)}`;
    }
  });
}

/** Returns undefined for a mock that the tree has not used. Throws for any other name that it has not used. */
function findSentRecord({ sentRecords, mockNames }: StepResult, name: string): SentRecord | undefined {
  const fullName = qualifyName(name);
  if (sentRecords.has(fullName) || mockNames.includes(fullName)) return sentRecords.get(fullName);
  throw new Error(`no leaf sends to ${fullName}.${formatSuggestion(fullName, [...sentRecords.keys(), ...mockNames])}`);
}

function compareRos({ sentMessages, cancelCounts }: Expectations, result: StepResult): string[] {
  return [
    ...compareEntries('sent', sentMessages, (name, expected, path) => {
      const record = findSentRecord(result, name);
      if (!record) return findDifferences([], expected, path);
      const actual = record.messages.map((bytes) => record.type.decode(bytes));
      const partialMessages = expected.map((message) => createPartialMessage(record.type, message));
      return findDifferences(actual, partialMessages, path);
    }),
    ...compareEntries('canceled', cancelCounts, (name, expected, path) =>
      findDifferences(findSentRecord(result, name)?.canceledGoalIds.size ?? 0, expected, path),
    ),
  ];
}

function compareNodes({ nodeStatuses, inputs }: Expectations, { tree, findNodes, leaves }: StepResult): string[] {
  return [
    ...compareEntries('nodes', nodeStatuses, (address, expected) =>
      findNodes(address)
        .flatMap((index) => tree.nodes[index] ?? [])
        .filter(({ status }) => status !== expected)
        .map(({ path, status }) => `expected ${path} to be ${expected}, found ${status}`),
    ),
    ...compareEntries('inputs', inputs, (address, expected, path) => {
      const records = leaves.inputs.get(address);
      if (!records) throw new Error('expected a key of "leaves". For a ROS leaf that is not scripted, use "sent"');
      const actual = records.map((values, index) =>
        Object.fromEntries(
          Object.entries(values).map(([port, value]) => [port, parsePortText(value, expected[index]?.[port])]),
        ),
      );
      return findDifferences(actual, expected, path);
    }),
  ];
}

/** Returns a description of each difference between `expected` and `result`. */
export function checkStep(expected: Expectations, result: StepResult): string[] {
  const { status, tree, leaves } = result;
  const blackboard = expected.blackboard || expected.partialBlackboard ? tree.board.getValues() : {};
  const differences: string[] = [];
  if (expected.status && status !== expected.status) differences.push(`expected ${expected.status}, found ${status}`);
  if (expected.events && !isEquivalent(leaves.events, expected.events))
    differences.push(`expected the events [${expected.events.join(', ')}], found [${leaves.events.join(', ')}]`);
  if (expected.blackboard && !isEquivalent(blackboard, expected.blackboard)) {
    const [expectedText, actualText] = [expected.blackboard, blackboard].map(formatComparedValue);
    differences.push(`expected the blackboard ${expectedText}, found ${actualText}`);
  }
  return [
    ...differences,
    ...findDifferences(blackboard, expected.partialBlackboard ?? {}, 'blackboard'),
    ...compareNodes(expected, result),
    ...compareRos(expected, result),
  ];
}
