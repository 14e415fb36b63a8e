import * as fc from 'fast-check';
import { createNav2Fixture } from './fixture.ts';

const [NO_VALID_PATH, FAILED_TO_MAKE_PROGRESS] = [208, 105];
const PLANNED_PATH = { poses: [{ x: 1, y: 0 }] };
const PLAN_XML = '<ComputePathToPose goal="{x: 1, y: 0}" path="{path}"/>';
const FOLLOW_XML = '<FollowPath path="{path}"/>';

const createRecoveryXml = (taskXml: string, recoveryMs: number): string =>
  `<RecoveryNode number_of_retries="1">${taskXml}<Sleep msec="${recoveryMs}"/></RecoveryNode>`;

/** The structure of Nav2's default tree. */
const createNavigationXml = (plannerXml: string, controllerXml: string): string =>
  `<RecoveryNode number_of_retries="6">
    <PipelineSequence><RateController hz="1">${plannerXml}</RateController>${controllerXml}</PipelineSequence>
    <AlwaysSuccess/>
  </RecoveryNode>`;

function startServers() {
  const fixture = createNav2Fixture(false);
  const startServer = (name: string, typeName: string, options = {}) =>
    fixture.testNetwork.startActionServer(name, { type: `nav2_msgs/action/${typeName}`, ...options });
  const planner = startServer('compute_path_to_pose', 'ComputePathToPose', {
    durationMs: 10,
    result: { path: PLANNED_PATH },
  });
  const controller = startServer('follow_path', 'FollowPath', { result: { error_code: FAILED_TO_MAKE_PROGRESS } });
  const getPoseCounts = (): number[] => controller.goals.map(({ request }) => request.path.poses.length);
  return { ...fixture, startServer, planner, controller, getPoseCounts };
}

describe.each([
  ['fails', createRecoveryXml(PLAN_XML, 500), { endStatus: 'aborted' }],
  ['is halted', createRecoveryXml(`<Timeout msec="50">${PLAN_XML}</Timeout>`, 500), { durationMs: Infinity }],
  [
    'fails, and a Delay precedes its retry',
    `<Fallback>${PLAN_XML}<Delay delay_msec="500">${PLAN_XML}</Delay></Fallback>`,
    { endStatus: 'aborted' },
  ],
])('after a replanning that %s', (_title, plannerXml, faultOptions) => {
  function failControllerDuringReplanning() {
    const fixture = startServers();
    const { testNetwork, planner, controller } = fixture;
    const goal = fixture.sendGoal(
      `<PipelineSequence><RateController hz="1">${plannerXml}</RateController>${createRecoveryXml(FOLLOW_XML, 10)}</PipelineSequence>`,
    );
    testNetwork.advanceUntil(() => controller.goals.length === 1);
    Object.assign(planner.options, faultOptions);
    testNetwork.advanceUntil(() => planner.goals[1]?.endStatus);
    controller.goals[0].finish('aborted');
    testNetwork.advance(200);
    return { ...fixture, goal };
  }

  test('a restarted FollowPath waits for the new path', () => {
    const { testNetwork, planner, getPoseCounts } = failControllerDuringReplanning();
    expect(getPoseCounts()).toEqual([1]);
    Object.assign(planner.options, { endStatus: 'succeeded', durationMs: 10 });
    testNetwork.advance(400);
    expect(getPoseCounts()).toEqual([1, 1]);
  });

  test('a restarted FollowPath sends no goal if the planner finds no path', () => {
    const { goal, waitForResult, getPoseCounts } = failControllerDuringReplanning();
    expect([waitForResult(goal).status, getPoseCounts()]).toEqual(['FAILURE', [1]]);
  });
});

test('SmoothPath in a later stage of a pipeline waits for the new path', () => {
  const { testNetwork, sendGoal, startServer, planner, controller } = startServers();
  const smoother = startServer('smooth_path', 'SmoothPath', { durationMs: 10, result: { path: PLANNED_PATH } });
  const smoothXml = '<RateController hz="10"><SmoothPath unsmoothed_path="{path}"/></RateController>';
  sendGoal(createNavigationXml(createRecoveryXml(PLAN_XML, 500), smoothXml + FOLLOW_XML));
  testNetwork.advanceUntil(() => controller.goals.length === 1);
  planner.options.endStatus = 'aborted';
  testNetwork.advanceUntil(() => planner.goals.length === 3);
  expect(new Set(smoother.goals.map(({ request }) => request.path.poses.length))).toEqual(new Set([1]));
});

test.each([
  ['outside a pipeline', FOLLOW_XML],
  [
    'while the earlier stage of its pipeline waits for its next period',
    createNavigationXml('<AlwaysSuccess/>', `<Delay delay_msec="100">${FOLLOW_XML}</Delay>`),
  ],
])('FollowPath sends an empty path %s', (_title, xml) => {
  const { testNetwork, sendGoal, getPoseCounts } = startServers();
  sendGoal(xml);
  testNetwork.advance(500);
  expect(getPoseCounts()).toEqual([0]);
});

test('the controller receives no empty path for any timing of the failures of the planner and the controller', async () => {
  const stepArbitrary = fc.record({
    plannerEndStatus: fc.constantFrom('succeeded', 'aborted'),
    planningMs: fc.integer({ min: 1, max: 400 }),
    controlMs: fc.integer({ min: 1, max: 1500 }),
  });
  const property = fc.property(fc.array(stepArbitrary, { minLength: 20, maxLength: 20 }), (steps) => {
    const { testNetwork, sendGoal, planner, controller, getPoseCounts } = startServers();
    Object.assign(planner.options.result, { error_code: NO_VALID_PATH });
    Object.assign(controller.options, { endStatus: 'aborted', durationMs: 1000 });
    sendGoal(createNavigationXml(createRecoveryXml(PLAN_XML, 100), createRecoveryXml(FOLLOW_XML, 20)));
    testNetwork.advanceUntil(() => controller.goals.length === 1);
    for (const { plannerEndStatus, planningMs, controlMs } of steps) {
      Object.assign(planner.options, { endStatus: plannerEndStatus, durationMs: planningMs });
      controller.options.durationMs = controlMs;
      testNetwork.advance(300);
    }
    expect(getPoseCounts()).not.toContain(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
