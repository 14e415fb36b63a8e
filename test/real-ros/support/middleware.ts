import { findPackageShare } from '../../../src/ros/messages/type-sources.ts';

export interface Middleware {
  readonly name: string;
  /** How long a killed node stays in the graph. */
  readonly leaseSeconds: number;
  /** An upper bound on the time that a new process needs to discover its peers. */
  readonly discoverySeconds: number;
}

export const CYCLONE_DDS = 'rmw_cyclonedds_cpp';
const FAST_DDS = 'rmw_fastrtps_cpp';

const MIDDLEWARES: readonly Middleware[] = [
  { name: CYCLONE_DDS, leaseSeconds: 10, discoverySeconds: 2 },
  { name: FAST_DDS, leaseSeconds: 20, discoverySeconds: 5 },
  { name: 'rmw_fastrtps_dynamic_cpp', leaseSeconds: 20, discoverySeconds: 5 },
];

function selectMiddleware(): Middleware {
  const name = process.env.RMW_IMPLEMENTATION || (findPackageShare(CYCLONE_DDS) ? CYCLONE_DDS : FAST_DDS);
  const middleware = MIDDLEWARES.find((candidate) => candidate.name === name);
  if (middleware) return middleware;
  const knownNames = MIDDLEWARES.map((candidate) => candidate.name).join(', ');
  throw new Error(`Expected RMW_IMPLEMENTATION to be one of ${knownNames}, found ${name}.`);
}

/** The middleware under test: `RMW_IMPLEMENTATION`, or else Cyclone DDS if it is installed, or else Fast DDS. */
export const MIDDLEWARE = selectMiddleware();
