import { dirname } from 'node:path';
import { FIBONACCI } from './support/peer.ts';
import { runWithFixture } from './support/ros-fixture.ts';

const TREE_XML = `<LoopInt name="Orders" queue="{orders}" value="{order}">
  <RosAction name="Work" action_name="/work" type="${FIBONACCI}" goal="{order: {order}}"/></LoopInt>`;

test('serve pauses, saves a blackboard write, and after a SIGKILL continues only on ~/resume', () =>
  runWithFixture(async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('/work', [{ durationSeconds: 0 }, {}, { durationSeconds: 0 }]);
    const callService = async (serviceName: string, type = 'std_srvs/srv/Trigger', request = {}) => {
      const name = `/bt_executor/${serviceName}`;
      const index = peer.getEvents('response', name).length;
      peer.sendCommand('call_service', { name, type, request });
      return (await peer.waitForEvent('response', name, index)).message;
    };
    const directory = dirname(fixture.writeTree('Main', TREE_XML));
    const startExecutor = () => fixture.startExecutor({}, '--ros-args', '-p', `checkpoint_dir:=${directory}`);
    const executor = startExecutor();
    fixture.sendTreeGoal(peer, { target_tree: 'Main', payload: '{orders: [1, 2]}' });
    await peer.waitForEvent('started', '/work', 1);
    expect(await callService('pause')).toEqual({ success: true, message: 'Main is paused.' });
    const write = { blackboard: 'orders: [1, 2, 3]' };
    expect((await callService('set_blackboard', 'bt_executor/srv/SetBlackboard', write)).success).toBe(true);
    expect((await callService('get_blackboard', 'bt_executor/srv/GetBlackboard', { keys: ['order'] })).blackboard).toBe(
      'order: 2',
    );
    expect(await startExecutor().expectExit(2)).toContain('is in use by a running process');
    executor.sendSignal('SIGKILL');
    await executor.waitForExit();

    await startExecutor().waitForOutput(/Main has an unfinished run/);
    // A new peer has not discovered the killed executor, so it cannot mistake that one for the server.
    const client = await fixture.startPeer();
    const goal = fixture.sendTreeGoal(client, 'Main');
    await goal.waitForAcceptance();
    expect(peer.getEvents('goal', '/work')).toHaveLength(2);
    client.sendCommand('call_service', { name: '/bt_executor/resume', type: 'std_srvs/srv/Trigger', request: {} });
    expect((await goal.waitForResult()).goalStatus).toBe('succeeded');
    expect(peer.getEvents('goal', '/work').map(({ message }) => message.order)).toEqual([1, 2, 2, 3]);
    expect(peer.getGoalLog()).toContain('/work 1 canceled');
  }));
