import { adaptMessage } from '../nav2/release.ts';
import type { Message, MessageType } from '../ros/messages/message-type.ts';
import type { ActionType } from '../ros/messages/type-catalog.ts';
import { findInstalledType } from '../ros/messages/type-sources.ts';
import type { Closable, ServerGoal, TerminalGoalStatus, Transport } from '../ros/transport/transport.ts';
import { getErrorMessage } from '../util/errors.ts';
import { GoalAbortError, type GoalTask } from './goal-task.ts';
import type { Fault } from './settings.ts';

interface ActiveGoal {
  readonly type: ActionType;
  readonly serverGoal: ServerGoal;
  readonly task: GoalTask;
  isCancelRequested: boolean;
}

/** A task sets the fields of all releases of Nav2, and the installed type has some of them. */
function encodeMessage(type: MessageType, fields: object): Uint8Array {
  return type.encode(adaptMessage(type, fields as Message));
}

/** The robot's action servers and services. As in Nav2, a new goal aborts the active goal of the same server. */
export class ServerGroup implements Closable {
  private readonly activeGoalsByAction = new Map<string, ActiveGoal>();
  private readonly servers: Closable[] = [];
  private readonly transport: Transport;
  private readonly faults: ReadonlySet<Fault>;

  constructor(transport: Transport, faults: ReadonlySet<Fault>) {
    this.transport = transport;
    this.faults = faults;
  }

  getTimeMs(): number {
    return this.transport.clock.now();
  }

  /** @param typeName the name of an action in nav2_msgs, without the package */
  addAction<Goal>(actionName: string, typeName: string, createTask: (goal: Goal, type: ActionType) => GoalTask): void {
    const type = this.transport.types.getActionType(`nav2_msgs/action/${typeName}`);
    this.addServer(actionName, type.name, () =>
      this.transport.createActionServer(actionName, type, {
        acceptsGoal: () => !this.faults.has('rejecting'),
        execute: (serverGoal) => {
          this.abortGoal(actionName, new GoalAbortError('NONE', 'the goal was preempted by a newer goal'));
          const task = createTask(type.goal.decode<Goal>(serverGoal.goal), type);
          const activeGoal = { type, serverGoal, task, isCancelRequested: false };
          serverGoal.onCancel(() => void (activeGoal.isCancelRequested = true));
          this.activeGoalsByAction.set(actionName, activeGoal);
        },
      }),
    );
  }

  addService<Request>(serviceName: string, typeName: string, handleRequest: (request: Request) => object): void {
    const type = this.transport.types.getServiceType(typeName);
    this.addServer(serviceName, type.name, () =>
      this.transport.createService(serviceName, type, (request, sendResponse) =>
        sendResponse(encodeMessage(type.response, handleRequest(type.request.decode<Request>(request)))),
      ),
    );
  }

  /** Advances the task of every active goal by one simulation step. */
  stepGoals(): void {
    for (const [actionName, { type, serverGoal, task, isCancelRequested }] of this.activeGoalsByAction) {
      try {
        const { done: isDone, value } = isCancelRequested ? task.return() : task.next();
        if (isDone) this.finishGoal(actionName, isCancelRequested ? 'canceled' : 'succeeded', value ?? {});
        else if (value) serverGoal.publishFeedback(encodeMessage(type.feedback, value));
      } catch (error) {
        this.transport.log.info(`${actionName} aborted its goal: ${getErrorMessage(error)}.`);
        this.abortGoal(actionName, error);
      }
    }
  }

  close(): void {
    for (const actionName of this.activeGoalsByAction.keys()) {
      this.abortGoal(actionName, new GoalAbortError('UNKNOWN', 'the robot is shutting down'));
    }
    for (const server of this.servers) server.close();
  }

  /** The installed nav2_msgs may lack the type, which the catalog then takes from the bundled definitions. */
  private addServer(name: string, typeName: string, createServer: () => Closable): void {
    try {
      this.servers.push(createServer());
    } catch (error) {
      const cause = findInstalledType(typeName) ? getErrorMessage(error) : `${typeName} is not installed.`;
      this.transport.log.info(`${name} is not simulated: ${cause}`);
    }
  }

  private abortGoal(actionName: string, error: unknown): void {
    const resultType = this.activeGoalsByAction.get(actionName)?.type.result;
    if (!resultType) return;
    this.finishGoal(actionName, 'aborted', {
      success: false,
      error_code: resultType.constants.get(error instanceof GoalAbortError ? error.codeName : 'UNKNOWN'),
      error_msg: getErrorMessage(error),
    });
  }

  private finishGoal(actionName: string, status: TerminalGoalStatus, result: object): void {
    const { serverGoal, type } = this.activeGoalsByAction.get(actionName) as ActiveGoal;
    serverGoal.finish(status, encodeMessage(type.result, result));
    this.activeGoalsByAction.delete(actionName);
  }
}
