import { isDeepStrictEqual } from 'node:util';
import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOutputPort } from '../../core/ports.ts';
import { isComplete, Status } from '../../core/status.ts';
import { booleanType, integerType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import {
  getBearing,
  getPathLength,
  getPlanarDistance,
  yawToQuaternion,
  type Path,
  type PoseStamped,
} from '../../ros/messages/geometry.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { formatCount } from '../../util/text.ts';
import { createGeometryPorts, EMPTY_PATH, nonNegativeNumberType } from './ports.ts';
import { TransformReader } from './robot-locator.ts';

/** Ends `path` at `distance` metres from its goal, oriented towards the goal. At least two poses remain. */
function truncatePath(path: Path, distance: number): Path {
  const goal = path.poses.at(-1)?.pose.position;
  if (!goal) return path;
  const lastIndex = path.poses.findLastIndex(({ pose }) => getPlanarDistance(pose.position, goal) >= distance);
  const poses = path.poses.slice(0, Math.max(lastIndex + 1, 2));
  const { header, pose } = poses.pop() as PoseStamped;
  poses.push({ header, pose: { ...pose, orientation: yawToQuaternion(getBearing(pose.position, goal)) } });
  return { ...path, poses };
}

export function measurePath({ poses }: Path, startIndex = 0): number {
  return getPathLength(poses.slice(startIndex).map(({ pose }) => pose.position));
}

export function createPathNodes(types: TypeCatalog): NodeType[] {
  const { createPathPort } = createGeometryPorts(types);

  const TruncatePath = defineNode({
    id: 'TruncatePath',
    kind: 'action',
    origin: 'nav2',
    possibleStatuses: [Status.SUCCESS],
    description: 'Shortens a path so that it ends at a distance from its goal, facing it.',
    ports: {
      input_path: createPathPort('The path.', 'empty'),
      distance: createInputPort(nonNegativeNumberType, 'Metres.', '1.0'),
      output_path: createOutputPort('The truncated path.', 'Path'),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      return {
        tick() {
          ports.output_path.set(truncatePath(ports.input_path.get(session), ports.distance.get()));
          return Status.SUCCESS;
        },
      };
    },
  });

  const PathLongerOnApproach = defineNode({
    id: 'PathLongerOnApproach',
    kind: 'decorator',
    origin: 'nav2',
    createAbstractBehaviour: (node, decideTest) => ({
      tick() {
        if (decideTest('the path is a detour')) return node.child().tick();
        node.haltChildren();
        return Status.SUCCESS;
      },
    }),
    description:
      'Runs its child when, near the goal, a much longer path replaces the previous one. Otherwise it succeeds.',
    ports: {
      path: createPathPort('The path.', 'empty'),
      prox_len: createInputPort(nonNegativeNumberType, 'A path shorter than this many metres is near the goal.', '3.0'),
      length_factor: createInputPort(
        nonNegativeNumberType,
        'The minimum ratio of the new length to the previous.',
        '2.0',
      ),
    },
    createState: () => ({ previousPath: EMPTY_PATH }),
    create(node, ports, state) {
      const { session } = node.tree.getService(RosRunContext);
      const child = node.child();
      const isDetour = (previousPath: Path, newPath: Path): boolean =>
        newPath.poses.length !== previousPath.poses.length &&
        isDeepStrictEqual(newPath.poses.at(-1)?.pose, previousPath.poses.at(-1)?.pose, { skipPrototype: true }) &&
        measurePath(previousPath) < ports.prox_len.get() &&
        measurePath(newPath) > measurePath(previousPath) * ports.length_factor.get();
      return {
        tick() {
          const newPath = ports.path.get(session);
          const status = isDetour(state.previousPath, newPath) ? child.tick() : Status.SUCCESS;
          if (!isComplete(status)) return status;
          // The path may have become short again while the child was RUNNING.
          child.halt();
          state.previousPath = newPath;
          return status;
        },
      };
    },
  });

  const GetPoseFromPath = defineNode({
    id: 'GetPoseFromPath',
    kind: 'action',
    origin: 'nav2',
    possibleStatuses: [Status.SUCCESS, Status.FAILURE],
    description: 'Outputs one pose of a path. Fails if the index is out of range.',
    ports: {
      path: createPathPort('The path.', 'empty'),
      index: createInputPort(integerType, 'Zero-based. A negative index counts from the end.', '0'),
      pose: createOutputPort("The pose. If it has no frame, it gets the path's.", 'PoseStamped'),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      return {
        tick() {
          const { header, poses } = ports.path.get(session);
          const pose = poses.at(ports.index.get());
          if (!pose) {
            const message = `index ${ports.index.get()} is out of range for ${formatCount(poses.length, 'pose')}`;
            return node.fail({ reason: 'false', message });
          }
          ports.pose.set({ ...pose, header: { ...pose.header, frame_id: pose.header.frame_id || header.frame_id } });
          return Status.SUCCESS;
        },
      };
    },
  });

  const ConcatenatePaths = defineNode({
    id: 'ConcatenatePaths',
    kind: 'action',
    origin: 'nav2',
    possibleStatuses: [Status.SUCCESS, Status.FAILURE],
    canBePending: true,
    description: 'Appends one path to another. Fails if both are empty.',
    ports: {
      input_path1: createPathPort('The first path.', 'empty'),
      input_path2: createPathPort('The second path.', 'empty'),
      allow_frame_transform: createInputPort(
        booleanType,
        "Whether a second path in another frame is transformed to the first path's. Otherwise the node fails.",
        'false',
      ),
      output_path: createOutputPort('The concatenated path.', 'Path'),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      const transforms = new TransformReader(node);
      return {
        tick() {
          const [firstPath, secondPath] = [ports.input_path1.get(session), ports.input_path2.get(session)];
          const header = firstPath.header.frame_id ? firstPath.header : secondPath.header;
          const secondFrame = secondPath.header.frame_id || header.frame_id;
          let secondPoses = secondPath.poses;
          if (firstPath.poses.length + secondPoses.length === 0)
            return node.fail({ reason: 'false', message: 'input_path1 and input_path2 are both empty' });
          if (secondPoses.length > 0 && secondFrame !== header.frame_id) {
            if (!ports.allow_frame_transform.get()) {
              const message = `the frames "${header.frame_id}" and "${secondFrame}" differ, and allow_frame_transform is false`;
              return node.fail({ reason: 'false', message });
            }
            const framedPoses = secondPoses.map(({ pose }) => ({ header: secondPath.header, pose }));
            const transformedPoses = transforms.transformPoses(framedPoses, header.frame_id);
            if (typeof transformedPoses === 'string') return transformedPoses;
            secondPoses = transformedPoses;
          }
          ports.output_path.set({ header, poses: [...firstPath.poses, ...secondPoses] });
          return Status.SUCCESS;
        },
        reset: () => transforms.reset(),
      };
    },
  });

  return [TruncatePath, PathLongerOnApproach, GetPoseFromPath, ConcatenatePaths];
}
