import { ExecutorNode } from '../../src/app/executor-node.ts';
import { RELIABLE } from '../../src/ros/transport/qos.ts';
import { Network } from '../../src/transports/in-process/network.ts';
import { scheduleRepeating } from '../../src/util/clock.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { parseTypedYaml } from '../../src/util/yaml.ts';
import { registry as defaultRegistry, types } from './trees.ts';

export const FIBONACCI = 'example_interfaces/action/Fibonacci';

/** An in-process ROS network under virtual time, with executors, mock servers and publishers. */
export class TestNetwork {
  clock = new VirtualClock(1_000_000);
  network = new Network(this.clock, types);
  /** The executors' log lines, such as `info: Running Work.` */
  logs = [];
  /** The events of the mock action servers, such as `work goal` and `work canceled`. */
  trace = [];
  lastId = 0;

  advance(durationMs) {
    this.clock.advance(durationMs);
  }

  /** Advances the clock until `isDone` returns true, and returns the elapsed time in milliseconds. */
  advanceUntil(isDone, timeoutMs = 120_000) {
    const startTimeMs = this.clock.getElapsedMs();
    while (!isDone()) {
      if (this.clock.getElapsedMs() - startTimeMs > timeoutMs)
        throw new Error(`The condition is still false after ${timeoutMs} ms. Log:\n${this.logs.join('\n')}`);
      this.advance(5);
    }
    return this.clock.getElapsedMs() - startTimeMs;
  }

  createNode(options = {}) {
    return this.network.createNode({ name: `node_${++this.lastId}`, ...options });
  }

  /**
   * Starts the node of `serve` with `parameters`.
   * `send` returns a goal, whose `result` is set when it ends; `run` also waits for that.
   */
  startExecutor({
    paths = [],
    leaves = [],
    registry = defaultRegistry,
    observers = [],
    namespace = '',
    remappings = {},
    ...parameters
  } = {}) {
    const createLogMethod = (level) => (message) => this.logs.push(`${level}: ${message}`);
    const log = { info: createLogMethod('info'), warn: createLogMethod('warn'), error: createLogMethod('error') };
    const transport = this.network.createNode({ name: 'bt_executor', namespace, remappings, parameters, log });
    const node = new ExecutorNode(transport);
    for (const observer of observers) node.addObserver(observer);
    node.startServer({ registry, paths, leaves });
    const sendGoal = (request) => this.sendGoal(transport.resolveName('~/execute_tree'), request);
    const runGoal = (request, timeoutMs = undefined) => {
      const goal = sendGoal(request);
      this.advanceUntil(() => goal.endStatus, timeoutMs);
      return goal;
    };
    return { transport, session: node.session, node, send: sendGoal, run: runGoal };
  }

  /** @param request an ExecuteTree goal, or a tree's XML */
  sendGoal(name, request) {
    const type = types.getActionType('bt_executor/action/ExecuteTree');
    const client = this.createNode().createActionClient(name, type);
    const id = (++this.lastId).toString(16).padStart(32, '0');
    const goal = {
      endStatus: undefined,
      result: undefined,
      blackboard: undefined,
      feedback: [],
      loopItems: [],
      cancel: () => client.cancelGoal(id),
    };
    client.onFeedback((goalId, bytes) => {
      if (goalId !== id) return;
      const { message, loop_items: loopItems } = type.feedback.decode(bytes);
      goal.feedback.push(message);
      goal.loopItems.push(loopItems);
    });
    client.sendGoal(
      id,
      type.goal.encode(typeof request === 'string' ? { tree_xml: request } : request),
      (isAccepted) => {
        if (!isAccepted) goal.endStatus = 'rejected';
        else
          client.requestResult(id, (endStatus, bytes) => {
            const result = type.result.decode(bytes);
            Object.assign(goal, { endStatus, result, blackboard: parseTypedYaml(result.blackboard) });
            client.close();
          });
      },
    );
    return goal;
  }

  /**
   * Starts a mock action server. A goal ends with the status `endStatus` after `durationMs` milliseconds, or is canceled
   * `cancelDelayMs` milliseconds after a cancel request. Changes to the returned `options` apply immediately.
   */
  startActionServer(name, overrides = {}) {
    const options = {
      type: FIBONACCI,
      durationMs: Infinity,
      endStatus: 'succeeded',
      cancelDelayMs: 0,
      rejectionCount: 0,
      result: {},
      isCancellable: true,
      ...overrides,
    };
    const type = types.getActionType(options.type);
    const node = this.createNode();
    const goals = [];
    node.createActionServer(name, type, {
      acceptsGoal: () => options.rejectionCount-- <= 0,
      acceptsCancel: () => {
        this.trace.push(`${name} cancel`);
        return options.isCancellable;
      },
      execute: (handle) => {
        const finishGoal = (endStatus) => {
          if (goal.endStatus) return;
          goal.endStatus = endStatus;
          this.trace.push(`${name} ${endStatus}`);
          handle.finish(endStatus, type.result.encode(options.result));
        };
        const goal = {
          id: handle.id,
          request: type.goal.decode(handle.goal),
          endStatus: undefined,
          finish: finishGoal,
          publishFeedback: (value) => handle.publishFeedback(type.feedback.encode(value)),
        };
        goals.push(goal);
        this.trace.push(`${name} goal`);
        handle.onCancel(() => this.clock.schedule(options.cancelDelayMs, () => finishGoal('canceled')));
        if (options.durationMs < Infinity) this.clock.schedule(options.durationMs, () => finishGoal(options.endStatus));
      },
    });
    return { node, goals, options };
  }

  /** Delays each goal request to the first server with the fully qualified `name` by `delayMs`. */
  delayGoals(name, delayMs) {
    const server = this.network.actions.getEndpoints(name)[0];
    const receiveGoal = server.receiveGoal.bind(server);
    server.receiveGoal = (...request) => this.clock.schedule(delayMs, () => receiveGoal(...request));
  }

  /** `publishEvery` publishes `createMessage()` every `periodMs`, and returns the function that stops it. */
  createPublisher(topic, typeName, qos = RELIABLE) {
    const type = types.getMessageType(typeName);
    const node = this.createNode();
    const publisher = node.createPublisher(topic, type, qos);
    const publish = (value) => publisher.publish(type.encode(value));
    return {
      node,
      publish,
      publishEvery: (periodMs, createMessage) =>
        scheduleRepeating(this.clock, periodMs, () => publish(createMessage())),
    };
  }

  /** Returns an array to which each message on `topic` is appended. */
  recordMessages(topic, typeName, qos = RELIABLE) {
    const type = types.getMessageType(typeName);
    const messages = [];
    this.createNode().subscribe(topic, type, qos, (bytes) => messages.push(type.decode(bytes)));
    return messages;
  }
}

export const createActionXml = (name, ports = '') =>
  `<RosAction name="${name}" action_name="${name}" type="${FIBONACCI}" ${ports}/>`;
