// The entry point of the watchdog's ROS node. Each line of stdin is a `GoalRecord`, and the arguments are ROS arguments.
import { text } from 'node:stream/consumers';
import { cancelRecordedGoals } from '../../ros/client/goals/goal-cleanup.ts';
import { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { findInstalledType } from '../../ros/messages/type-sources.ts';
import type { GoalRecord } from '../../ros/transport/transport.ts';
import { connectToRos, NODE_NAME } from '../transports.ts';

const lines = (await text(process.stdin)).trim().split('\n');
const records = lines.map((line) => JSON.parse(line) as GoalRecord);
const nodeName = `${NODE_NAME}_watchdog_${process.pid}`;
const transport = await connectToRos(nodeName, process.argv.slice(2), new TypeCatalog([findInstalledType]));
transport.log.warn(`Cancelling ${records.length} goal(s) of an executor that has ended.`);
cancelRecordedGoals(transport, records, () => void transport.close());
