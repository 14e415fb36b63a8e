import { toStamp } from '../../src/ros/messages/time.ts';
import { BEST_EFFORT, LATCHED } from '../../src/ros/transport/qos.ts';
import { FAST_DDS_TIMING } from '../../src/ros/transport/timing.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

const BOOL = 'std_msgs/msg/Bool';
const STRING = 'std_msgs/msg/String';
const BATTERY_STATE = 'sensor_msgs/msg/BatteryState';
const TRANSFORMS = 'tf2_msgs/msg/TFMessage';
const createFlagXml = (id, ports = '') => `<${id} topic_name="flag" type="${BOOL}" test="msg.data" ${ports}/>`;
const getCurrentStamp = () => toStamp(testNetwork.clock.now());

/** While `stall.isActive`, messages stay in their queue, which drops the oldest beyond its depth, as in DDS. */
function addStallControl(transport) {
  const subscribe = transport.subscribe.bind(transport);
  const takeFunctions = [];
  const stall = {
    isActive: false,
    end() {
      stall.isActive = false;
      for (const takeMessages of takeFunctions) takeMessages();
    },
  };
  transport.subscribe = (topic, type, qos, onMessage) => {
    const queue = [];
    const takeMessages = () => {
      while (queue.length > 0) onMessage(queue.shift(), 0);
    };
    takeFunctions.push(takeMessages);
    const { close } = subscribe(topic, type, qos, (bytes) => {
      if (queue.push(bytes) > qos.depth) queue.shift();
      if (!stall.isActive) takeMessages();
    });
    return { close, takeMessages };
  };
  return stall;
}

test('an explicit max_age applies to a latched message', () => {
  testNetwork.createPublisher('flag', BOOL, LATCHED).publish({ data: true });
  const { result } = testNetwork.startExecutor().run(createFlagXml('TopicMonitor', 'max_age="0.5"'), 600);
  expect(result.failures).toMatchObject([{ reason: 'stale' }]);
});

test.each([
  ['max_age="30"', 'aborted'],
  ['max_age="90"', 'succeeded'],
  ['max_age="inf"', 'succeeded'],
  ['', 'succeeded'],
])(
  'a message that was latched 60 s before the subscription, under %p, ends the run as %s',
  (ports, expectedEndStatus) => {
    testNetwork.createPublisher('flag', BOOL, LATCHED).publish({ data: true });
    testNetwork.advance(60_000);
    expect(testNetwork.startExecutor().run(createFlagXml('TopicCondition', ports)).endStatus).toBe(expectedEndStatus);
  },
);

describe.each(['TopicMonitor', 'WaitForTopic'])('%s on a stamped topic', (id) => {
  const script = id === 'TopicMonitor' ? 'true' : 'false';
  const xml = `<${id} topic_name="battery" type="${BATTERY_STATE}" test="${script}" max_age="1" if_no_data="FAILURE"/>`;
  function runWithStamps(getStamp) {
    testNetwork.createPublisher('battery', BATTERY_STATE).publishEvery(100, () => ({ header: { stamp: getStamp() } }));
    const goal = testNetwork.startExecutor().send(xml);
    testNetwork.advance(3000);
    return goal;
  }

  test('has no data if the stamp is frozen', () => {
    expect(runWithStamps(() => ({ sec: 7 })).result.failures).toMatchObject([
      { reason: 'stale', message: 'header.stamp on /battery has not changed for more than 1 s.' },
    ]);
  });

  test.each([
    ['zero', () => ({})],
    ['on another clock', () => toStamp(testNetwork.clock.getElapsedMs() / 10)],
    ['decreasing', () => toStamp(1e9 - testNetwork.clock.getElapsedMs())],
  ])('has data if the stamp is %s', (_, getStamp) => {
    expect(runWithStamps(getStamp).endStatus).toBeUndefined();
  });
});

describe('a transform', () => {
  const createTransforms = (parent, child, stamp) => ({
    transforms: [{ header: { frame_id: parent, stamp }, child_frame_id: child }],
  });
  function startOdometry(getStamp) {
    testNetwork.createPublisher('tf_static', TRANSFORMS, LATCHED).publish(createTransforms('map', 'odom', { sec: 1 }));
    const publisher = testNetwork.createPublisher('tf', TRANSFORMS);
    return publisher.publishEvery(50, () => createTransforms('odom', 'base_link', getStamp()));
  }

  describe.each([
    '<GoalReached goal="{x: 0, y: 0}" if_no_data="FAILURE"/>',
    '<TransformAvailable parent="map" child="base_link"/>',
  ])('in %s', (conditionXml) => {
    const xml = `<ReactiveSequence>${conditionXml}<Sleep msec="20000"/></ReactiveSequence>`;
    const expectedFailures = [
      {
        reason: 'no data',
        message: 'the transform from "odom" to "base_link" is older than transform_max_age (5 s)',
      },
    ];

    test('is stale 5 s after its last message, unless it is static', () => {
      const stopPublishing = startOdometry(getCurrentStamp);
      const goal = testNetwork.startExecutor().send(xml);
      testNetwork.advance(10_000);
      stopPublishing();
      expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(5000, -3);
      expect(goal.result.failures).toMatchObject(expectedFailures);
    });

    test('is stale if its stamp is frozen', () => {
      startOdometry(() => ({ sec: 7 }));
      expect(testNetwork.startExecutor().run(xml).result.failures).toMatchObject(expectedFailures);
    });

    test('is not stale while newer ones are queued', () => {
      startOdometry(getCurrentStamp);
      const { transport, send } = testNetwork.startExecutor();
      const stall = addStallControl(transport);
      const goal = send(xml);
      testNetwork.advance(1000);
      stall.isActive = true;
      testNetwork.advanceUntil(() => goal.endStatus);
      expect(goal.endStatus).toBe('succeeded');
    });
  });
});

describe('under use_sim_time', () => {
  const xml = `<Timeout msec="2000">${createActionXml('work')}</Timeout>`;
  function startClock() {
    const publisher = testNetwork.createPublisher('/clock', 'rosgraph_msgs/msg/Clock', BEST_EFFORT);
    let timeMs = 0;
    const resumeClock = () => publisher.publishEvery(10, () => ({ clock: toStamp((timeMs += 10)) }));
    return { node: publisher.node, resumeClock, pauseClock: resumeClock() };
  }
  beforeEach(() => void testNetwork.startActionServer('work'));

  test('a run with no /clock stops before it sends a goal', () => {
    const { result } = testNetwork.startExecutor({ use_sim_time: true }).run(xml, 6000);
    expect(result.return_message).toContain('use_sim_time is true, but no message was received on /clock');
    expect(testNetwork.trace).toEqual([]);
  });

  test('a run stops and cancels its goal when the publisher of /clock has exited', () => {
    const { node } = startClock();
    const goal = testNetwork.startExecutor({ use_sim_time: true }).send(xml);
    testNetwork.advance(1000);
    void node.close();
    testNetwork.advanceUntil(() => goal.endStatus, 5200);
    expect(goal.result.return_message).toContain('/clock no longer has a publisher');
    expect(testNetwork.trace.at(-1)).toBe('work canceled');
  });

  test('a pause with no messages is logged once, and the timers resume after it', () => {
    const { pauseClock, resumeClock } = startClock();
    const goal = testNetwork.startExecutor({ use_sim_time: true }).send(xml);
    testNetwork.advance(1000);
    pauseClock();
    testNetwork.advance(60_000);
    expect(testNetwork.logs.filter((line) => line.startsWith('warn: The time on /clock'))).toHaveLength(1);
    resumeClock();
    expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(1000, -2);
  });
});

describe('between runs', () => {
  test('a message under max_age="inf" is retained, and replaced by a later one', () => {
    const { publish } = testNetwork.createPublisher('flag', BOOL);
    const { run } = testNetwork.startExecutor();
    const xml = createFlagXml('TopicCondition', 'max_age="inf" if_no_data="SUCCESS"');
    run(xml);
    const statuses = [false, true, false].map((data) => {
      publish({ data });
      testNetwork.advance(600_000);
      return run(xml).endStatus;
    });
    expect(statuses).toEqual(['aborted', 'succeeded', 'aborted']);
  });

  test("a selector's choice is retained", () => {
    const { run } = testNetwork.startExecutor();
    const xml = '<PlannerSelector default_planner="grid" selected_planner="{planner}"/>';
    run(xml);
    testNetwork.createPublisher('planner_selector', STRING).publish({ data: 'lattice' });
    testNetwork.advance(600_000);
    expect(run(xml).blackboard.planner).toBe('lattice');
  });

  test('only the 256 most recently used topics are retained', () => {
    const { run } = testNetwork.startExecutor();
    for (let index = 0; index < 300; index++)
      for (const topic of ['frequent', `topic_${index}`]) run(`<PlannerSelector topic_name="${topic}"/>`);
    const topics = testNetwork.network.subscriptions.getNames().filter((name) => /^\/(topic_|frequent)/.test(name));
    expect(topics).toHaveLength(256);
    expect(topics).toEqual(expect.arrayContaining(['/frequent', '/topic_45', '/topic_299']));
  });
});

describe('with messages queued by a stall', () => {
  function startStalledRun(xml, data) {
    const publisher = testNetwork.createPublisher('flag', BOOL);
    publisher.publishEvery(10, () => ({ data }));
    const { transport, send } = testNetwork.startExecutor();
    const stall = addStallControl(transport);
    const goal = send(xml);
    testNetwork.advance(2000);
    stall.isActive = true;
    const publishBurst = () => {
      for (let index = 0; index < 500; index++) publisher.publish({ data: index === 5 ? !data : data });
    };
    return { goal, stall, publishBurst };
  }

  describe.each([
    ['TopicMonitor', true, 'FAILURE', 'aborted'],
    ['WaitForTopic', false, 'FAILURE', 'succeeded'],
  ])('%s', (id, data, noDataResult, expectedStatus) => {
    const xml = createFlagXml(id, `max_age="0.3" if_no_data="${noDataResult}" message="{message}"`);

    test('does not treat a live topic as stale', () => {
      const { goal } = startStalledRun(xml, data);
      testNetwork.advance(2000);
      expect(goal.endStatus).toBeUndefined();
    });

    test.each([
      ['between ticks', (stall) => stall.end()],
      ['inside a tick', () => {}],
    ])('detects one message of a burst that is received %s', (_, endStall) => {
      const { goal, stall, publishBurst } = startStalledRun(xml, data);
      publishBurst();
      testNetwork.advance(2);
      endStall(stall);
      testNetwork.advance(500);
      expect([goal.endStatus, goal.blackboard]).toEqual([expectedStatus, { message: { data: !data } }]);
    });
  });

  test('a guard detects a message that fails its test among those that an earlier guard has taken', () => {
    const earlierGuard = `<TopicCondition topic_name="flag" type="${BOOL}" max_age="0.3"/>`;
    const xml = `<ReactiveSequence>${earlierGuard}${createFlagXml('TopicMonitor')}</ReactiveSequence>`;
    const { goal, publishBurst } = startStalledRun(xml, true);
    publishBurst();
    testNetwork.advance(500);
    expect(goal.result.failures).toMatchObject([{ reason: 'false' }]);
  });
});

describe('when discovery takes 3 s', () => {
  const publishXml = `<RosPublish topic_name="speech" type="${STRING}"/>`;
  const guardXml = createFlagXml('TopicCondition', 'if_no_data="SUCCESS"');

  /** Starts an executor that exchanges no topic data in its first 3 s. */
  function startUndiscoveredExecutor() {
    testNetwork.network.timing = FAST_DDS_TIMING;
    const executor = testNetwork.startExecutor();
    const { transport } = executor;
    const isDiscovered = () => transport.getAgeMs() >= 3000;
    const [getPublishers, subscribe, createPublisher] = ['getPublishers', 'subscribe', 'createPublisher'].map((name) =>
      transport[name].bind(transport),
    );
    transport.getPublishers = (topic) => (isDiscovered() ? getPublishers(topic) : []);
    transport.subscribe = (topic, type, qos, onMessage) =>
      subscribe(topic, type, qos, (bytes) => isDiscovered() && onMessage(bytes));
    transport.createPublisher = (...parameters) => {
      const publisher = createPublisher(...parameters);
      return { ...publisher, publish: (bytes) => isDiscovered() && publisher.publish(bytes) };
    };
    return executor;
  }

  test('RosPublish loses no message', () => {
    const messages = testNetwork.recordMessages('speech', STRING);
    expect(startUndiscoveredExecutor().run(publishXml).endStatus).toBe('succeeded');
    expect(messages).toHaveLength(1);
  });

  test.each([50, 2900])('if_no_data="SUCCESS" does not pass on a topic that is false every %i ms', (periodMs) => {
    testNetwork.createPublisher('flag', BOOL).publishEvery(periodMs, () => ({ data: false }));
    expect(startUndiscoveredExecutor().run(guardXml).result.failures).toMatchObject([{ reason: 'false' }]);
  });

  test('a selector does not use its default while the topic is undiscovered', () => {
    testNetwork.createPublisher('planner_selector', STRING).publishEvery(100, () => ({ data: 'lattice' }));
    const xml = '<PlannerSelector default_planner="grid" selected_planner="{planner}"/>';
    expect(startUndiscoveredExecutor().run(xml).blackboard.planner).toBe('lattice');
  });

  test('a node that is older than the discovery duration waits only for its new endpoints', () => {
    testNetwork.recordMessages('speech', STRING);
    const { run } = startUndiscoveredExecutor();
    testNetwork.advance(FAST_DDS_TIMING.discoveryDurationMs);
    expect([run(publishXml, 220).endStatus, run(guardXml, 1020).endStatus]).toEqual(['succeeded', 'succeeded']);
  });
});
