// The exchanges of guard.xml and handover.xml on the executor's transport, with no tree, goal tracking or watchdog:
// floor.js guard|handover. It is JavaScript on the built `dist/`, since type stripping would add to its RSS.
import { TypeCatalog } from '../../dist/ros/messages/type-catalog.js';
import { findInstalledType } from '../../dist/ros/messages/type-sources.js';
import { RELIABLE } from '../../dist/ros/transport/qos.js';
import { createRosTransport } from '../../dist/transports/rclnodejs/connect.js';

const DISCOVERY_DELAY_MS = 1000;

const isGuardMode = process.argv[2] === 'guard';
const types = new TypeCatalog([findInstalledType]);
const transport = await createRosTransport({ name: 'floor', rosArgs: [], types });
const actionType = types.getActionType('example_interfaces/action/Fibonacci');
const client = transport.createActionClient(isGuardMode ? 'work' : 'step', actionType);
const goal = actionType.goal.encode({});
let goalCount = 0;
let goalId;

function sendGoal() {
  goalId = (++goalCount).toString(16).padStart(32, '0');
  client.sendGoal(goalId, goal, () => client.requestResult(goalId, sendGoal));
}

if (isGuardMode) {
  const type = types.getMessageType('std_msgs/msg/Bool');
  transport.subscribe('danger', type, RELIABLE, (bytes) => {
    if (type.decode(bytes).data) client.cancelGoal(goalId);
  });
}
setTimeout(sendGoal, DISCOVERY_DELAY_MS);
