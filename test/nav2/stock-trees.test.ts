import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkLibrary } from '../../src/analysis/check.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../../src/library/default-registry.ts';
import { detectNav2Release, NAV2_RELEASES } from '../../src/nav2/release.ts';
import { createNav2Fixture } from './fixture.ts';

/** Has a checkout of ros-navigation/navigation2 for each branch: humble/, jazzy/, kilted/, lyrical/ and main/. */
const SOURCES_DIRECTORY = process.env.NAV2_SOURCES_DIRECTORY;

const goal = { x: 6, y: 3 };
const PAYLOAD = { goal, goals: [{ x: 3, y: 0 }, goal] };
/** The trees that do not end at `goal`. follow_point.xml stays a metre from it, and never completes. */
const EXPECTED_OUTCOMES_BY_FILE = {
  'follow_point.xml': [undefined, '5.1, 2.5'],
  'odometry_calibration.xml': ['SUCCESS', '0, 0'],
};

/** Returns each node of a palette file, with the names, directions and defaults of its ports. */
function readPalette(file: string) {
  const elements = readFileSync(file, 'utf8').matchAll(
    /<(Action|Condition|Control|Decorator) ID="(\w+)"\s*(?:\/>|>(.*?)<\/\1>)/gs,
  );
  return [...elements].map(([, kind, id, bodyXml = '']) => ({
    id,
    kind: kind.toLowerCase(),
    ports: [...bodyXml.matchAll(/<(\w+)_port([^>]*)>/g)].map(([, direction, attributes]) => ({
      direction,
      name: /name="(\w+)"/.exec(attributes)[1],
      defaultText: /default="([^"]*)"/.exec(attributes)?.[1].replaceAll('&quot;', ''),
    })),
  }));
}

if (!SOURCES_DIRECTORY) test.skip('Nav2’s stock trees (skipped, because NAV2_SOURCES_DIRECTORY is not set)', () => {});

for (const release of SOURCES_DIRECTORY ? NAV2_RELEASES : []) {
  const branchDirectory = join(SOURCES_DIRECTORY, release === 'rolling' ? 'main' : release);
  const treesDirectory = join(branchDirectory, 'nav2_bt_navigator/behavior_trees');
  const treeFiles = readdirSync(treesDirectory).filter((name) => name.endsWith('.xml'));
  const releaseTypes = createDefaultTypeCatalog([branchDirectory]);

  test(`the nav2_msgs of ${release} is identified`, () => {
    expect(detectNav2Release(releaseTypes)).toBe(release);
  });

  test(`every node and port in the palette of ${release} is built in, with the same default`, () => {
    const { nodes } = createDefaultRegistry(releaseTypes);
    const palette = readPalette(join(branchDirectory, 'nav2_behavior_tree/nav2_tree_nodes.xml'));
    expect(palette.length).toBeGreaterThan(45);
    for (const { id, kind, ports } of palette) {
      expect([id, nodes.get(id)?.kind]).toEqual([id, kind]);
      for (const { name, direction, defaultText } of ports) {
        const port = nodes.get(id).ports[name];
        expect([id, name, port?.direction]).toEqual([id, name, direction.replace('bidirectional', 'inout')]);
        if (!defaultText || port.defaultText === undefined || defaultText.includes('infinity')) continue;
        expect([id, name, port.defaultText]).toEqual([id, name, defaultText]);
      }
    }
  });

  describe.each([
    ['its own', releaseTypes],
    ['the bundled', createDefaultTypeCatalog()],
  ])(`the trees of ${release}, with %s interfaces`, (_title, types) => {
    test('pass check', () => {
      const { diagnostics } = checkLibrary({ registry: createDefaultRegistry(types), paths: [treesDirectory] });
      // A subtree that is checked on its own reads keys that only its callers provide.
      expect(
        diagnostics.filter(({ file, warning }) => !(warning === 'unwritten-key' && file.includes('/subtrees/'))),
      ).toEqual([]);
    });

    test.each(treeFiles)('%s reaches its goal', (file) => {
      const { testNetwork, robot, sendGoal } = createNav2Fixture({ speed: 1 }, { paths: [treesDirectory] }, types);
      const runningGoal = sendGoal(file, PAYLOAD);
      const startTimeMs = testNetwork.clock.getElapsedMs();
      testNetwork.advanceUntil(
        () =>
          runningGoal.endStatus ||
          (file === 'follow_point.xml' && testNetwork.clock.getElapsedMs() - startTimeMs > 9000),
        300_000,
      );
      expect([runningGoal.result?.node_status, robot.getPosition()]).toEqual(
        EXPECTED_OUTCOMES_BY_FILE[file] ?? ['SUCCESS', '6, 3'],
      );
      expect(robot.getRequestedNames().filter((name) => /clear|wait|backup/.test(name))).toEqual([]);
    });

    test('the default tree tries its recoveries while the path is blocked, and fails', () => {
      const { robot, run } = createNav2Fixture({ faults: ['blocked'] }, { paths: [treesDirectory] }, types);
      expect(run('navigate_to_pose_w_replanning_and_recovery.xml', PAYLOAD).status).toBe('FAILURE');
      expect(robot.getRequestedNames()).toEqual(expect.arrayContaining(['spin', 'wait', 'backup']));
    });
  });
}
