import { jest } from '@jest/globals';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { bundledTypeSources, createTextTypeSource, findInstalledType } from '../../src/ros/messages/type-sources.ts';
import { createTempDirectory } from '../support/trees.ts';

const catalog = new TypeCatalog([
  createTextTypeSource({
    'test_pkg/msg/Inner': 'uint8 LOW=1\nuint8 HIGH=2\nuint8 level 2\nstring label "für"',
    'test_pkg/msg/All':
      `int64 int64_value\nuint64[] uint64_values\nint8 int8_value\nfloat32 ratio\nfloat64[] float64_values [1.5, 2.5]\nbyte[] bytes\nbool is_enabled
      string<=4 bounded_string\nstring[] strings\nInner[2] fixed_list\nInner[<=1] bounded_list\nbuiltin_interfaces/Duration duration\nstd_msgs/Header header`.replace(
        /^ +/gm,
        '',
      ),
    'test_pkg/msg/Wide': 'wstring text',
  }),
  ...bundledTypeSources,
]);

/** Returns `value` after encoding and decoding, and asserts that `normalize` returns the same. */
function encodeAndDecode(typeName, value, context = undefined) {
  const type = catalog.getMessageType(typeName);
  const decodedMessage = type.decode(type.encode(value, context));
  expect(type.normalize(value, context)).toStrictEqual(decodedMessage);
  return decodedMessage;
}

test('encoding and decoding preserves values and fills in defaults', () => {
  const value = {
    int64_value: -(2n ** 63n),
    uint64_values: ['18446744073709551615', 1],
    ratio: NaN,
    bytes: Uint8Array.of(0, 255),
    is_enabled: 'True',
    strings: ['Küche', '厨房 🤖', ''],
    bounded_list: [{ level: 'LOW' }],
    duration: 1.5,
  };
  const decodedMessage = encodeAndDecode('test_pkg/All', value);
  expect({
    ...decodedMessage,
    uint64_values: [...decodedMessage.uint64_values],
    bytes: [...decodedMessage.bytes],
    float64_values: [...decodedMessage.float64_values],
  }).toEqual({
    ...value,
    uint64_values: [2n ** 64n - 1n, 1n],
    bytes: [0, 255],
    int8_value: 0,
    float64_values: [1.5, 2.5],
    is_enabled: true,
    bounded_string: '',
    fixed_list: [
      { level: 2, label: 'für' },
      { level: 2, label: 'für' },
    ],
    bounded_list: [{ level: 1, label: 'für' }],
    duration: { sec: 1, nanosec: 500_000_000 },
    header: { stamp: { sec: 0, nanosec: 0 }, frame_id: '' },
  });
  expect(encodeAndDecode('test_pkg::msg::All', decodedMessage)).toEqual(decodedMessage);
});

test.each([
  [{ int8_valu: 1 }, 'test_pkg/msg/All has no field "int8_valu". Did you mean "int8_value"?'],
  ['{int8_value:1}', 'YAML needs a space after a colon'],
  [{ int8_value: 128 }, 'int8_value: expected an integer from -128 to 127 (int8), found 128'],
  [{ int8_value: 1.7 }, 'int8_value: expected an integer'],
  [{ uint64_values: [-1] }, 'uint64_values[0]: expected an integer from 0'],
  [{ ratio: 1e39 }, 'fits a float32'],
  [{ ratio: 'abc' }, 'ratio: expected a number, found "abc"'],
  [{ is_enabled: 'maybe' }, 'is_enabled: expected true or false'],
  [{ bounded_string: 'Küch' }, 'at most 4 bytes'],
  [{ bounded_string: 'a\0' }, 'no NUL'],
  [{ strings: 'abc' }, 'strings: expected a list'],
  [{ fixed_list: [{}] }, 'fixed_list: expected 2 items, found 1'],
  [{ bounded_list: [{}, {}] }, 'at most 1 items'],
  [
    { fixed_list: [{}, { zzz: 1 }] },
    'fixed_list[1]: test_pkg/msg/Inner has no field "zzz". Available fields: level, label.',
  ],
  [{ header: 5 }, 'header: expected a map with the fields of std_msgs/msg/Header'],
  [{ header: null }, 'header: expected a map'],
  ['{int8_value: [', 'not valid YAML'],
])('%j is rejected', (value, message) => {
  const type = catalog.getMessageType('test_pkg/All');
  expect(() => type.encode(value)).toThrow(message);
  expect(() => type.normalize(value)).toThrow(message);
});

test('normalize converts values as serialization does, and copies typed arrays', () => {
  const value = { ratio: 0.1, int8_value: -0, int64_value: '0x10', strings: ['\ud800'], bytes: Uint8Array.of(1) };
  expect(encodeAndDecode('test_pkg/All', value)).toMatchObject({
    ratio: Math.fround(0.1),
    int8_value: 0,
    int64_value: 16n,
    strings: ['\ufffd'],
  });
  expect(encodeAndDecode('std_msgs/Empty', {})).toEqual({});
  expect(catalog.getMessageType('test_pkg/All').normalize(value).bytes).not.toBe(value.bytes);
});

describe('poses', () => {
  const context = { defaultFrame: 'world', now: () => 1500 };
  const parsePose = (value) => encodeAndDecode('geometry_msgs/PoseStamped', value, context);
  const createExpectedPose = (frameId, x, y, z = 0, w = 1, sec = 0) => ({
    header: { stamp: { sec, nanosec: 0 }, frame_id: frameId },
    pose: { position: { x, y, z: 0 }, orientation: { x: 0, y: 0, z: expect.closeTo(z), w: expect.closeTo(w) } },
  });

  test.each([
    [{ x: 1, y: 2 }, createExpectedPose('world', 1, 2)],
    ['{x: 1, y: 2, yaw: 3.14159, frame: odom}', createExpectedPose('odom', 1, 2, 1, 0)],
    ['2000000000; map; 1;2;0; 0;0;1;0', createExpectedPose('map', 1, 2, 1, 0, 2)],
    [
      'json:{"__type": "PoseStamped", "header": {"frame_id": "map"}, "pose": {"position": {"x": 1, "y": 2}}}',
      createExpectedPose('map', 1, 2),
    ],
    [{ header: { frame_id: 'map' }, pose: { x: 1, y: 2 } }, createExpectedPose('map', 1, 2)],
    [{ pose: { position: '1;2;0', orientation: '0;0;1;0' } }, createExpectedPose('', 1, 2, 1, 0)],
  ])('%j is expanded to a complete pose', (value, expected) => {
    expect(parsePose(value)).toEqual(expected);
  });

  test.each([
    ['1;2;0.5', 'is not a pose: a list of numbers without field names is ambiguous'],
    [[1, 2, 3], 'is not a pose: a list of numbers without field names is ambiguous'],
    ['target', '"target" is not a pose. To read a blackboard entry in a port, write {target}. Otherwise write {x: 1'],
    [true, 'true is not a pose. Write {x: 1'],
    ['1;2;3;4;5;6;7;8;9', 'is not a pose'],
    ['x;map;3;4;5;6;7;8;9', 'is not a pose'],
    [{ pose: [1, 2] }, 'is not a pose'],
    [{ x: 1 }, 'requires both x and y'],
    [{ x: 1, y: NaN }, 'a finite number'],
    [{ x: 1, y: 2, yew: 3 }, 'Did you mean "yaw"?'],
    [{ pose: { x: 1, y: 2, frame: 'map' } }, 'the key "frame" is not allowed'],
  ])('%j is rejected', (value, message) => {
    expect(() => parsePose(value)).toThrow(message);
  });

  test("Nav2's text formats for paths and pose lists, and `header: auto`, are expanded", () => {
    const twoPoses = '0;map;1;2;0;0;0;0;1;0;map;3;4;0;0;0;0;1';
    expect(encodeAndDecode('nav_msgs/Path', `0;map;${twoPoses}`).poses).toEqual([
      createExpectedPose('map', 1, 2),
      createExpectedPose('map', 3, 4),
    ]);
    expect(encodeAndDecode('nav_msgs/Path', { header: 'auto', poses: twoPoses }, context)).toMatchObject({
      header: { stamp: { sec: 1, nanosec: 5e8 } },
      poses: { length: 2 },
    });
  });
});

test.each([
  [() => catalog.getMessageType('Bool'), 'expected a type such as package/msg/Name'],
  [() => catalog.getActionType('std_msgs/msg/Bool'), 'expected an action type'],
  [() => catalog.getMessageType('../../etc/Passwd'), 'expected a type such as'],
  [() => catalog.getServiceType('test_pkg/Missing'), 'the type test_pkg/srv/Missing was not found'],
  [() => catalog.getMessageType('test_pkg/Wide'), 'wstring'],
])('an invalid or unsupported type is rejected (case %#)', (getType, message) => {
  expect(getType).toThrow(message);
});

test('a type is loaded from the first installed workspace that contains its package', () => {
  const createPrefix = (text) =>
    createTempDirectory({
      'share/ament_index/resource_index/packages/test_pkg': '',
      'share/test_pkg/action/Lift.action': text,
    });
  jest.replaceProperty(process, 'env', {
    AMENT_PREFIX_PATH: `${createPrefix('# Up\r\nfloat64 height\r\n---\r\n--- \r\nbool near')}:${createPrefix('int8 old\n---\n---')}`,
  });
  const installedTypes = new TypeCatalog([findInstalledType]);
  const { goal, result, feedback } = installedTypes.getActionType('test_pkg/Lift');
  expect([goal, result, feedback].map(({ fields }) => fields.map(({ name }) => name))).toEqual([
    ['height'],
    [],
    ['near'],
  ]);
  expect(installedTypes.getActionType('test_pkg/action/Lift').name).toBe('test_pkg/action/Lift');
  expect(() => installedTypes.getMessageType('test_pkg/msg/Lift')).toThrow('was not found');
  jest.restoreAllMocks();
});

test('a string field is independent of its previous values', () => {
  const type = catalog.getMessageType('test_pkg/All');
  const longText = 'é'.repeat(40);
  const strings = ['', 'map', 'map', 'mat', 'ma', 'map', '', '', 'é', 'é', 'ab', longText, longText, 'ab', '\uFEFF'];
  expect(type.normalize({ strings }).strings).toEqual(strings);
  for (const attemptIndex of [0, 1])
    expect(() => type.encode({ bounded_string: 'abcde', int8_value: attemptIndex })).toThrow('at most 4 bytes');
});

test('a message that has all fields and an unknown one is rejected, wherever that is', () => {
  const type = catalog.getMessageType('test_pkg/Inner');
  for (const message of [
    { other: 1, level: 1, label: '' },
    { level: 1, other: 1 },
    { level: 1, label: '', other: 1 },
  ])
    expect(() => type.encode(message)).toThrow('has no field "other"');
  expect(type.normalize({ label: 'a', level: 1 })).toStrictEqual({ level: 1, label: 'a' });
});
