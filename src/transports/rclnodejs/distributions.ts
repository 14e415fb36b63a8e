/** The sizes in bytes of rosidl's C containers, on a 64-bit platform. Each starts with a pointer and a length. */
export interface Abi {
  readonly stringSize: number;
  /** A sequence of numbers, booleans or strings. */
  readonly primitiveSequenceSize: number;
  readonly messageSequenceSize: number;
}

/** The differences between ROS 2 distributions that this transport depends on. */
export interface Distribution {
  readonly abi: Abi;
  /** Whether `rcl_node_init` creates the node's `/rosout` publisher. Otherwise the client library must. */
  readonly hasImplicitRosoutPublisher: boolean;
  /** The first version of rcl_action that applies remapping rules to action names. Undefined if none does. */
  readonly minActionRemappingVersion: string | undefined;
}

/** Rolling is absent, because its ABI can change in any release and a wrong size corrupts the heap. */
const DISTRIBUTIONS: ReadonlyMap<string, Distribution> = new Map(
  Object.entries({
    humble: {
      abi: { stringSize: 24, primitiveSequenceSize: 24, messageSequenceSize: 24 },
      hasImplicitRosoutPublisher: true,
      minActionRemappingVersion: undefined,
    },
    jazzy: {
      abi: { stringSize: 24, primitiveSequenceSize: 24, messageSequenceSize: 24 },
      hasImplicitRosoutPublisher: false,
      minActionRemappingVersion: '9.2.8',
    },
    kilted: {
      abi: { stringSize: 24, primitiveSequenceSize: 24, messageSequenceSize: 24 },
      hasImplicitRosoutPublisher: false,
      minActionRemappingVersion: '10.0.2',
    },
    lyrical: {
      // A primitive sequence ends with the flags `is_rosidl_buffer` and `owns_rosidl_buffer`.
      abi: { stringSize: 24, primitiveSequenceSize: 32, messageSequenceSize: 24 },
      hasImplicitRosoutPublisher: false,
      minActionRemappingVersion: '10.0.2',
    },
  }),
);

/** @param name the value of `ROS_DISTRO`. Throws if it is not supported. */
export function getDistribution(name: string): Distribution {
  const distribution = DISTRIBUTIONS.get(name);
  if (distribution) return distribution;
  throw new Error(
    `This ROS distribution is not supported: expected ROS_DISTRO to be one of ${[...DISTRIBUTIONS.keys()].join(', ')}, ` +
      `found "${name}". The memory layout of its messages is unknown. Source a supported distribution.`,
  );
}

/** Padded versions can be compared as strings. `localeCompare` would load ICU's collation data into memory. */
function padVersion(version: string): string {
  return version.replace(/\d+/g, (digits) => digits.padStart(8, '0'));
}

export function isActionRemappedByRcl({ minActionRemappingVersion }: Distribution, rclActionVersion: string): boolean {
  return (
    minActionRemappingVersion !== undefined && padVersion(rclActionVersion) >= padVersion(minActionRemappingVersion)
  );
}
