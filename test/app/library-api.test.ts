import { jest } from '@jest/globals';
import { connect, createLibrary, createTree, LoadError, Status, VirtualClock } from '../../src/index.ts';
import { advanceUntilSettled, useFakeTime } from '../support/commands.ts';

useFakeTime();
afterEach(() => jest.restoreAllMocks());

const loadDriveTree = () => createLibrary().loadText('<NavigateToPose goal="{goal}"/>');
const payload = { goal: { x: 1, y: 0 } };

test('a program ticks a tree with its own nodes and clock', () => {
  const library = createLibrary({ plugins: [(bt) => bt.condition({ id: 'IsReady', check: () => true })] });
  const clock = new VirtualClock();
  const tree = createTree(library.loadText('<Sequence><IsReady/><Sleep msec="10"/></Sequence>'), clock);
  expect([tree.tick(), clock.advance(10), tree.tick()]).toEqual([Status.RUNNING, undefined, Status.SUCCESS]);
  expect(() => library.loadText('<Unknown/>')).toThrow(LoadError);
  expect(() => createTree(loadDriveTree())).toThrow('requires a ROS session');
});

test('a connection runs trees, emits their events, and cancels a run through its AbortSignal', async () => {
  const connection = await connect({ sim: true });
  const eventTypes = [];
  const successResult = await advanceUntilSettled(
    connection.run(loadDriveTree(), { payload, onEvent: ({ type }) => eventTypes.push(type) }),
  );
  expect([successResult.status, eventTypes.at(-1)]).toEqual(['SUCCESS', 'end']);
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 100);
  const cancelledResult = await advanceUntilSettled(
    connection.run(loadDriveTree(), { payload: { goal: { x: 9, y: 0 } }, signal: controller.signal }),
  );
  expect([cancelledResult.status, cancelledResult.message]).toEqual(['IDLE', 'tree_xml was cancelled.']);
  await advanceUntilSettled(connection.close());
  await expect(connection.run(loadDriveTree())).rejects.toThrow('closed');
});

test('a connection pauses its run, and resumes it', async () => {
  await using connection = await connect({ sim: true });
  const pauseReasons = [];
  const onEvent = (event) => event.type === 'pause' && pauseReasons.push(event.reason);
  const onResult = jest.fn(({ status }) => status);
  const status = connection.run(loadDriveTree(), { payload, onEvent }).then(onResult);
  await jest.advanceTimersByTimeAsync(300);
  await advanceUntilSettled(connection.pause());
  await jest.advanceTimersByTimeAsync(60_000);
  expect(onResult).not.toHaveBeenCalled();
  connection.resume();
  expect([await advanceUntilSettled(status), pauseReasons]).toEqual([
    'SUCCESS',
    ['requested by the program', undefined],
  ]);
});

test('the status of a result is strictly equal to a member of Status', async () => {
  await using connection = await connect({ sim: true });
  const runXml = (xml) => advanceUntilSettled(connection.run(createLibrary().loadText(xml)));
  expect((await runXml('<AlwaysFailure/>')).status).toBe(Status.FAILURE);
  expect((await runXml('<AlwaysSuccess/>')).status).toBe(Status.SUCCESS);
});

test('runs are concurrent, and leaving an `await using` block stops them and removes the signal listeners', async () => {
  const listenerCount = process.listenerCount('SIGINT');
  const loadedTree = createLibrary().loadText('<Sleep msec="60000"/>');
  let results;
  {
    await using connection = await connect({ sim: true });
    results = [connection.run(loadedTree), connection.run(loadedTree)];
    await jest.advanceTimersByTimeAsync(100);
  }
  expect((await Promise.all(results)).map(({ message }) => message)).toEqual(
    Array(2).fill('tree_xml was stopped, since the connection is closing.'),
  );
  expect(process.listenerCount('SIGINT')).toBe(listenerCount);
});

test('an event listener can cancel the run during the first tick', async () => {
  await using connection = await connect({ sim: true });
  const controller = new AbortController();
  const options = { signal: controller.signal, onEvent: () => controller.abort() };
  const result = await connection.run(createLibrary().loadText('<Sleep msec="60000"/>'), options);
  expect(result.status).toBe(Status.IDLE);
});

test('a signal stops the runs first, and then ends the program', async () => {
  const killSpy = jest.spyOn(process, 'kill').mockReturnValue(true);
  jest.spyOn(process, 'listenerCount').mockReturnValue(0);
  const connection = await connect({ sim: true });
  const result = connection.run(loadDriveTree(), { payload });
  await jest.advanceTimersByTimeAsync(100);
  process.listeners('SIGTERM').at(-1)('SIGTERM');
  expect(killSpy).not.toHaveBeenCalled();
  expect((await advanceUntilSettled(result)).status).toBe('IDLE');
  await advanceUntilSettled(connection.close());
  expect(killSpy).toHaveBeenCalledWith(process.pid, 'SIGTERM');
});
