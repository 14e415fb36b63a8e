import { Status } from '../../src/core/status.ts';
import { getControlTraits } from '../../src/core/traits.ts';
import { EventMigration, migrateOutline } from '../../src/recording/migration.ts';
import { createRepeatEvent, createTestOutline, createTransitionEvent } from '../reporting/support.ts';
import { createTreeXml } from '../support/trees.ts';

const { IDLE, SUCCESS, FAILURE } = Status;
const NO_DATA = { reason: 'no data', message: '' };
const FALSE = { reason: 'false', message: '' };

function migrateEvents(xml: string, events) {
  const migration = new EventMigration(createTestOutline(xml));
  return events.flatMap((event) => migration.migrateEvent(event));
}

test.each([
  ...['Sequence', 'AsyncSequence', 'SequenceStar', 'SequenceWithMemory', 'ReactiveSequence', 'PipelineSequence'],
  ...['Fallback', 'AsyncFallback', 'FallbackWithMemory', 'ReactiveFallback', 'Parallel', 'ParallelAll', 'RoundRobin'],
])('the derived traits of %s equal its declared traits', (id) => {
  const treeXml = createTreeXml('Main', `<${id}><AlwaysSuccess/></${id}>`);
  const [declaredNode] = createTestOutline(
    `<root BTCPP_format="${id === 'SequenceStar' ? 3 : 4}">${treeXml}</root>`,
  ).nodes;
  const recordedNode = { id, name: id, kind: declaredNode.kind, parent: -1, file: '', line: 1, ports: {} };
  const [migratedNode] = migrateOutline({ id: 'Main', nodes: [recordedNode] }).nodes;
  expect(getControlTraits(migratedNode)).toEqual(getControlTraits(declaredNode));
});

test('transitions from FAILURE to IDLE and back become a failure event and one repeat', () => {
  const events = migrateEvents('<AlwaysFailure/>', [
    createTransitionEvent(0, 0, IDLE, FAILURE, NO_DATA),
    createTransitionEvent(1, 0, FAILURE, IDLE),
    createTransitionEvent(1, 0, IDLE, FAILURE, FALSE),
  ]);
  expect(events).toMatchObject([
    { sequence: 0, type: 'transition', failure: NO_DATA },
    { sequence: 1, type: 'failure', failure: FALSE },
    { sequence: 2, type: 'repeat', status: FAILURE, count: 1 },
  ]);
});

test('a Sequence that repeats its FAILURE at an earlier child gets a failure event with that child as its cause', () => {
  const events = migrateEvents('<Sequence><AlwaysSuccess/><AlwaysFailure/></Sequence>', [
    createTransitionEvent(0, 1, IDLE, SUCCESS),
    createTransitionEvent(0, 2, IDLE, FAILURE, FALSE),
    createTransitionEvent(0, 0, IDLE, FAILURE),
    createRepeatEvent(1, 0, FAILURE, 1),
    createTransitionEvent(2, 1, SUCCESS, FAILURE, FALSE),
    createRepeatEvent(3, 0, FAILURE, 1),
  ]);
  expect(events.filter(({ node }) => node === 0)).toMatchObject([
    { type: 'transition', causes: [2] },
    { type: 'repeat' },
    { type: 'failure', causes: [1] },
    { type: 'repeat' },
  ]);
});
