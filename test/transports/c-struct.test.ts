import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { createTextTypeSource } from '../../src/ros/messages/type-sources.ts';
import { computeMessageLayout } from '../../src/transports/rclnodejs/c-layout.ts';
import { CStruct } from '../../src/transports/rclnodejs/c-struct.ts';
import { getDistribution } from '../../src/transports/rclnodejs/distributions.ts';

const types = new TypeCatalog([
  createTextTypeSource({
    'test/msg/Item': 'uint8[] bytes\nstring label',
    'test/msg/Order': 'bool flag\nstring[] tags\nItem[] items\nstring[2] pair\nint16 count',
    'test/msg/Empty': '',
  }),
]);
const orderType = types.getMessageType('test/Order');

/** The sizes and offsets that a C compiler gives `Order` and `Item`. */
const PLAIN_OFFSETS = { size: 112, tags: 8, items: 32, pair: 56, itemSize: 48, label: 24 };
const BUFFER_FLAG_OFFSETS = { size: 120, tags: 8, items: 40, pair: 64, itemSize: 56, label: 32 };
const STRING_SIZE = 24;
const STRUCT_ADDRESS = 0x1000;

/** An addon with a simulated heap. `deserialize` fills in an `Order` at `offsets`, as its type support library would. */
function createFakeAddon(distributionName: string, offsets: typeof PLAIN_OFFSETS) {
  const blocks = new Map<number, Buffer>();
  let nextAddress = STRUCT_ADDRESS;
  function addBlock(memory: Buffer): number {
    const address = nextAddress;
    blocks.set(address, memory);
    nextAddress += 0x1000;
    return address;
  }
  function readWord(address: number): number {
    const block = blocks.get(address & ~0xfff);
    if (!block) throw new Error(`read of the unallocated address ${address}`);
    return Number(block.readBigUInt64LE(address & 0xfff));
  }
  function allocateContainer(owner: Buffer, offset: number, length: number, elementSize = 1): Buffer {
    const data = Buffer.alloc(length * elementSize);
    [addBlock(data), length, length].forEach((word, index) => owner.writeBigUInt64LE(BigInt(word), offset + 8 * index));
    return data;
  }
  const addon = {
    distribution: getDistribution(distributionName),
    ref: {
      address: (memory: Buffer, offset: number) => addBlock(memory) + offset,
      readUInt64: (_base: object, address: number) => readWord(address),
    },
    freeMemeoryAtOffset(_base: string, address: number) {
      const pointer = readWord(address);
      if (pointer !== 0 && !blocks.delete(pointer)) throw new Error(`free of the invalid pointer ${pointer}`);
    },
    serialize: () => Uint8Array.of(7),
    deserialize(_packageName, _kind, _shortName, bytes: Uint8Array, order: Buffer) {
      const tags = allocateContainer(order, offsets.tags, 2, STRING_SIZE);
      for (const index of [0, 1]) allocateContainer(tags, index * STRING_SIZE, 5);
      if (bytes.length === 0) throw new Error('truncated message');
      const items = allocateContainer(order, offsets.items, 2, offsets.itemSize);
      for (const index of [0, 1]) {
        allocateContainer(items, index * offsets.itemSize, 3);
        allocateContainer(items, index * offsets.itemSize + offsets.label, 4);
        allocateContainer(order, offsets.pair + index * STRING_SIZE, 6);
      }
    },
  };
  return { addon, countAllocations: () => blocks.size - 1 };
}

describe.each([
  ['humble', PLAIN_OFFSETS],
  ['jazzy', PLAIN_OFFSETS],
  ['kilted', PLAIN_OFFSETS],
  ['lyrical', BUFFER_FLAG_OFFSETS],
])('on %s', (distributionName, offsets) => {
  test('a struct has the size that C gives it, after an aligned header', () => {
    const { addon } = createFakeAddon(distributionName, offsets);
    expect(new CStruct(addon, orderType, 1).memory).toHaveLength(8 + offsets.size);
    expect(computeMessageLayout(types.getMessageType('test/Empty'), addon.distribution.abi).size).toBe(1);
  });

  test('every heap block is freed exactly once, after the message is sent or taken', () => {
    const { addon, countAllocations } = createFakeAddon(distributionName, offsets);
    const struct = new CStruct(addon, orderType, 16);
    expect(struct.sendMessage(Uint8Array.of(1), countAllocations)).toBe(10);
    expect(countAllocations()).toBe(0);
    struct.writeMessage(Uint8Array.of(1));
    expect(struct.takeMessage()).toEqual(Uint8Array.of(7));
    struct.clear();
    expect([countAllocations(), struct.memory.some(Boolean)]).toEqual([0, false]);
  });

  test('a partly written message is freed', () => {
    const { addon, countAllocations } = createFakeAddon(distributionName, offsets);
    expect(() => new CStruct(addon, orderType).sendMessage(new Uint8Array(), () => {})).toThrow('truncated message');
    expect(countAllocations()).toBe(0);
  });
});
