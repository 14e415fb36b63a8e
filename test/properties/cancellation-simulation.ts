import { cancelRecordedGoals } from '../../src/ros/client/goals/goal-cleanup.ts';
import { GoalManager } from '../../src/ros/client/goals/goal-manager.ts';
import { MonitoredActionClient } from '../../src/ros/client/goals/monitored-action-client.ts';
import { CYCLONE_DDS_TIMING } from '../../src/ros/transport/timing.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { SimulatedActionServer } from './simulated-action-server.ts';

export const LEAKED_GOAL = 'a goal is still running on a live server';
export const DROPPED_REQUEST = 'a request queue of a responsive server overflowed';

const ACTION_TYPE = { name: 'test/action/Work' };
const FOREIGN_GOAL_ID = 'a'.repeat(32);
const MAX_SETTLE_DURATION_MS = 200_000;
const { leaseDurationMs } = CYCLONE_DDS_TIMING;

/** The Mulberry32 generator, whose sequences are unrelated even for consecutive seeds. */
class Random {
  state;

  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1);
  }

  sampleUniform(max) {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * max;
  }

  sampleBoolean(probability) {
    return this.sampleUniform(1) < probability;
  }
}

/**
 * One executor's goals on one action, with the product's goal manager and watchdog logic and a model of everything
 * else: bounded queues, rejections, late acceptances, outages, server restarts and the death of the executor.
 */
export class CancellationSimulation {
  clock = new VirtualClock();
  /** Every server that the ROS graph lists when there is no outage, the newest last. */
  servers = [];
  records = new Map();
  outage = { startMs: Infinity, endMs: Infinity };
  isExecutorKilled = false;
  hasWatchdogStarted = false;
  serverCount = 0;
  random;
  options;

  /** @param options `queueDepth`; and the bug injectors `shouldDropRecord(record)` and `shouldDropCancel(id)` */
  constructor(seed, options = {}) {
    this.random = new Random(seed);
    this.options = { queueDepth: 10, isFaulty: this.random.sampleBoolean(0.8), ...options };
  }

  startServer() {
    const server = new SimulatedActionServer(String(++this.serverCount), this.clock, this.random, this.options);
    this.servers.push(server);
    return server;
  }

  isReachable() {
    const nowMs = this.clock.getElapsedMs();
    return nowMs < this.outage.startMs || nowMs >= this.outage.endMs;
  }

  getListedServers() {
    return this.isReachable() || this.clock.getElapsedMs() < this.outage.startMs + leaseDurationMs ? this.servers : [];
  }

  /** @param isAlive whether the node's process is running; its timers and callbacks stop when it is not */
  createTransport(isAlive) {
    const { clock, random } = this;
    const latencyMs = 0.2 + random.sampleUniform(5);
    const createSender = (kind) => (id, onResponse) => {
      let isPending = true;
      for (const server of this.isReachable() ? this.servers : []) {
        const sendResponse = (status, result) => {
          if (!server.isAlive || !this.isReachable()) return;
          clock.schedule(latencyMs, () => {
            if (!isPending || !isAlive()) return;
            isPending = false;
            onResponse?.(status, result);
          });
        };
        if (kind === 'goal') server.pendingGoalCount++;
        clock.schedule(latencyMs, () => server.isAlive && server.receiveRequest(kind, id, sendResponse));
      }
      return () => (isPending = false);
    };
    const [sendGoal, requestResult, cancelGoal] = ['goal', 'result', 'cancel'].map(createSender);
    const client = {
      isReady: () => this.getListedServers().length > 0,
      sendGoal: (id, _, onResponse) => sendGoal(id, onResponse),
      requestResult,
      cancelGoal: (id, onResponse) => (this.options.shouldDropCancel?.(id) ? () => {} : cancelGoal(id, onResponse)),
      close() {},
    };
    return {
      clock: {
        now: () => clock.now(),
        getElapsedMs: () => clock.getElapsedMs(),
        schedule: (delayMs, callback) => clock.schedule(delayMs, () => isAlive() && callback()),
      },
      log: silentLogger,
      timing: CYCLONE_DDS_TIMING,
      types: { getActionType: () => ACTION_TYPE },
      resolveName: (name) => name,
      getPublishers: () => this.getListedServers(),
      createActionClient: () => client,
    };
  }

  scheduleFaults(server) {
    const { clock, random } = this;
    if (random.sampleBoolean(0.2)) {
      const startMs = random.sampleUniform(4000);
      this.outage = { startMs, endMs: startMs + random.sampleUniform(25_000) };
    }
    if (random.sampleBoolean(0.2)) {
      const blockServer = () => (server.blockedUntilMs = clock.getElapsedMs() + random.sampleUniform(8000));
      clock.schedule(random.sampleUniform(3000), blockServer);
    }
    if (random.sampleBoolean(0.15)) {
      clock.schedule(random.sampleUniform(3000), () => {
        server.isAlive = false;
        clock.schedule(random.sampleBoolean(0.5) ? leaseDurationMs : 0, () => this.servers.shift());
        clock.schedule(random.sampleUniform(random.sampleBoolean(0.5) ? 200 : 12_000), () => this.startServer());
      });
    }
  }

  /** Sends up to three bursts of goals and halts some. Returns a function that halts all. */
  startExecutor() {
    const { random, records } = this;
    const transport = this.createTransport(() => !this.isExecutorKilled);
    const { clock, log } = transport;
    const journal = {
      recordGoal: (record) => this.options.shouldDropRecord?.(record) || records.set(record.id, record),
      removeGoal: (id) => records.delete(id),
    };
    const manager = new GoalManager({ clock, log, journal, cancelTimeoutMs: 2000 });
    const actionClient = new MonitoredActionClient(transport, '/work', ACTION_TYPE);
    const request = { actionClient, goal: new Uint8Array(), serverTimeoutSeconds: 5, senderPath: 'work' };
    const goals = [];
    const sendBurst = () => {
      const goalCount = Math.ceil(random.sampleUniform(random.sampleBoolean(0.1) ? 40 : 3));
      const burst = Array.from({ length: goalCount }, (_, index) =>
        manager.createGoal((goals.length + index).toString(16).padStart(32, '0'), request, () => {}),
      );
      goals.push(...burst);
      for (const goal of burst) manager.enqueueGoal(goal);
      manager.dispatchGoals();
      if (random.sampleBoolean(0.5))
        clock.schedule(random.sampleUniform(1000), () => burst.forEach((goal) => goal.halt()));
    };
    sendBurst();
    const cancelTimers = Array.from({ length: random.sampleUniform(3) }, () =>
      clock.schedule(random.sampleUniform(3000), sendBurst),
    );
    return () => {
      for (const cancelTimer of cancelTimers) cancelTimer();
      for (const goal of goals) goal.halt();
    };
  }

  killExecutor() {
    this.isExecutorKilled = true;
    if (this.records.size === 0) return;
    this.clock.schedule(300 + this.random.sampleUniform(1000), () => {
      let isRunning = true;
      this.hasWatchdogStarted = true;
      const transport = this.createTransport(() => isRunning);
      cancelRecordedGoals(transport, [...this.records.values()], () => (isRunning = false));
    });
  }

  hasOpenGoals() {
    return this.servers.some(
      ({ isAlive, pendingGoalCount, runningGoalIds }) =>
        isAlive && pendingGoalCount + runningGoalIds.size > Number(runningGoalIds.has(FOREIGN_GOAL_ID)),
    );
  }

  /** Runs the scenario, and returns a description of each violated invariant. */
  findViolations() {
    const { clock, random, options } = this;
    const server = this.startServer();
    server.startGoal(FOREIGN_GOAL_ID);
    if (options.isFaulty) this.scheduleFaults(server);
    const haltGoals = this.startExecutor();
    clock.advance(random.sampleUniform([30, 4000, 16_000][Math.floor(random.sampleUniform(3))]));

    // The executor is killed, exits during its shutdown, or keeps running.
    const endKind = ['kill', 'exit', 'halt'][Math.floor(random.sampleUniform(3))];
    if (endKind !== 'kill') haltGoals();
    if (endKind === 'exit') clock.advance(random.sampleUniform(2500));
    if (endKind !== 'halt') this.killExecutor();
    const deadlineMs = clock.getElapsedMs() + MAX_SETTLE_DURATION_MS;
    do clock.advance(1500);
    while (this.hasOpenGoals() && clock.getElapsedMs() < deadlineMs);

    return [
      this.hasOpenGoals() && LEAKED_GOAL,
      server.goals.get(FOREIGN_GOAL_ID).firstCancelAtMs !== undefined && "another client's goal was cancelled",
      !options.isFaulty && server.droppedRequestCount > 0 && DROPPED_REQUEST,
    ].filter(Boolean);
  }
}
