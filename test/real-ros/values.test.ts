import { defineRosTest } from './support/ros-fixture.ts';
import { FIBONACCI } from './support/peer.ts';

const SEQUENCES_TYPE = 'test_msgs/msg/UnboundedSequences';
const ARRAYS_TYPE = 'test_msgs/srv/Arrays';

/** The test values in the YAML syntax of a port. */
const VALUES_YAML = `{
  bool_values: [true, false, true], uint8_values: [0, 128, 255], char_values: [1, 2, 3],
  int64_values: [-9223372036854775808, 9007199254740993, 9223372036854775807],
  uint64_values: [0, 9007199254740993, 18446744073709551615],
  float64_values: [.nan, -.inf, 0.1], float32_values: [1.5, .inf, -2],
  string_values: [Küche, '', '台所 🤖'],
  basic_types_values: [{int16_value: -300}, {uint64_value: 18446744073709551615}, {}]}`;

/** The same values as the peer reports them, with strings for numbers that JSON cannot represent. */
const EXPECTED_VALUES = {
  bool_values: [true, false, true],
  uint8_values: [0, 128, 255],
  char_values: [1, 2, 3],
  int64_values: ['-9223372036854775808', '9007199254740993', '9223372036854775807'],
  uint64_values: [0, '9007199254740993', '18446744073709551615'],
  float64_values: ['nan', '-inf', 0.1],
  float32_values: [1.5, 'inf', -2],
  string_values: ['Küche', '', '台所 🤖'],
  basic_types_values: [{ int16_value: -300 }, { uint64_value: '18446744073709551615' }, { int16_value: 0 }],
  string_values_default: ['', 'max value', 'min value'],
  uint64_values_default: [0, 1, '18446744073709551615'],
};

defineRosTest(
  'values are preserved through a request to rclpy, its response, the blackboard and a second request',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.sendCommand('serve_echo', { name: 'echo', type: ARRAYS_TYPE });
    const createServiceLeaf = (ports: string): string =>
      `<RosService service_name="echo" type="${ARRAYS_TYPE}" ${ports}/>`;
    const testExpression =
      "response.string_values[2] == '台所 🤖' &amp;&amp; response.defaults_values[1].int8_value == -50";
    await fixture
      .startRun(
        `<Sequence>${createServiceLeaf(`request="${VALUES_YAML}" response="{response}" test="${testExpression}"`)}${createServiceLeaf('request="{response}"')}</Sequence>`,
      )
      .expectExit(0);
    const [firstRequest, secondRequest] = peer.getEvents('request', 'echo').map(({ message }) => message);
    expect(firstRequest).toMatchObject(EXPECTED_VALUES);
    expect(secondRequest).toEqual(firstRequest);
  },
);

defineRosTest('values are preserved when published to rclpy', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.subscribe('out', SEQUENCES_TYPE);
  await fixture
    .startRun(`<RosPublish topic_name="out" type="${SEQUENCES_TYPE}" message="${VALUES_YAML}"/>`)
    .expectExit(0);
  expect((await peer.waitForEvent('message', 'out')).message).toMatchObject({
    ...EXPECTED_VALUES,
    byte_values: [],
    alignment_check: 0,
  });
});

defineRosTest('values from rclpy are preserved when received and republished', async (fixture) => {
  const peer = await fixture.startPeer();
  const { string_values, basic_types_values, int64_values, float64_values } = EXPECTED_VALUES;
  const values = { string_values, basic_types_values, int64_values, float64_values };
  peer.subscribe('in', SEQUENCES_TYPE, 'latched');
  peer.subscribe('out', SEQUENCES_TYPE);
  peer.publish('in', SEQUENCES_TYPE, { ...values, defaults_values: [{}], alignment_check: 7 }, { qos: 'latched' });
  const xml = `<Sequence>
    <TopicCondition topic_name="in" type="${SEQUENCES_TYPE}" message="{received}" test="msg.alignment_check == 7"/>
    <RosPublish topic_name="out" type="${SEQUENCES_TYPE}" message="{received}"/>
  </Sequence>`;
  await fixture.startRun(xml).expectExit(0);
  const [inputEvent, outputEvent] = await Promise.all([
    peer.waitForEvent('message', 'in'),
    peer.waitForEvent('message', 'out'),
  ]);
  expect(outputEvent.message).toEqual(inputEvent.message);
  expect(outputEvent.message).toMatchObject(values);
});

defineRosTest(
  "a path of 1,000 poses is preserved from one action's result to the next action's goal",
  async (fixture) => {
    const peer = await fixture.startPeer();
    const poses = Array.from({ length: 1000 }, (_, x) => ({
      header: { frame_id: `Küche ${x}` },
      pose: { position: { x } },
    }));
    const [planType, followType] = ['nav2_msgs/action/ComputePathToPose', 'nav2_msgs/action/FollowPath'];
    peer.serveAction('plan', [{ durationSeconds: 0, result: { path: { poses } } }], planType);
    peer.serveAction('follow', [{ durationSeconds: 0 }], followType);
    const xml = `<Sequence>
    <RosAction action_name="plan" type="${planType}" result="{planned}"/>
    <Script code="path := planned.path"/>
    <RosAction action_name="follow" type="${followType}" goal="{path: {path}, controller_id: précis}"/>
  </Sequence>`;
    await fixture.startRun(xml).expectExit(0);
    expect((await peer.waitForEvent('goal', 'follow')).message).toMatchObject({
      path: { poses },
      controller_id: 'précis',
    });
  },
);

defineRosTest("an action's feedback is written to the blackboard", async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{ durationSeconds: 0.5, feedback: { sequence: [1, 1, 2] } }]);
  const xml = `<Sequence>
    <RosAction action_name="work" type="${FIBONACCI}" feedback="{progress}"/>
    <ScriptCondition code="progress.sequence[2] == 2"/>
  </Sequence>`;
  expect(await fixture.startRun(xml).expectExit(0)).toContain('Main succeeded');
});
