const EMPTY_RESULT = new Uint8Array();
/** The order in which rclcpp serves its queues. */
const REQUEST_KINDS = ['goal', 'result', 'cancel'];

/** A model of a default rclpy or rclcpp action server, with bounded request queues and random behaviour. */
export class SimulatedActionServer {
  isAlive = true;
  /** The server takes no request before this time. */
  blockedUntilMs = 0;
  droppedRequestCount = 0;
  /** Goals that are in transit, queued or being accepted. */
  pendingGoalCount = 0;
  runningGoalIds = new Set();
  goals = new Map();
  queues = { goal: [], result: [], cancel: [] };
  isServing = false;
  id;
  clock;
  random;
  options;

  /** @param options `queueDepth`; and `isFaulty`, which enables late acceptances, rejections and slow stops */
  constructor(id, clock, random, options) {
    Object.assign(this, { id, clock, random });
    this.options = {
      ...options,
      isRclcpp: random.sampleBoolean(0.5),
      serviceTimeMs: random.sampleUniform(20),
      cancelRejectionMs: options.isFaulty && random.sampleBoolean(0.25) ? random.sampleUniform(20_000) : 0,
    };
  }

  receiveRequest(kind, id, sendResponse) {
    const queue = this.queues[kind];
    if (queue.push({ id, sendResponse }) > this.options.queueDepth) {
      queue.shift();
      this.droppedRequestCount++;
      if (kind === 'goal') this.pendingGoalCount--;
    }
    this.scheduleService();
  }

  scheduleService() {
    if (this.isServing || REQUEST_KINDS.every((kind) => this.queues[kind].length === 0)) return;
    this.isServing = true;
    const delayMs = Math.max(this.options.serviceTimeMs, this.blockedUntilMs - this.clock.getElapsedMs());
    this.clock.schedule(delayMs, () => {
      this.isServing = false;
      for (const kind of this.isAlive ? REQUEST_KINDS : []) {
        const request = this.queues[kind].shift();
        if (!request) continue;
        if (kind === 'goal') this.handleGoal(request);
        else if (kind === 'result') this.handleResultRequest(request);
        else this.handleCancel(request);
        if (this.options.isRclcpp) break;
      }
      if (this.isAlive) this.scheduleService();
    });
  }

  sampleFault(probability) {
    return this.options.isFaulty && this.random.sampleBoolean(probability);
  }

  handleGoal({ id, sendResponse }) {
    const { clock, random } = this;
    const respond = () => {
      this.pendingGoalCount--;
      if (this.sampleFault(0.1)) return sendResponse(false);
      this.startGoal(id);
      if (!this.sampleFault(0.03)) sendResponse(true);
      if (random.sampleBoolean(0.3)) clock.schedule(random.sampleUniform(2000), () => this.finishGoal(id, 'succeeded'));
    };
    if (this.sampleFault(0.1)) clock.schedule(random.sampleUniform(15_000), respond);
    else respond();
  }

  startGoal(id) {
    this.goals.set(id, { status: 'executing', resultCallbacks: [], firstCancelAtMs: undefined });
    this.runningGoalIds.add(id);
  }

  handleResultRequest({ id, sendResponse }) {
    const goal = this.goals.get(id);
    if (this.runningGoalIds.has(id)) goal.resultCallbacks.push(sendResponse);
    else sendResponse(goal?.status ?? 'unknown', EMPTY_RESULT);
  }

  handleCancel({ id, sendResponse }) {
    const goal = this.goals.get(id);
    if (goal?.status !== 'executing') return sendResponse(goal ? 'accepted' : 'unknown');
    const nowMs = this.clock.getElapsedMs();
    goal.firstCancelAtMs ??= nowMs;
    if (nowMs - goal.firstCancelAtMs < this.options.cancelRejectionMs) {
      if (this.random.sampleBoolean(0.7)) sendResponse('rejected');
      return;
    }
    goal.status = 'canceling';
    sendResponse('accepted');
    const stopDelayMs = this.random.sampleUniform(this.sampleFault(0.1) ? 12_000 : 100);
    this.clock.schedule(stopDelayMs, () => this.finishGoal(id, 'canceled'));
  }

  finishGoal(id, status) {
    if (!this.runningGoalIds.delete(id)) return;
    const goal = this.goals.get(id);
    goal.status = status;
    for (const sendResult of goal.resultCallbacks) sendResult(status, EMPTY_RESULT);
  }
}
