import type { TreeLibrary } from '../../library/tree-library.ts';
import { buildTree } from '../../loader/tree-builder.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { RosSession } from '../../ros/client/session.ts';
import type { LifecycleCallbacks } from '../../ros/transport/lifecycle.ts';
import { getRemainingDiscoveryMs } from '../../ros/transport/timing.ts';
import type { Closable } from '../../ros/transport/transport.ts';
import { describeMissingDependencies } from '../../runtime/readiness.ts';
import type { RunScheduler } from '../../runtime/run-scheduler.ts';
import { createStoreBinder } from '../../runtime/tree-parameters.ts';
import { pollUntil } from '../../util/clock.ts';
import { runSteps } from '../../util/steps.ts';
import { NAVIGATE_TO_POSE } from './actions.ts';
import { describeForeignLibraries, selectActions } from './cpp-plugins.ts';
import { GoalDispatcher } from './goal-dispatcher.ts';
import { relayGoalPoses } from './goal-pose-relay.ts';
import { NavigationGoal } from './navigation-goal.ts';
import { readNavigatorSettings, type ActionSettings } from './parameters.ts';
import { RobotMonitor } from './robot-monitor.ts';
import { NavigatorTreeLoader } from './tree-loader.ts';
import { createTreeLog } from './tree-log.ts';

/** What exists from `configure` until `cleanup`. */
interface Configuration {
  readonly actions: readonly ActionSettings[];
  readonly serverDiscoveryTimeoutMs: number;
  readonly treeLoader: NavigatorTreeLoader;
  readonly dispatcher: GoalDispatcher;
  readonly resources: DisposableStack;
}

/** Serves Groot2's protocol on `port`, for each run at whose start `acceptsRun` returns true. */
type Groot2Starter = (port: number, acceptsRun: () => boolean) => Promise<Disposable>;

/** The lifecycle callbacks of Nav2's `bt_navigator`. Without `cleanup`, its endpoints are closed with the transport. */
export class Navigator implements LifecycleCallbacks {
  private configuration: Configuration | undefined;
  /** Holds the clients and subscriptions of the default trees while the node is active. */
  private defaultTreeContext: RosRunContext | undefined;
  private readonly session: RosSession;
  private readonly scheduler: RunScheduler;
  private readonly createLibrary: (searchDirectories: readonly string[]) => TreeLibrary;
  private readonly startGroot2Server: Groot2Starter;

  constructor(
    session: RosSession,
    scheduler: RunScheduler,
    createLibrary: Navigator['createLibrary'],
    startGroot2Server: Groot2Starter,
  ) {
    this.session = session;
    this.scheduler = scheduler;
    this.createLibrary = createLibrary;
    this.startGroot2Server = startGroot2Server;
    scheduler.onDrain(() => {
      this.configuration?.dispatcher.abortPendingGoal('The navigator shut down before the tree started.');
      this.configuration?.dispatcher.close();
    });
  }

  async configure(): Promise<void> {
    const { session, scheduler } = this;
    const { transport } = session;
    const settings = readNavigatorSettings(transport);
    const actions = selectActions(settings);
    const libraryWarning = describeForeignLibraries(settings.pluginLibraryNames);
    if (libraryWarning) transport.log.warn(libraryWarning);

    using resources = new DisposableStack();
    const addResource = <Resource extends Closable>(resource: Resource): Resource =>
      resources.adopt(resource, () => resource.close());
    const library = this.createLibrary(settings.searchDirectories);
    const treeLoader = new NavigatorTreeLoader(library, transport.log, libraryWarning);
    const robot = resources.use(new RobotMonitor(session, settings.speedWindowMs));
    const observer = addResource(createTreeLog(session, settings.logsIdleTransitions));
    const { allowsNavigatorPreemption, serverDiscoveryTimeoutMs } = settings;
    const dispatcher = addResource(
      new GoalDispatcher({ session, scheduler, robot, treeLoader, observer, allowsNavigatorPreemption }),
    );
    for (const { action, isGrootEnabled, grootPort } of actions) {
      if (isGrootEnabled)
        resources.use(await this.startGroot2Server(grootPort, () => dispatcher.latestAction === action));
    }
    for (const actionSettings of actions) {
      const { action } = actionSettings;
      const server = transport.createActionServer(action.name, transport.types.getActionType(action.typeName), {
        acceptsGoal: () => this.acceptGoal(),
        execute: (handle) => dispatcher.dispatchGoal(new NavigationGoal(handle, actionSettings, session, robot)),
      });
      addResource(server);
      if (action === NAVIGATE_TO_POSE) addResource(relayGoalPoses(transport));
    }
    this.configuration = { actions, serverDiscoveryTimeoutMs, treeLoader, dispatcher, resources: resources.move() };
  }

  /** Builds the default trees, and throws if one is invalid. A missing server is only a warning. */
  async activate(): Promise<void> {
    const { actions, treeLoader, serverDiscoveryTimeoutMs } = this.configuration as Configuration;
    const { transport, clock } = this.session;
    using rollback = new DisposableStack();
    const context = rollback.use(new RosRunContext(this.session));
    const bindParameter = createStoreBinder(transport.parameters);
    for (const { action, defaultTree } of actions) {
      if (!defaultTree)
        throw new Error(
          `${action.name} has no default tree. Set the parameter ${action.treeParameterName}, or install nav2_bt_navigator.`,
        );
      buildTree(runSteps(treeLoader.loadTree(defaultTree)), { clock, services: [context], bindParameter });
    }
    // Building the default trees has declared their parameters.
    for (const warning of transport.parameters.describeUnknownOverrides()) transport.log.warn(warning);
    const servers = context.dependencies.filter(({ kind }) => kind === 'server');
    const areServersAvailable = (): boolean => describeMissingDependencies(servers).length === 0;
    const timeoutMs = Math.max(serverDiscoveryTimeoutMs, getRemainingDiscoveryMs(transport));
    await new Promise<void>((resolve) => pollUntil(transport.clock, areServersAvailable, { timeoutMs }, resolve));
    const missingServers = describeMissingDependencies(servers);
    if (missingServers.length > 0)
      transport.log.warn(`The default trees use servers that are not available: ${missingServers.join(', ')}.`);
    this.defaultTreeContext = context;
    rollback.move();
  }

  deactivate(): void {
    this.configuration?.dispatcher.abortPendingGoal('The node was deactivated before the tree started.');
    this.defaultTreeContext?.[Symbol.dispose]();
  }

  cleanup(): void {
    this.configuration?.resources.dispose();
    this.configuration = undefined;
  }

  private acceptGoal(): boolean {
    const rejectionReason = this.scheduler.getRejectionReason('update');
    if (rejectionReason) this.session.transport.log.warn(`Rejected a goal: ${rejectionReason}`);
    return !rejectionReason;
  }
}
