import { deserialize, serialize } from 'node:v8';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { RosRunContext } from '../../src/ros/client/run-context.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { TestNetwork } from '../support/test-network.ts';
import { registry } from '../support/trees.ts';

const INCREMENT_XML = '<Script code="count += 1"/>';
const throttleCounter = (id: string, attributes = '') =>
  `<PipelineSequence><${id} ${attributes}>${INCREMENT_XML}</${id}><Sleep msec="inf"/></PipelineSequence>`;
const createSuccessCounterXml = (conditionXml: string) =>
  `<ReactiveSequence><ForceSuccess><Sequence>${conditionXml}${INCREMENT_XML}</Sequence></ForceSuccess><Sleep msec="inf"/></ReactiveSequence>`;

/** Returns `count` after each of 30 ticks, while the robot, the goal and the path change. */
function recordCounts(xml: string, shouldRestore: boolean): unknown[] {
  const testNetwork = new TestNetwork();
  const { session } = testNetwork.startExecutor();
  const transforms = testNetwork.createPublisher('/tf_static', 'tf2_msgs/msg/TFMessage', LATCHED);
  const { definition } = new TreeLibrary({ registry }).loadText(xml);
  const createTree = () => buildTree(definition, { clock: session.clock, services: [new RosRunContext(session)] });
  let tree = createTree();
  tree.board.set('count', 0);
  return Array.from({ length: 30 }, (_, index) => {
    const transform = { translation: { x: index * 0.3 } };
    transforms.publish({ transforms: [{ header: { frame_id: 'map' }, child_frame_id: 'base_link', transform }] });
    testNetwork.advance(100);
    const goal = { x: Math.floor(index / 8), y: 0 };
    const detourPoses = index % 10 === 5 ? [{ x: 9, y: 9 }] : [];
    tree.board.set('goal', goal);
    tree.board.set('path', { poses: [{ x: 0, y: 0 }, ...detourPoses, { x: 1, y: 0 }] });
    tree.tick();
    if (shouldRestore) {
      const snapshot = deserialize(serialize(tree.getSnapshot()));
      tree = createTree();
      tree.restoreSnapshot(snapshot);
    }
    return tree.board.get('count');
  });
}

test.each([
  throttleCounter('RateController', 'hz="2"'),
  throttleCounter('DistanceController'),
  throttleCounter('SpeedController', 'min_rate="2" max_rate="4"'),
  throttleCounter('GoalUpdatedController'),
  throttleCounter('PathLongerOnApproach', 'path="{path}"'),
  createSuccessCounterXml('<TimeExpired seconds="0.45"/>'),
  createSuccessCounterXml('<DistanceTraveled/>'),
  createSuccessCounterXml('<PathExpiringTimer seconds="0.25" path="{path}"/>'),
  createSuccessCounterXml('<GoalUpdated/>'),
  createSuccessCounterXml('<GlobalUpdatedGoal/>'),
])('a tree that is restored after every tick behaves like an uninterrupted one: %s', (xml) => {
  const expectedCounts = recordCounts(xml, false);
  expect(new Set(expectedCounts).size).toBeGreaterThan(3);
  expect(recordCounts(xml, true)).toEqual(expectedCounts);
});
