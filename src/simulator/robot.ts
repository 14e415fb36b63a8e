import { SimTimeClock } from '../ros/transport/sim-time.ts';
import type { Closable, Transport } from '../ros/transport/transport.ts';
import { scheduleRepeating } from '../util/clock.ts';
import { addBehaviourServers } from './behaviours.ts';
import { addCostmapServices } from './costmaps.ts';
import { addNavigationServers } from './navigation.ts';
import { addPlanningServers } from './planning.ts';
import { RobotState, STEP_SECONDS } from './robot-state.ts';
import { addRouteServers } from './routing.ts';
import { ServerGroup } from './server-group.ts';
import { FAULTS, readSettings } from './settings.ts';
import { createStatePublisher } from './state-publisher.ts';

/** Starts a simulated robot on `transport`: a point on an empty plane, with a battery and Nav2's interfaces. */
export function startRobot(transport: Transport): Closable {
  const settings = readSettings(transport);
  transport.parameters.addListener(() => Object.assign(settings, readSettings(transport)));
  for (const warning of transport.parameters.describeUnknownOverrides()) transport.log.warn(warning);
  const simTime = settings.useSimTime ? new SimTimeClock(transport) : undefined;
  if (simTime) transport.setGoalStampClock(simTime);
  const faults = new Set(settings.initialFaults);
  const robot = new RobotState(settings, faults);
  const servers = new ServerGroup(transport, faults);
  const statePublisher = createStatePublisher(transport, robot);
  addNavigationServers(servers, robot);
  addPlanningServers(servers, robot);
  addCostmapServices(servers, robot);
  addRouteServers(servers, robot);
  addBehaviourServers(servers, robot);
  for (const fault of FAULTS) {
    servers.addService(`~/faults/${fault}`, 'std_srvs/srv/SetBool', ({ data: isEnabled }: { data: boolean }) => {
      if (isEnabled) faults.add(fault);
      else faults.delete(fault);
      return { success: true, message: `${fault} is ${isEnabled ? 'enabled' : 'disabled'}` };
    });
  }
  const stopSimulation = scheduleRepeating(transport.clock, STEP_SECONDS * 1000, () => {
    robot.simulateStep(() => servers.stepGoals());
    statePublisher.publishState();
  });
  return {
    close() {
      stopSimulation();
      servers.close();
      statePublisher.close();
      simTime?.close();
    },
  };
}
