import { ExecutorNode } from '../app/executor-node.ts';
import { createLibraryOptions, type NodeOptions } from '../app/library-options.ts';
import { NODE_NAME } from '../app/transports.ts';
import { connectWithWatchdog } from '../app/watchdog/connect.ts';
import { Status } from '../core/status.ts';
import { createDefaultTypeCatalog } from '../library/default-registry.ts';
import { parsePayload, readPayloadFile } from '../library/payload.ts';
import { TreeLibrary } from '../library/tree-library.ts';
import { findParameters } from '../loader/definition.ts';
import { formatDiagnostic } from '../loader/diagnostics.ts';
import { findInstalledType } from '../ros/messages/type-sources.ts';
import type { Transport } from '../ros/transport/transport.ts';
import type { RunResult } from '../runtime/run-result.ts';
import { SystemClock, type Clock } from '../util/clock.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Logger } from '../util/logger.ts';
import { ProgressDisplay } from './progress.ts';
import { loadCheckpoint, type CheckpointCommandOptions } from './run-checkpoint.ts';
import { formatRunResult, type ResultFormatOptions } from './run-result.ts';
import type { SimulationCommandOptions } from './run-simulation.ts';
import { createTerminalLogger, EXIT_STATUS, type Signal, type Terminal } from './terminal.ts';

interface RunCommandOptions
  extends NodeOptions, SimulationCommandOptions, ResultFormatOptions, CheckpointCommandOptions {
  readonly sim?: boolean;
  readonly tree?: string;
  readonly payload?: string;
  readonly payloadFile?: string;
  readonly record?: string;
  readonly view?: boolean;
  readonly debug?: boolean;
}

/** The destination of the transport's log. The progress display replaces `log`, because it shares the terminal. */
interface LogTarget {
  log: Logger;
}

/** The maximum wait, after the result, for a server's acceptance of a halted goal. */
const GOAL_RESPONSE_TIMEOUT_MS = 8000;

/** Returns a clock with the timestamps of `clock`, whose timers run in real time as a disk and a browser do. */
function createOutputClock(clock: Clock): Clock {
  return Object.assign(new SystemClock(), { now: () => clock.now() });
}

export async function runTreeCommand(
  file: string,
  options: RunCommandOptions,
  rosArgs: readonly string[],
  terminal: Terminal,
): Promise<number> {
  if (options.fault && !options.sim) throw new Error('--fault is for the simulated robot, so it needs --sim.');
  if (options.mocks && !options.sim) throw new Error('--mocks replaces ROS servers and topics, so it needs --sim.');
  if (options.virtualTime && !options.sim) throw new Error('--virtual-time needs --sim.');
  if (options.timeLimit && !options.virtualTime) throw new Error('--time-limit needs --virtual-time.');
  if (options.resume && !options.checkpoint) throw new Error('--resume needs --checkpoint FILE.');
  if (options.checkpoint && options.virtualTime)
    throw new Error('--checkpoint waits for the disk in real time, so it cannot be used with --virtual-time.');
  if (options.debug && options.virtualTime) throw new Error('--debug needs real time. Omit --virtual-time.');
  terminal.shortenCollectionPauses?.();
  if (options.json) terminal.redirectConsole?.();
  // The middleware serializes with the installed definitions, so no other definition may replace them.
  const types = createDefaultTypeCatalog(options.sim ? options.interfaces : []);
  const logTarget: LogTarget = { log: createTerminalLogger(terminal) };
  const log: Logger = {
    info: (message) => logTarget.log.info(message),
    warn: (message) => logTarget.log.warn(message),
    error: (message) => logTarget.log.error(message),
  };
  const reportRosError = (error: unknown): never => {
    // A load error takes precedence over the connection error.
    new TreeLibrary(createLibraryOptions(options)).loadFile(file, options.tree);
    const message = `${getErrorMessage(error)}\nTo run the tree on the simulated robot, with no ROS, add --sim.`;
    throw new Error(message, { cause: error });
  };
  if (options.sim) {
    const { startCommandSimulation } = await import('./run-simulation.ts');
    const { transport, attachNode } = await startCommandSimulation(options, rosArgs, types, log);
    // Under virtual time, a live tree would be redrawn thousands of times per second.
    const screen = options.virtualTime ? undefined : terminal.screen;
    return runOnTransport(transport, file, options, { ...terminal, screen }, logTarget, attachNode);
  }
  const transport = await connectWithWatchdog(NODE_NAME, rosArgs, types, log).catch(reportRosError);
  return runOnTransport(transport, file, options, terminal, logTarget);
}

/** Runs the tree in `file` on `transport`, prints the result, closes `transport`, and returns the exit status. */
export async function runOnTransport(
  transport: Transport,
  file: string,
  options: RunCommandOptions,
  terminal: Terminal,
  logTarget: LogTarget,
  onNodeOpened?: (node: ExecutorNode) => void,
): Promise<number> {
  await using viewerOwner = options.view || options.debug ? new AsyncDisposableStack() : undefined;
  await using node = await ExecutorNode.open(transport);
  onNodeOpened?.(node);
  const payload = {
    ...(options.payloadFile !== undefined && readPayloadFile(options.payloadFile)),
    ...parsePayload(options.payload ?? ''),
  };
  const loadedTree = node.createLibrary(options).loadFile(file, options.tree);
  node.checkParameters(findParameters([loadedTree.definition]));
  for (const warning of loadedTree.warnings) terminal.printError(formatDiagnostic(warning));
  if (!options.sim && findInstalledType('bt_executor/msg/TreeStatus')) node.startStatusPublisher();
  if (!options.sim && findInstalledType('std_srvs/srv/Trigger')) node.startPauseServices();
  if (!options.sim && findInstalledType('bt_executor/srv/GetBlackboard')) node.startBlackboardServices();
  const checkpoint = loadCheckpoint(node, options, payload, transport.log);

  let receivedSignal: Signal | undefined;
  let isNodeClosing = false;
  const signalResolvers = Promise.withResolvers<void>();
  let result: RunResult;
  {
    // The progress output and the recording are complete before the result is printed.
    await using outputs = new AsyncDisposableStack();
    const progressTerminal = options.json
      ? { ...terminal, printLine: terminal.printError, screen: undefined }
      : terminal;
    const progress = new ProgressDisplay(progressTerminal, transport.clock, logTarget.log);
    const { log } = progress;
    logTarget.log = log;
    node.addObserver(progress);
    const clock = options.virtualTime ? createOutputClock(transport.clock) : transport.clock;
    outputs.use(
      await node.startMonitoring({ viewerOwner, recordFile: options.record, shouldDebug: options.debug, log, clock }),
    );
    outputs.defer(() => progress.close());
    terminal.onUncaught((error) => node.scheduler.activeRun?.abort(error));
    terminal.onSignal((signal) => {
      receivedSignal ??= signal;
      signalResolvers.resolve();
      if (!isNodeClosing) void node.shutdown.start(`was interrupted by ${signal}`);
    });
    result = await node.runTree(loadedTree, { payload, checkpoint });
  }
  terminal.printLine(formatRunResult(result, options));

  if (node.session.goalManager.hasPendingGoalResponses() && !receivedSignal) {
    const timeoutSeconds = GOAL_RESPONSE_TIMEOUT_MS / 1000;
    terminal.printError(
      `Waiting up to ${timeoutSeconds} s for the goal response, to cancel the goal if it is accepted.`,
    );
  }
  await node.shutdown.waitForGoalResponses(GOAL_RESPONSE_TIMEOUT_MS);
  if (receivedSignal) return EXIT_STATUS[receivedSignal];
  isNodeClosing = true;
  // This runs after the node has closed and the exit status has been determined.
  viewerOwner?.defer(() => {
    terminal.printError('The viewer stays open until you press Ctrl-C.');
    return signalResolvers.promise;
  });
  const hasUnconfirmedGoals = node.session.goalManager.unconfirmedGoals.size > 0;
  return result.status === Status.FAILURE || hasUnconfirmedGoals ? EXIT_STATUS.failure : EXIT_STATUS.success;
}
