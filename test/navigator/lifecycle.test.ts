import { TestNetwork, createActionXml } from '../support/test-network.ts';
import { createTempDirectory } from '../support/trees.ts';
import { createLifecycleClient, createPose, NavigatorFixture, startNavigator, waitUntil } from './fixture.ts';
import { createTreeFile } from './trees.ts';

describe('the lifecycle', () => {
  test('publishes an event for each transition, by label or by ID', async () => {
    const { testNetwork, lifecycle } = new NavigatorFixture();
    const events = testNetwork.recordMessages('/bt_navigator/transition_event', 'lifecycle_msgs/msg/TransitionEvent');
    expect(await lifecycle.changeState(1, 'activate', 4, 'cleanup', 'shutdown')).toBe(true);
    expect(events.map(({ transition, goal_state }) => `${transition.id} ${goal_state.label}`).join(', ')).toBe(
      '1 configuring, 10 inactive, 3 activating, 30 active, 4 deactivating, 40 inactive, ' +
        '2 cleaningup, 20 unconfigured, 5 shuttingdown, 50 finalized',
    );
  });

  test('lists the transitions of its state, and refuses any other', async () => {
    const fixture = new NavigatorFixture();
    const { lifecycle } = fixture;
    const response = await lifecycle.callService('get_available_transitions', 'GetAvailableTransitions');
    expect(response.available_transitions.map(({ transition }) => transition.label)).toEqual(['configure', 'shutdown']);
    expect([await lifecycle.changeState('activate'), await lifecycle.getState()]).toEqual([false, 'unconfigured']);
    expect(fixture.getWarnings()).toEqual([
      'warn: The state unconfigured has no transition activate. It has: configure, shutdown.',
    ]);
  });

  test('rejects goals while inactive, and accepts them after a second configure', async () => {
    const fixture = new NavigatorFixture();
    await fixture.lifecycle.changeState('configure');
    expect(fixture.runGoal(createPose(1, 0)).endStatus).toBe('rejected');
    await fixture.lifecycle.changeState('activate', 'deactivate', 'cleanup', 'configure', 'activate');
    expect(fixture.runGoal(createPose(1, 0)).endStatus).toBe('succeeded');
  });

  test.each(['deactivate', 'shutdown'])('has stopped the robot and aborted the goal when %s returns', async (label) => {
    const fixture = await startNavigator();
    const goal = fixture.sendGoal(createPose(6, 0));
    fixture.testNetwork.advance(500);
    expect(await fixture.lifecycle.changeState(label)).toBe(true);
    expect(fixture.robot.getRequests('follow_path').map(({ endStatus }) => endStatus)).toEqual(['canceled']);
    expect([goal.endStatus, goal.result.error_msg]).toEqual(['aborted', expect.stringContaining('deactivated')]);
  });

  test.each([
    [{ default_nav_to_pose_bt_xml: '/missing.xml' }, /missing\.xml/],
    [{ default_nav_through_poses_bt_xml: 'Missing' }, /no tree "Missing"/],
  ])('stays inactive if a default tree does not load: %j', async (parameters, messagePattern) => {
    const { lifecycle, logs } = new NavigatorFixture({ parameters });
    expect([await lifecycle.changeState('configure', 'activate'), await lifecycle.getState()]).toEqual([
      false,
      'inactive',
    ]);
    expect(logs.at(-1)).toMatch(messagePattern);
  });

  test('activates with a warning if a server is missing', async () => {
    const fixture = await startNavigator({ robot: false });
    expect(fixture.getWarnings()).toEqual([expect.stringMatching(/not available:.*compute_path_to_pose.*follow_path/)]);
  });

  test('activates by itself under autostart_node', async () => {
    const { testNetwork, lifecycle, logs } = new NavigatorFixture({ parameters: { autostart_node: true } });
    await waitUntil(testNetwork, () => logs.includes('info: The lifecycle state is active.'));
    expect(await lifecycle.getState()).toBe('active');
  });
});

describe('the bond', () => {
  async function startBond(parameters = {}) {
    const fixture = new NavigatorFixture({ parameters });
    const messages = fixture.testNetwork.recordMessages('/bond', 'bond/msg/Status');
    await fixture.lifecycle.changeState('configure', 'activate');
    fixture.testNetwork.advance(1000);
    return { ...fixture, messages };
  }

  test('has a heartbeat while the node is active, and a new instance_id after each activation', async () => {
    const { testNetwork, lifecycle, messages } = await startBond({ bond_heartbeat_period: 0.25 });
    await lifecycle.changeState('deactivate');
    testNetwork.advance(1000);
    expect(messages.map(({ active: isActive }) => isActive)).toEqual([true, true, true, true, true, false]);
    expect(messages[0]).toMatchObject({ id: 'bt_navigator', heartbeat_timeout: 4, heartbeat_period: 0.25 });
    await lifecycle.changeState('activate');
    expect(new Set(messages.map(({ instance_id }) => instance_id)).size).toBe(2);
  });

  test('is broken by its peer, and not by the peer of an earlier bond', async () => {
    const { testNetwork, messages } = await startBond();
    const { publish } = testNetwork.createPublisher('/bond', 'bond/msg/Status');
    const publishAndGetStatus = (instance_id, isActive) => {
      publish({ id: 'bt_navigator', instance_id, active: isActive });
      testNetwork.advance(500);
      return messages.findLast((message) => message.heartbeat_period > 0).active;
    };
    expect([publishAndGetStatus('new', true), publishAndGetStatus('old', false)]).toEqual([true, true]);
    expect(publishAndGetStatus('new', false)).toBe(false);
  });

  test('is disabled by a period of 0', async () => {
    expect((await startBond({ bond_heartbeat_period: 0 })).messages).toEqual([]);
  });
});

describe("Nav2's parameters", () => {
  test('cause no warning, and a misspelt one does', async () => {
    const parameters = {
      bt_loop_duration: 25,
      default_server_timeout: 8000,
      default_cancel_timeout: 50,
      filter_duration: 0.3,
      action_server_result_timeout: 900,
      introspection_mode: 'disabled',
      navigators: ['to_pose'],
      'to_pose.plugin': 'nav2_bt_navigator/NavigateToPoseNavigator',
      'navigate_through_poses.plugin': 'nav2_bt_navigator::NavigateThroughPosesNavigator',
      'navigate_to_pose.groot_server_port': 1667,
      'navigate_to_pose.transform_staleness_threshold': 0.5,
      error_code_name_prefixes: ['spin'],
      plugin_lib_names: [
        'nav2_spin_action_bt_node',
        'nav2_path_expiring_timer_condition',
        'opennav_dock_action_bt_node',
      ],
      bt_loop_duraton: 10,
    };
    const fixture = await startNavigator({ parameters });
    expect(fixture.getWarnings()).toEqual([expect.stringMatching(/bt_loop_duraton is unknown.*"bt_loop_duration"/)]);
    expect(fixture.node.parameters).toMatchObject({
      tickRateHz: 40,
      serverTimeoutSeconds: 8,
      cancelTimeoutSeconds: 2,
      transformMaxAgeSeconds: 0.5,
    });
    expect(fixture.transport.getPublishers('/navigate_through_poses/_action/status')).toEqual([]);
  });

  test('can be changed before a configure transition', async () => {
    const files = { 'keys.xml': createTreeFile('Keys', '<ComputePathToPose goal="{target}" path="{path}"/>') };
    const fixture = new NavigatorFixture({ files });
    fixture.transport.parameters.setParameters([
      ['default_nav_to_pose_bt_xml', fixture.getPath('keys.xml')],
      ['goal_blackboard_id', 'target'],
    ]);
    await fixture.lifecycle.changeState('configure', 'activate');
    expect(fixture.runGoal(createPose(1, 0)).endStatus).toBe('succeeded');
    expect(fixture.robot.getRequestedNames()).toEqual(['compute_path_to_pose']);
  });

  test('with a C++ node library give instructions, also in the error of a tree that uses an unknown node', async () => {
    const files = { 'custom.xml': createTreeFile('Custom', '<Lift/>') };
    const fixture = await startNavigator({ files, parameters: { plugin_lib_names: ['nav2_lift_action_bt_node'] } });
    const instructions = /plugin_lib_names: nav2_lift_action_bt_node\..*leaves file.*JavaScript plug-in/;
    expect(fixture.getWarnings()).toEqual([expect.stringMatching(instructions)]);
    expect(fixture.runGoal(createPose(1, 0), 'Custom').result.error_msg).toMatch(instructions);
  });

  test('with a C++ navigator fail the configure transition', async () => {
    const parameters = { navigators: ['coverage'], 'coverage.plugin': 'opennav::CoverageNavigator' };
    const { lifecycle, logs } = new NavigatorFixture({ parameters });
    expect(await lifecycle.changeState('configure')).toBe(false);
    expect(logs.at(-1)).toMatch(/coverage\.plugin: expected .*found "opennav::CoverageNavigator".*Remove coverage/);
  });
});

describe('serve', () => {
  function startExecutor(parameters) {
    const testNetwork = new TestNetwork();
    testNetwork.startActionServer('work', { cancelDelayMs: 300 });
    const paths = [createTempDirectory({ 'work.xml': createTreeFile('Work', createActionXml('work')) })];
    const executor = testNetwork.startExecutor({ paths, ...parameters });
    return { testNetwork, executor, lifecycle: createLifecycleClient(testNetwork, '/bt_executor') };
  }

  test('is not a lifecycle node by default', () => {
    const { executor } = startExecutor({});
    expect(executor.transport.getPublishers('~/transition_event')).toEqual([]);
  });

  test('as a lifecycle node runs trees only while it is active', async () => {
    const { testNetwork, executor, lifecycle } = startExecutor({ lifecycle: true, autostart: 'Work' });
    await lifecycle.changeState('configure');
    expect([executor.run({ target_tree: 'Work' }).endStatus, testNetwork.trace]).toEqual(['rejected', []]);
    await lifecycle.changeState('activate');
    testNetwork.advance(500);
    await lifecycle.changeState('deactivate');
    expect(testNetwork.trace).toEqual(['work goal', 'work cancel', 'work canceled']);
    expect(executor.run({ target_tree: 'Work' }).endStatus).toBe('rejected');
  });

  test('as a lifecycle node stays inactive if its autostart tree does not load', async () => {
    const { executor, lifecycle } = startExecutor({ lifecycle: true, autostart: 'Missing' });
    expect(await lifecycle.changeState('configure', 'activate')).toBe(false);
    expect(executor.run({ target_tree: 'Work' }).endStatus).toBe('rejected');
  });
});
