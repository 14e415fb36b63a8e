import { describeUnconfirmedGoal } from '../ros/client/goals/goal-manager.ts';
import type { Dependency } from '../ros/client/run-context.ts';
import type { RosSession } from '../ros/client/session.ts';
import { toStamp } from '../ros/messages/time.ts';
import { RELIABLE } from '../ros/transport/qos.ts';
import type { Closable } from '../ros/transport/transport.ts';
import { describeMissingDependencies } from '../runtime/readiness.ts';
import type { RunScheduler } from '../runtime/run-scheduler.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import { scheduleRepeating } from '../util/clock.ts';
import { formatCount } from '../util/text.ts';

const PUBLISH_PERIOD_MS = 1000;
const MAX_ERRORS_PER_CHECK = 20;

interface HealthCheck {
  readonly name: string;
  /** The level if `errors` is not empty. */
  readonly level: 'WARN' | 'ERROR';
  readonly errors: readonly string[];
  readonly okMessage: string;
}

/** @param overrunCount the number of ticks that exceeded the tick period since the last check */
function runHealthChecks(session: RosSession, run: TreeRun | undefined, overrunCount: number): HealthCheck[] {
  const describeMissing = (kind: Dependency['kind'], prefix: string): string[] => {
    const dependencies = run?.rosContext.dependencies.filter((dependency) => dependency.kind === kind) ?? [];
    return describeMissingDependencies(dependencies).map((description) => `${prefix} ${description}`);
  };
  const timingErrors = [
    ...(overrunCount > 0
      ? [`${formatCount(overrunCount, 'tick')} took longer than the period in the last second`]
      : []),
    ...(session.simTime?.hasStarted === false
      ? ['use_sim_time is set, but no message has been received on /clock']
      : []),
  ];
  const goalErrors = [...session.goalManager.unconfirmedGoals].map(describeUnconfirmedGoal);
  return [
    { name: 'ticks', level: 'WARN', errors: timingErrors, okMessage: run ? `running ${run.tree.id}` : 'idle' },
    { name: 'servers', level: 'WARN', errors: describeMissing('server', 'missing'), okMessage: 'none missing' },
    { name: 'topics', level: 'WARN', errors: describeMissing('data', 'no fresh'), okMessage: 'none stale' },
    { name: 'goals', level: 'ERROR', errors: goalErrors, okMessage: 'every halted goal has stopped' },
  ];
}

/** Publishes the node's health on `/diagnostics` every `PUBLISH_PERIOD_MS`. */
export function publishDiagnostics(session: RosSession, scheduler: RunScheduler): Closable {
  const { transport } = session;
  const type = transport.types.getMessageType('diagnostic_msgs/msg/DiagnosticArray');
  const publisher = transport.createPublisher('/diagnostics', type, RELIABLE);
  let previousRun: TreeRun | undefined;
  let previousOverrunCount = 0;

  const cancelTimer = scheduleRepeating(transport.clock, PUBLISH_PERIOD_MS, () => {
    const run = scheduler.activeRun;
    const totalOverrunCount = run?.tickScheduler.overrunCount ?? 0;
    const overrunCount = totalOverrunCount - (run === previousRun ? previousOverrunCount : 0);
    previousRun = run;
    previousOverrunCount = totalOverrunCount;
    if (publisher.countSubscribers() === 0) return;
    const status = runHealthChecks(session, run, overrunCount).map(({ name, level, errors, okMessage }) => ({
      name: `${transport.nodeName.slice(1)}: ${name}`,
      hardware_id: transport.nodeName,
      level: errors.length > 0 ? level : 'OK',
      message: errors.slice(0, MAX_ERRORS_PER_CHECK).join('; ') || okMessage,
    }));
    publisher.publish(type.encode({ header: { stamp: toStamp(session.now()) }, status }));
  });

  return {
    close() {
      cancelTimer();
      publisher.close();
    },
  };
}
