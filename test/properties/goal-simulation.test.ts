import * as fc from 'fast-check';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { createActionXml, FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { types } from '../support/trees.ts';
import { InterceptingNetwork, overrideMembers } from './intercepting-network.ts';
import { createTreeArbitrary } from './random-trees.ts';

const SEED = Number(process.env.SEED ?? 3);
const RUN_COUNT = Number(process.env.RUNS ?? 200);
const ACTION_NAMES = ['a', 'b', 'c'];
/** Bounds the number of cancel retries that a goal needs, so that `SETTLE_DURATION_MS` is sufficient. */
const MAX_CANCEL_REJECTIONS_PER_SERVER = 3;
const SETTLE_DURATION_MS = 25_000;
const LEAKED_GOAL = 'a goal is still running on a live server';

const leafArbitrary = fc.oneof(
  { weight: 8, arbitrary: fc.constantFrom(...ACTION_NAMES.map((name) => createActionXml(name))) },
  { weight: 2, arbitrary: fc.constant('<TopicCondition topic_name="flag" type="std_msgs/msg/Bool" test="msg.data"/>') },
  fc.constantFrom(
    '<Sleep msec="80"/>',
    '<AlwaysSuccess/>',
    '<AlwaysFailure/>',
    '<Script code="n = n == 2 ? missing : n"/>',
  ),
);
const scenarioArbitrary = fc.record({
  xml: createTreeArbitrary(leafArbitrary),
  // Park-Miller starts with values near 0 or 1 for the extreme seeds that fast-check prefers.
  faultSeed: fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 2 })),
  initialValue: fc.nat(2),
});

/** One executor that runs a tree once or twice, with random network and server faults. */
class Simulation {
  testNetwork = new TestNetwork();
  servers = [];
  /** For each ExecuteTree goal, how often the executor has finished it. */
  resultCounts = new Map();
  acceptedGoalCount = 0;
  rejectedCancelCount = 0;
  randomState;
  scenario;

  /** @param injectBug called with each action client of the executor and the clock; returns the client to use */
  constructor(scenario, injectBug = (client) => client) {
    this.scenario = scenario;
    this.randomState = scenario.faultSeed;
    const network = new InterceptingNetwork(this.testNetwork.network, (transport) =>
      transport.nodeName === '/bt_executor'
        ? {
            createActionClient: (name, type) =>
              injectBug(this.injectGoalFaults(name, transport.createActionClient(name, type)), transport.clock),
            createActionServer: (name, type, handler) =>
              transport.createActionServer(name, type, this.countResults(handler)),
          }
        : {},
    );
    network.getLatencyMs = () => 0.5 + this.sampleUniform(this.sampleBoolean(0.03) ? 300 : 5);
    this.testNetwork.network = network;
  }

  /** A value in (0, `max`), from the Park-Miller generator. */
  sampleUniform(max) {
    this.randomState = (this.randomState * 48271) % (2 ** 31 - 1);
    return (this.randomState / (2 ** 31 - 1)) * max;
  }

  sampleBoolean(probability) {
    return this.sampleUniform(1) < probability;
  }

  /** Delays some goal requests by up to 9 s, and drops some goal responses. */
  injectGoalFaults(actionName, client) {
    const sendGoal = (id, goal, onResponse) => {
      if (this.sampleBoolean(0.9)) return client.sendGoal(id, goal, this.sampleBoolean(0.03) ? () => {} : onResponse);
      const recipient = this.servers.findLast((server) => server.actionName === actionName);
      let isPending = true;
      this.testNetwork.clock.schedule(this.sampleUniform(9000), () => {
        // A request in transit cannot reach a server that starts later.
        if (recipient.isAlive) client.sendGoal(id, goal, (isAccepted) => isPending && onResponse(isAccepted));
      });
      return () => (isPending = false);
    };
    return overrideMembers(client, { sendGoal });
  }

  countResults(handler) {
    const executeGoal = (goal) => {
      this.resultCounts.set(goal.id, 0);
      const finishGoal = (status, result) => {
        this.resultCounts.set(goal.id, this.resultCounts.get(goal.id) + 1);
        goal.finish(status, result);
      };
      handler.execute(overrideMembers(goal, { finish: finishGoal }));
    };
    return overrideMembers(handler, { execute: executeGoal });
  }

  /** Starts a server that rejects goals and cancel requests, aborts goals and stops slowly, all at random. */
  startServer(actionName) {
    const { clock } = this.testNetwork;
    const type = types.getActionType(FIBONACCI);
    const node = this.testNetwork.createNode();
    const server = { actionName, node, isAlive: true, runningGoalIds: new Set(), rejectedCancelCount: 0 };
    node.createActionServer(actionName, type, {
      acceptsGoal: () => this.sampleBoolean(0.85),
      acceptsCancel: () => {
        if (server.rejectedCancelCount === MAX_CANCEL_REJECTIONS_PER_SERVER || this.sampleBoolean(0.6)) return true;
        server.rejectedCancelCount++;
        this.rejectedCancelCount++;
        return false;
      },
      execute: (goal) => {
        server.runningGoalIds.add(goal.id);
        this.acceptedGoalCount++;
        const scheduleFinish = (delayMs, status) =>
          clock.schedule(delayMs, () => {
            server.runningGoalIds.delete(goal.id);
            goal.finish(status, type.result.encode({}));
          });
        goal.onCancel(() => scheduleFinish(this.sampleBoolean(0.1) ? 4000 : this.sampleUniform(100), 'canceled'));
        if (this.sampleBoolean(0.7))
          scheduleFinish(this.sampleUniform(400), this.sampleBoolean(0.7) ? 'succeeded' : 'aborted');
      },
    });
    this.servers.push(server);
    return server;
  }

  scheduleCrash(server) {
    const { clock } = this.testNetwork;
    clock.schedule(this.sampleUniform(1500), () => {
      server.isAlive = false;
      server.node.kill();
      if (this.sampleBoolean(0.6))
        clock.schedule(this.sampleUniform(12_000), () => this.startServer(server.actionName));
    });
  }

  /** Runs the scenario, and returns a description of each violated invariant. */
  findViolations() {
    const { testNetwork, scenario } = this;
    for (const actionName of ACTION_NAMES) {
      if (this.sampleBoolean(0.05)) continue;
      const server = this.startServer(actionName);
      if (this.sampleBoolean(0.2)) this.scheduleCrash(server);
    }
    const flag = testNetwork.createPublisher('flag', 'std_msgs/msg/Bool', LATCHED);
    flag.publish({ data: true });
    const stopPublishing = flag.publishEvery(170, () => ({ data: this.sampleBoolean(0.7) }));

    const executor = testNetwork.startExecutor({ tick_rate: 5 });
    const goals = Array.from({ length: this.sampleBoolean(0.3) ? 2 : 1 }, () => {
      const goal = executor.send({ tree_xml: scenario.xml, payload: `n: ${scenario.initialValue}` });
      testNetwork.advance(this.sampleUniform(this.sampleBoolean(0.2) ? 14_000 : 1500));
      return goal;
    });
    // Requests from different clients can be reordered, so any of the goals may be the running one.
    for (const goal of goals) goal.cancel();
    stopPublishing();
    testNetwork.advance(SETTLE_DURATION_MS);

    return [
      ...this.servers.filter((server) => server.isAlive && server.runningGoalIds.size > 0).map(() => LEAKED_GOAL),
      ...goals.filter((goal) => !goal.endStatus).map(() => 'a client received no result'),
      // The payload is on the result's blackboard only if the tree was loaded.
      ...goals.filter((goal) => goal.endStatus && !('n' in goal.blackboard)).map(() => 'a tree did not load'),
      ...[...this.resultCounts.values()]
        .filter((resultCount) => resultCount !== 1)
        .map((resultCount) => `a run had ${resultCount} results`),
      ...(this.resultCounts.size === goals.length ? [] : ['a goal was not executed']),
      ...testNetwork.logs.filter((line) => /Cannot read prop|is not a function|call stack/.test(line)),
    ];
  }
}

test(`under random faults, every accepted goal ends and every run has one result (SEED=${SEED})`, async () => {
  let acceptedGoalCount = 0;
  let rejectedCancelCount = 0;
  const property = fc.property(scenarioArbitrary, (scenario) => {
    const simulation = new Simulation(scenario);
    expect(simulation.findViolations()).toEqual([]);
    acceptedGoalCount += simulation.acceptedGoalCount;
    rejectedCancelCount += simulation.rejectedCancelCount;
  });
  await fc.assert(property, { seed: SEED, numRuns: RUN_COUNT });
  expect(acceptedGoalCount).toBeGreaterThan(RUN_COUNT);
  expect(rejectedCancelCount).toBeGreaterThan(RUN_COUNT / 20);
}, 600_000);

/** Returns an `injectBug` that drops a cancel request if `shouldDrop` returns true for the goal's history. */
function createCancelFilter(shouldDrop) {
  return (client, clock) => {
    const histories = new Map();
    return overrideMembers(client, {
      sendGoal(id, goal, onResponse) {
        const sentAtMs = clock.getElapsedMs();
        return client.sendGoal(id, goal, (isAccepted) => {
          histories.set(id, { responseDelayMs: clock.getElapsedMs() - sentAtMs, cancelCount: 0 });
          onResponse(isAccepted);
        });
      },
      cancelGoal(id, onResponse) {
        const history = histories.get(id);
        if (history) history.cancelCount++;
        return history && shouldDrop(history) ? () => {} : client.cancelGoal(id, onResponse);
      },
    });
  };
}

test.each([
  ['a goal that is accepted after server_timeout is not cancelled', ({ responseDelayMs }) => responseDelayMs > 5000],
  ['a rejected cancel request is not retried', ({ cancelCount }) => cancelCount > 1],
])(
  `the simulation detects an injected bug: %s (SEED=${SEED})`,
  async (_, shouldDrop) => {
    const scenarios = await fc.sample(scenarioArbitrary, { seed: SEED, numRuns: 2000 });
    const scenario = scenarios.find((candidate) =>
      new Simulation(candidate, createCancelFilter(shouldDrop)).findViolations().includes(LEAKED_GOAL),
    );
    expect(scenario).toBeDefined();
    expect(new Simulation(scenario).findViolations()).toEqual([]);
  },
  600_000,
);
