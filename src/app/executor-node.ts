import { join } from 'node:path';
import { checkLibrary } from '../analysis/check.ts';
import type { TreeParameter } from '../core/tree-parameters.ts';
import { createDefaultRegistry } from '../library/default-registry.ts';
import { getPathKind } from '../library/files.ts';
import { TreeLibrary, type LoadedTree } from '../library/tree-library.ts';
import { LoadError, type Diagnostic } from '../loader/diagnostics.ts';
import type { Registry } from '../loader/registry.ts';
import { NAV2_PARAMETERS } from '../nav2/parameters.ts';
import type { RunObserver } from '../reporting/run-observer.ts';
import { RosSession } from '../ros/client/session.ts';
import type { Closable, Transport } from '../ros/transport/transport.ts';
import { CheckpointFile } from '../runtime/checkpoint/file.ts';
import type { CheckpointOptions } from '../runtime/checkpoint/writer.ts';
import { readParameters, type ExecutorParameters } from '../runtime/parameters.ts';
import type { BlackboardValues } from '../runtime/payload-writer.ts';
import type { RunResult } from '../runtime/run-result.ts';
import { RunScheduler, type RunClient, type RunRequest } from '../runtime/run-scheduler.ts';
import { Shutdown } from '../runtime/shutdown.ts';
import { createStoreBinder } from '../runtime/tree-parameters.ts';
import { TreeRun } from '../runtime/tree-run.ts';
import { createBlackboardServices } from '../server/blackboard-services.ts';
import { publishDiagnostics } from '../server/diagnostics.ts';
import { ExecuteTreeServer } from '../server/execute-tree-server.ts';
import { createListTreesService } from '../server/list-trees-service.ts';
import { startManagedNode } from '../server/managed-node.ts';
import { Navigator } from '../server/navigator/navigator.ts';
import { createPauseServices } from '../server/pause-services.ts';
import { StatusPublisher } from '../server/status-publisher.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import { runSteps, toSteps, type Steps } from '../util/steps.ts';
import { formatCount } from '../util/text.ts';
import { loadYamlLibrary } from '../util/yaml.ts';
import { DebugServices } from './debugging.ts';
import { createLibraryOptions, type NodeOptions } from './library-options.ts';
import { startObservers } from './observers.ts';

/** Additions to the parameters `tree_paths`, `leaves` and `plugins`. They take precedence over the parameters. */
export interface LibrarySources extends NodeOptions {
  readonly paths?: readonly string[];
  /** Replaces the built-in node types. */
  readonly registry?: Registry;
}

/** Additions to the parameters `viewer_port` and `record_dir`. */
export interface MonitoringOptions {
  /** If set, the viewer starts even if `viewer_port` is 0, and this stack closes it, so it can outlive the node. */
  readonly viewerOwner?: AsyncDisposableStack;
  readonly recordFile?: string;
  /** Enables the debugger, and pauses each run before its first tick. */
  readonly shouldDebug?: boolean;
  /** Defaults to the transport's logger. */
  readonly log?: Logger;
  /** The clock of the recorders and the viewer. Defaults to the transport's. */
  readonly clock?: Clock;
}

interface RunTreeOptions extends Pick<RunClient, 'signal' | 'observer'> {
  readonly payload?: BlackboardValues;
  /** A run that has a `savedState` is resumed immediately. */
  readonly checkpoint?: CheckpointOptions;
}

/**
 * The composition root of `run`, `serve`, `navigator` and `connect()`. It owns a transport and everything that is created on it:
 * parameters, ROS session, run scheduler, observers and servers. `close` is the only shutdown path.
 */
export class ExecutorNode implements AsyncDisposable {
  /** The current values. */
  readonly parameters: ExecutorParameters;
  readonly session: RosSession;
  readonly scheduler: RunScheduler;
  readonly shutdown: Shutdown;
  readonly debugServices: DebugServices;
  private readonly transport: Transport;
  private readonly observers: RunObserver[] = [];
  private readonly resources = new AsyncDisposableStack();
  private closeCompletion: Promise<void> | undefined;

  /**
   * Throws if a parameter is invalid. The caller then still owns `transport`.
   *
   * @param declareParameters declares additional parameters, before the node's own
   */
  constructor(transport: Transport, declareParameters?: (transport: Transport) => void) {
    this.transport = transport;
    declareParameters?.(transport);
    this.parameters = readParameters(transport);
    for (const definition of NAV2_PARAMETERS) transport.parameters.declareParameter(definition);
    this.resources.defer(() => transport.close());
    this.session = this.addResource(new RosSession(transport, this.parameters));
    this.debugServices = this.addResource(new DebugServices(transport, this.parameters.groot2Address));
    this.scheduler = new RunScheduler((request) => this.createRun(request));
    this.shutdown = new Shutdown(this.session, this.scheduler);
    transport.parameters.addListener(() => this.applyParameters());
  }

  /** Calls the constructor, and closes `transport` if that throws. */
  static async open(transport: Transport, declareParameters?: (transport: Transport) => void): Promise<ExecutorNode> {
    try {
      return new ExecutorNode(transport, declareParameters);
    } catch (error) {
      await transport.close();
      throw error;
    }
  }

  createLibrary(sources: LibrarySources): TreeLibrary {
    const { paths, leaves, plugin } = this.mergeSources(sources);
    const registry = sources.registry ?? createDefaultRegistry(this.transport.types, true);
    return new TreeLibrary({ ...createLibraryOptions({ leaves, plugin }, registry), paths });
  }

  /**
   * Declares `treeParameters`, and then warns about each override that is not declared. Call it once, when the node's
   * trees are known. Throws if an override is invalid.
   */
  checkParameters(treeParameters: readonly TreeParameter[] = []): void {
    const { parameters, log } = this.transport;
    treeParameters.forEach(createStoreBinder(parameters));
    for (const warning of parameters.describeUnknownOverrides()) log.warn(warning);
  }

  /** Adds `observer` to every later run. The caller keeps its ownership. */
  addObserver(observer: RunObserver): void {
    this.observers.push(observer);
  }

  /** Starts the recorders, the debugger, the viewer and Groot2's server. Disposing of the result closes them before `close` does. */
  async startMonitoring(options: MonitoringOptions = {}): Promise<AsyncDisposable> {
    const { viewerOwner, recordFile, shouldDebug = false, log = this.transport.log } = options;
    const { viewerPort, recordDirectory, isDebuggerEnabled, groot2Port } = this.parameters;
    const { debugServices } = this;
    const context = { clock: options.clock ?? this.transport.clock, types: this.transport.types, log };
    const recorders = await startObservers({ ...context, recordDirectory: recordDirectory || undefined, recordFile });
    const monitoring = this.resources.use(new AsyncDisposableStack());
    this.addObserver(monitoring.adopt(recorders, () => recorders.close()));
    const control =
      shouldDebug || isDebuggerEnabled ? await debugServices.startDebugger(shouldDebug, options.log) : undefined;
    if (groot2Port) monitoring.use(await debugServices.startGroot2Server(groot2Port));
    if (viewerPort || viewerOwner || control) {
      const viewer = await startObservers({ ...context, viewerPort, control });
      this.addObserver((viewerOwner ?? monitoring).adopt(viewer, () => viewer.close()));
    }
    return monitoring;
  }

  /** Publishes `~/status` and `~/transitions` for every later run. */
  startStatusPublisher(): void {
    this.addObserver(this.addResource(new StatusPublisher(this.transport)));
  }

  /** Serves `~/pause` and `~/resume`. */
  startPauseServices(): void {
    for (const service of createPauseServices(this.transport, this.scheduler)) this.addResource(service);
  }

  /** Serves `~/get_blackboard` and `~/set_blackboard`. */
  startBlackboardServices(): void {
    for (const resource of createBlackboardServices(this.transport, this.scheduler)) this.addResource(resource);
  }

  /** Locks the checkpoint at `path` until the node is closed. Throws if it is in use. */
  openCheckpoint(path: string): CheckpointFile {
    return this.resources.use(new CheckpointFile(path));
  }

  /** Creates the ROS interfaces of `serve`, and restores an unfinished run or submits the `autostart` tree. Throws if that fails. */
  startServer(sources: LibrarySources): void {
    const { transport, scheduler, parameters } = this;
    this.checkSourcePaths(sources);
    const library = this.createLibrary(sources);
    const { diagnostics, parameters: treeParameters } = checkLibrary(library.options, library.fileCache);
    this.logLibraryErrors(diagnostics);
    // Loading it for the first payload would stall a running tree.
    loadYamlLibrary();
    this.startStatusPublisher();
    this.startPauseServices();
    this.startBlackboardServices();
    this.addResource(publishDiagnostics(this.session, scheduler));
    this.addResource(createListTreesService(transport, library, scheduler));
    const server = new ExecuteTreeServer(transport, scheduler, library, parameters.onNewGoal);
    server.checkpointFile = this.openNodeCheckpoint();
    this.checkParameters(treeParameters);
    transport.parameters.addListener(() => (server.policy = parameters.onNewGoal));
    const onActivated = (): void => {
      transport.log.info(`Ready for goals on ${transport.resolveName('~/execute_tree')}.`);
      if (!server.restoreRun() && parameters.autostart) server.autostartTree(parameters.autostart);
    };
    if (parameters.isLifecycleNode)
      this.addResource(startManagedNode(this.session, scheduler, parameters, { onActivated }));
    else onActivated();
  }

  /** Makes this node Nav2's `bt_navigator`. It must have been constructed with `declareNavigatorParameters`. */
  startNavigator(sources: LibrarySources): void {
    const { session, scheduler } = this;
    if (this.parameters.checkpointDirectory) this.transport.log.warn('navigator ignores checkpoint_dir.');
    const navigator = new Navigator(
      session,
      scheduler,
      (paths) => {
        this.checkSourcePaths({ ...sources, paths });
        return this.createLibrary({ ...sources, paths });
      },
      (port, acceptsRun) => this.debugServices.startGroot2Server(port, acceptsRun),
    );
    this.addResource(publishDiagnostics(session, scheduler));
    this.addResource(startManagedNode(session, scheduler, this.parameters, navigator));
  }

  /** Runs a tree concurrently with any other run. Rejects if it cannot be built, or if shutdown has started. */
  runTree({ definition }: LoadedTree, { payload, checkpoint, ...client }: RunTreeOptions): Promise<RunResult> {
    return new Promise((resolve) => {
      const request = {
        policy: 'concurrent',
        loadDefinition: () => toSteps(() => definition),
        payload,
        checkpoint,
      } as const;
      let startedRun: TreeRun | undefined;
      runSteps(this.scheduler.submit(request, { ...client, onStart: (run) => (startedRun = run), onResult: resolve }));
      if (checkpoint?.savedState && !this.debugServices.debugger?.pausesBeforeFirstTick) startedRun?.resume();
    });
  }

  /**
   * Stops the runs with `stopReason`, waits for their goals, and releases all resources in reverse order of creation,
   * the transport last. Later calls return the promise of the first.
   */
  close(stopReason = 'was stopped, since the executor is shutting down'): Promise<void> {
    return (this.closeCompletion ??= this.shutdown.start(stopReason).finally(() => this.resources.disposeAsync()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Nodes with different names can share `checkpoint_dir`. */
  private openNodeCheckpoint(): CheckpointFile | undefined {
    const { checkpointDirectory } = this.parameters;
    const fileName = `${this.transport.nodeName.replace(/^\//, '').replaceAll('/', '.')}.checkpoint`;
    return checkpointDirectory ? this.openCheckpoint(join(checkpointDirectory, fileName)) : undefined;
  }

  private *createRun(request: RunRequest): Steps<TreeRun> {
    const { loadDefinition, payload, allowsUnreadKeys, shouldWaitForServers, checkpoint } = request;
    const definition = yield* loadDefinition();
    const options = {
      tickRateHz: this.parameters.tickRateHz,
      payload,
      allowsUnreadKeys,
      shouldWaitForServers,
      checkpoint,
      observers: this.observers,
      onObserved: (run: TreeRun) => this.debugServices.attachRun(run),
    };
    return yield* TreeRun.create(this.session, definition, options);
  }

  private checkSourcePaths(sources: LibrarySources): void {
    const { paths, leaves } = this.mergeSources(sources);
    const missingPaths = [...paths, ...leaves].filter((path) => !getPathKind(path));
    if (missingPaths.length > 0) throw new Error(`There is no such file or directory: ${missingPaths.join(', ')}.`);
  }

  private logLibraryErrors(diagnostics: readonly Diagnostic[]): void {
    const errors = diagnostics.filter(({ warning }) => !warning);
    if (errors.length === 0) return;
    const summary = `The library has ${formatCount(errors.length, 'error')}. A goal for an affected tree will be aborted.`;
    this.transport.log.warn(`${summary}\n${new LoadError(errors).message}`);
  }

  private applyParameters(): void {
    Object.assign(this.parameters, readParameters(this.transport));
    this.session.updateSettings(this.parameters);
    this.scheduler.setTickRate(this.parameters.tickRateHz);
  }

  private addResource<Resource extends Closable>(resource: Resource): Resource {
    return this.resources.adopt(resource, () => resource.close());
  }

  private mergeSources({ paths = [], leaves = [], plugin = [] }: LibrarySources) {
    const { parameters } = this;
    return {
      paths: [...paths, ...parameters.treePaths],
      leaves: [...parameters.leaves, ...leaves],
      plugin: [...parameters.plugins, ...plugin],
    };
  }
}
