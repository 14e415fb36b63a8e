// Runs the shell commands of the manual as they are written.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { getCodeBlocks, getWarehouseExample, writeExampleFile } from '../docs/pages.ts';
import { BASE_WORKSPACE, CACHE_DIRECTORY } from './support/colcon.ts';
import { defineRosTest, runWithFixture, type RosFixture } from './support/ros-fixture.ts';

const BUILD_TIMEOUT_SECONDS = 900;

/** Returns the `sh` block of `page` that contains `keyword`. */
function getShellBlock(page: string, keyword: string): string {
  return getCodeBlocks(page).find(({ language, text }) => language === 'sh' && text.includes(keyword)).text;
}

function startShell(fixture: RosFixture, script: string) {
  return fixture.startProcess('bash', '--norc', '-ec', script);
}

test(
  'the package of the custom action guide builds, and its tree runs from the command and from a goal',
  () =>
    runWithFixture(async (fixture) => {
      const page = 'docs/custom-action.md';
      const workspace = join(CACHE_DIRECTORY, 'custom-action');
      rmSync(join(workspace, 'src'), { recursive: true, force: true });
      for (const { file, text } of getCodeBlocks(page)) if (file) writeExampleFile(join(workspace, file), text);
      const startBlock = (keyword: string, setup = 'source install/setup.bash') =>
        startShell(fixture, `cd "${workspace}"\n${setup}\n${getShellBlock(page, keyword)}`);

      await startBlock('colcon build', '').expectExit(0, BUILD_TIMEOUT_SECONDS);
      startBlock('server.py');
      expect(await startBlock('bt-executor run').expectExit(0)).toMatch(/Pick succeeded[^]*part_width: 0.03/);
      await startBlock('ros2 launch').waitForOutput(/Ready for goals/);
      expect(await startBlock('send_goal').expectExit(0)).toMatch(/part_width: 0.03[^]*status: SUCCEEDED/);
    }),
  2 * BUILD_TIMEOUT_SECONDS * 1000,
);

defineRosTest('the recipes pause, read, resume and cancel a run, and restore one after a crash', async (fixture) => {
  const startBlock = (keyword: string) => startShell(fixture, getShellBlock('docs/recipes.md', keyword));
  const launch = startBlock('checkpoint_dir');
  const [, executorPid] = await launch.waitForOutput(/\[bt_executor-\d+\]: process started with pid \[(\d+)\]/);
  await launch.waitForOutput(/Ready for goals/);

  const cancelledGoal = startBlock('send_goal');
  await cancelledGoal.waitForOutput(/Goal accepted/);
  expect(await startBlock('/pause').expectExit(0, 60)).toMatch(/success=True[^]*waypoint:[^]*success=True/);
  await startBlock('cancel_goal').expectExit(0);
  await cancelledGoal.waitForOutput(/status: CANCELED/);

  await startBlock('send_goal').waitForOutput(/Goal accepted/);
  await startBlock('/pause').expectExit(0, 60);
  process.kill(Number(executorPid), 'SIGKILL');
  await launch.waitForOutput(/restored from the checkpoint/);
  expect(await startBlock('/pause').expectExit(0, 60)).toMatch(/waypoint:[^]*success=True/);
});

defineRosTest('the colcon installation runs the warehouse mission on its mocks', async (fixture) => {
  const { args, outputPattern } = getWarehouseExample(join(BASE_WORKSPACE, 'install/bt_executor/share/bt_executor'));
  expect(await fixture.startProcess('bt-executor', ...args).expectExit(0)).toMatch(outputPattern);
});
