// Prints the metrics of docs/performance.md: npm run bench -- [--btcpp FILE] [--btros2 FILE] [SECTION...]
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { findInstalledType } from '../src/ros/messages/type-sources.ts';
import { measureNavigators } from './navigator.ts';
import { measureCommands, measureLoading, measureTicks } from './offline.ts';
import { measureExecutorNode, measureGuardUnderLoad, measureReactions } from './on-ros.ts';
import { createIsolatedTransport } from './ros-support.ts';
import { measureScaling } from './scaling.ts';
import { measureEventLoopHolds, measureCancelLatencies } from './stalls.ts';
import { NODE_EXECUTABLE, runCommand } from './support.ts';
import { measureVerifier } from './verify.ts';
import { measureViewer } from './viewer.ts';

/** The sections that print the tables of docs/performance.md and docs/verify.md. */
const DEFAULT_SECTIONS = ['ticks', 'loading', 'commands', 'scaling', 'reactions', 'path', 'verify'];

async function main(): Promise<void> {
  const options = { btcpp: { type: 'string' }, btros2: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const isSelected = (section: string): boolean =>
    (positionals.length > 0 ? positionals : DEFAULT_SECTIONS).includes(section);
  const { ROS_DISTRO: distribution, RMW_IMPLEMENTATION: middleware = 'the default middleware' } = process.env;
  const rosVersion = distribution ? `, ROS 2 ${distribution} with ${middleware}` : '';
  console.log(
    `Measured on ${cpus().length} cores of ${cpus()[0]?.model}, Node.js ${process.versions.node}${rosVersion}.`,
  );
  if (isSelected('ticks')) await measureTicks(values.btcpp);
  if (isSelected('loading')) await measureLoading(values.btcpp);
  if (isSelected('commands')) await measureCommands();
  if (isSelected('scaling')) await measureScaling();
  if (isSelected('viewer')) await measureViewer();
  if (isSelected('verify')) await measureVerifier();
  if (isSelected('holds')) await measureEventLoopHolds();
  if (!['reactions', 'busy', 'stalls', 'node', 'path', 'navigator'].some(isSelected)) return;
  if (!distribution) return console.log('Skipped the ROS sections: ROS_DISTRO is unset.');
  const transport = await createIsolatedTransport();
  if (isSelected('reactions')) await measureReactions(values.btros2);
  if (isSelected('path'))
    console.log((await runCommand(NODE_EXECUTABLE, join(import.meta.dirname, 'path.ts'))).trimEnd());
  if (findInstalledType('bt_executor/action/ExecuteTree')) {
    if (isSelected('busy')) await measureGuardUnderLoad(transport);
    if (isSelected('stalls')) await measureCancelLatencies(transport);
    if (isSelected('node')) await measureExecutorNode(transport);
  } else if (['busy', 'stalls', 'node'].some(isSelected)) {
    console.log(
      'Skipped the sections "busy", "stalls" and "node": no sourced workspace contains the bt_executor package.',
    );
  }
  if (isSelected('navigator')) await measureNavigators(transport);
  await transport.close();
}

void main().then(() => process.exit());
