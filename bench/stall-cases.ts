// The requests that the sections `holds` and `stalls` send to a node whose tree is running.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Message } from '../src/ros/messages/message-type.ts';
import { createMixedTree, writeTemporaryFile } from './support.ts';

export interface StallCase {
  readonly title: string;
  /** An ExecuteTree goal. If undefined, the request is to `~/list_trees`. */
  readonly goal?: Message;
  /** The running tree first stores a 4K image on its blackboard. */
  readonly hasImage?: boolean;
  readonly needsLibrary?: boolean;
  readonly isRecorded?: boolean;
}

/** Cancels its goal whenever `danger` becomes true, and never completes. */
export const GUARD_XML = `<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence>
  <TopicCondition topic_name="danger" type="std_msgs/msg/Bool" test="!msg.data" max_age="inf"/>
  <RosAction action_name="work" type="example_interfaces/action/Fibonacci"/>
</ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>`;
export const IMAGE_GUARD_XML = `<Sequence>
  <WaitForTopic topic_name="image" type="sensor_msgs/msg/Image" message="{image}"/>${GUARD_XML}
</Sequence>`;

/** Returns a directory with 5,000 tree files. */
export function createLargeLibrary(): string {
  const directory = join(dirname(writeTemporaryFile('empty')), 'library');
  mkdirSync(directory, { recursive: true });
  for (let index = 0; index < 5000; index++) writeTemporaryFile(`library/Tree${index}.xml`, '<AlwaysSuccess/>');
  return directory;
}

/** Every valid tree starts with the guard, which therefore continues after the preemption. */
export function createStallCases(): StallCase[] {
  const createGoal = (bodyXml: string) => ({ tree_xml: `<Sequence>${GUARD_XML}${bodyXml}</Sequence>` });
  const createMixedGoal = (nodeCount: number) => ({
    tree_xml: createMixedTree(nodeCount).replace('<Sequence>', `<Sequence>${GUARD_XML}`),
  });
  const createPayloadGoal = (payload: string) => ({ tree_xml: GUARD_XML, payload });
  const createPath = (poseCount: number) => `<FollowPath path="${'{x: 1.5, y: 2}; '.repeat(poseCount)}{x: 0, y: 0}"/>`;
  const createScript = (statementCount: number) => `<Script code="${'a := a + 1; '.repeat(statementCount)}a"/>`;
  const poses = Array.from({ length: 45_000 }, (_, index) => ({ x: index, y: 0.5 }));
  const manyKeys = Array.from({ length: 7000 }, (_, index) => `k${index}: 1`);
  return [
    { title: 'a small goal', goal: createGoal('') },
    { title: '10 MB of tree_xml', goal: createGoal(`<AlwaysSuccess name="${'n'.repeat(1000)}"/>`.repeat(10_000)) },
    { title: '99,000 nodes', goal: createMixedGoal(99_000) },
    { title: '99,000 unknown nodes', goal: createGoal('<Unknown/>'.repeat(99_000)) },
    { title: 'a path literal of 4 KB', goal: createGoal(createPath(250)) },
    { title: 'a path literal of 1 MB', goal: createGoal(createPath(65_000)) },
    { title: 'a script of 4 KB', goal: createGoal(createScript(335)) },
    { title: 'a script of 1 MB', goal: createGoal(createScript(85_000)) },
    { title: 'a YAML payload of 7,000 keys', goal: createPayloadGoal(manyKeys.join('\n')) },
    { title: 'a YAML payload of 1 MB', goal: createPayloadGoal(`poses:\n${'- {x: 1.5, y: 2}\n'.repeat(60_000)}`) },
    { title: 'a JSON payload of 1 MB', goal: createPayloadGoal(JSON.stringify({ poses })) },
    { title: 'a misspelt name, 5,000 files', goal: { target_tree: 'Tre1' }, needsLibrary: true },
    { title: 'list_trees, 5,000 files', needsLibrary: true },
    { title: 'preempting a 4K image', goal: createGoal(''), hasImage: true },
    { title: 'recording 50,000 nodes', goal: createMixedGoal(50_000), isRecorded: true },
  ];
}
