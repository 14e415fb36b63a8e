import type { Transport } from '../transport/transport.ts';
import type { Dependency } from './run-context.ts';
import type { RosSession } from './session.ts';
import { SIM_TIME_PAUSE_THRESHOLD_MS } from './timeouts.ts';

type SimTime = NonNullable<RosSession['simTime']>;

/** Distinguishes a paused simulator, whose `/clock` publisher still exists, from a missing one, during one run. */
export class SimTimeMonitor implements Dependency {
  readonly kind = 'data';
  private lastSimTimeMs: number | undefined;
  /** When a tick last observed a change of the simulation time, on the transport's clock. */
  private changedAtMs: number | undefined;
  private isPauseLogged = false;
  private readonly simTime: SimTime;
  private readonly transport: Transport;

  constructor(simTime: SimTime, transport: Transport) {
    this.simTime = simTime;
    this.transport = transport;
  }

  describeMissing(): string | undefined {
    return this.hasSource() ? undefined : 'data on /clock';
  }

  /** Call it before each tick. Throws if the time has no source, since no timer would expire, and logs a long pause. */
  verifySource(): void {
    const { simTime, transport } = this;
    const nowMs = transport.clock.getElapsedMs();
    if (this.changedAtMs === undefined) this.assertSourceExists();
    if (this.changedAtMs === undefined || simTime.now() !== this.lastSimTimeMs) {
      this.lastSimTimeMs = simTime.now();
      this.changedAtMs = nowMs;
      this.isPauseLogged = false;
    }
    if (nowMs - this.changedAtMs <= SIM_TIME_PAUSE_THRESHOLD_MS) return;
    this.assertSourceExists();
    if (this.isPauseLogged) return;
    this.isPauseLogged = true;
    transport.log.warn(
      `The time on /clock has not advanced for ${SIM_TIME_PAUSE_THRESHOLD_MS / 1000} s. ` +
        'Timeout, Delay, Sleep and max_age are paused until it does.',
    );
  }

  private hasSource(): boolean {
    return this.simTime.hasStarted && this.transport.getPublishers('/clock').length > 0;
  }

  private assertSourceExists(): void {
    if (this.hasSource()) return;
    const cause = this.simTime.hasStarted ? '/clock no longer has a publisher' : 'no message was received on /clock';
    throw new Error(
      `use_sim_time is true, but ${cause}, so Timeout and max_age cannot expire. ` +
        'Start the simulator, or set use_sim_time to false',
    );
  }
}
