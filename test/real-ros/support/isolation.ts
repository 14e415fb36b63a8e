import { statSync } from 'node:fs';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { CYCLONE_DDS, MIDDLEWARE } from './middleware.ts';

const DOMAIN_IDS = Array.from({ length: 16 }, (_, index) => String(39 - index));

/** Restricts ROS discovery and traffic to the loopback interface, so that no test can reach a robot on the network. */
function restrictToLoopback(env: NodeJS.ProcessEnv): void {
  for (const name of ['ROS_STATIC_PEERS', 'ROS_DISCOVERY_SERVER', 'ROS_LOCALHOST_ONLY']) delete env[name];
  for (const name of ['FASTRTPS_DEFAULT_PROFILES_FILE', 'FASTDDS_DEFAULT_PROFILES_FILE']) delete env[name];
  env.ROS_AUTOMATIC_DISCOVERY_RANGE = 'LOCALHOST';
  // Humble ignores the discovery range, which elsewhere adds this peer and enough participant indexes.
  const discovery =
    env.ROS_DISTRO === 'humble'
      ? '<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>' +
        '<Peers><Peer address="127.0.0.1"/></Peers></Discovery>'
      : '';
  env.CYCLONEDDS_URI =
    '<CycloneDDS><Domain><General><Interfaces><NetworkInterface name="lo"/></Interfaces>' +
    `<AllowMulticast>false</AllowMulticast></General>${discovery}</Domain></CycloneDDS>`;
  env.RMW_IMPLEMENTATION = MIDDLEWARE.name;
}

/**
 * Only Cyclone DDS is fully confined by `restrictToLoopback`. Fast DDS also uses shared memory, which crosses network
 * namespaces, and on Humble it ignores `ROS_AUTOMATIC_DISCOVERY_RANGE`.
 */
function assertConfined(): void {
  if (MIDDLEWARE.name === CYCLONE_DDS) return;
  const hasOnlyLoopback = Object.keys(networkInterfaces()).join() === 'lo';
  const hasPrivateSharedMemory = process.env.ROS_TEST_PRIVATE_SHM === String(statSync('/dev/shm').dev);
  if (hasOnlyLoopback && hasPrivateSharedMemory) return;
  throw new Error(
    `The ROS tests run on ${MIDDLEWARE.name} only in a network namespace that has only loopback, with a private ` +
      '/dev/shm. Start them with "npm run test:ros:isolated".',
  );
}

export interface DomainLock extends Disposable {
  readonly id: string;
}

/**
 * Locks an unused ROS domain other than `USER_ROS_DOMAIN_ID`, in which the user's own nodes may be running. The lock is
 * an abstract socket, which the kernel releases when the process exits.
 */
export async function lockDomain(): Promise<DomainLock> {
  for (const id of DOMAIN_IDS) {
    if (id === process.env.USER_ROS_DOMAIN_ID) continue;
    const socket = createServer().unref();
    const isLocked = await new Promise<boolean>((resolve) => {
      socket.once('error', () => resolve(false)).listen(`\0bt-executor-test-domain-${id}`, () => resolve(true));
    });
    if (isLocked) return { id, [Symbol.dispose]: () => void socket.close() };
  }
  throw new Error(`ROS domains ${DOMAIN_IDS.at(-1)} to ${DOMAIN_IDS[0]} are all locked by other test runs.`);
}

/**
 * Sets `process.env` so that this process and its children use a locked ROS domain on the loopback interface.
 * Throws if the middleware cannot be confined to it.
 */
export async function isolateProcess(): Promise<void> {
  assertConfined();
  restrictToLoopback(process.env);
  process.env.USER_ROS_DOMAIN_ID = process.env.ROS_DOMAIN_ID ?? '0';
  process.env.ROS_DOMAIN_ID = (await lockDomain()).id;
}
