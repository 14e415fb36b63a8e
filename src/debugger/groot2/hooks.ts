import { z } from 'zod';
import { isComplete, Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { ForcedStatus } from '../commands.ts';
import type { DebugSession, NodeInterceptor } from '../debug-session.ts';
import { getUid } from './tree-model.ts';

const BEFORE_TICK = 0;
const AFTER_TICK = 1;
const BREAKPOINT_MODE = 0;
const REPLACE_MODE = 1;

const addressSchema = z.object({ uid: z.int().min(0).max(0xffff), position: z.literal([BEFORE_TICK, AFTER_TICK]) });
const hookSchema = addressSchema.extend({
  enabled: z.boolean(),
  mode: z.literal([BREAKPOINT_MODE, REPLACE_MODE]),
  once: z.boolean(),
  desired_status: z.enum(Status),
});
const unlockSchema = addressSchema.extend({ desired_status: z.string(), remove_when_done: z.boolean() });

type Hook = z.infer<typeof hookSchema>;
type HookAddress = z.infer<typeof addressSchema>;

function parseRequest<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const { data, error } = schema.safeParse(input);
  if (error) throw new Error(z.prettifyError(error));
  return data;
}

function getHookKey(uid: number, position: number): number {
  return 2 * uid + position;
}

function toForcedStatus(status: string): ForcedStatus | undefined {
  return status === 'SUCCESS' || status === 'FAILURE' ? status : undefined;
}

/** Groot2's breakpoints and replaced results for one tree, on top of a DebugSession. */
export class HookTable implements NodeInterceptor {
  private readonly hooks = new Map<number, Hook>();
  /** The breakpoints that the tick `reachedTick` has reached, and that have not been unlocked. */
  private readonly reachedHooks = new Set<Hook>();
  private reachedTick = 0;
  private isSuspended = false;
  private session!: DebugSession;
  private readonly onHookReached: (uid: number) => void;

  constructor(onHookReached: (uid: number) => void) {
    this.onHookReached = onHookReached;
  }

  attachSession(session: DebugSession): void {
    this.session = session;
    session.interceptor = this;
    this.reachedHooks.clear();
    for (const hook of this.hooks.values()) this.recordHookChange('retained', hook);
  }

  beforeTick(node: TreeNode): ForcedStatus | undefined {
    return this.applyHook(node, BEFORE_TICK, !node.running);
  }

  afterTick(node: TreeNode, status: Status): ForcedStatus | undefined {
    return this.applyHook(node, AFTER_TICK, isComplete(status));
  }

  getHooks(): Hook[] {
    return [...this.hooks.values()];
  }

  /** As in BehaviorTree.CPP, a hook with an unknown `uid` is ignored. */
  insertHooks(input: unknown): void {
    for (const hook of parseRequest(z.array(hookSchema), Array.isArray(input) ? input : [input])) {
      if (!this.findNode(hook)) continue;
      const storedHook = Object.assign(this.hooks.getOrInsert(getHookKey(hook.uid, hook.position), hook), hook);
      this.recordHookChange('set', storedHook);
      if (!hook.enabled || hook.mode === REPLACE_MODE) this.releaseHooks([storedHook]);
    }
  }

  removeHook(input: unknown): void {
    const hook = this.getHook(parseRequest(addressSchema, input));
    this.deleteHook(hook);
    this.releaseHooks([hook]);
  }

  removeAllHooks(): void {
    const hooks = this.getHooks();
    for (const hook of hooks) this.deleteHook(hook);
    this.releaseHooks(hooks);
  }

  disableAllHooks(): void {
    for (const hook of this.hooks.values()) this.recordHookChange('set', Object.assign(hook, { enabled: false }));
    this.releaseHooks(this.getHooks());
  }

  unlockBreakpoint(input: unknown): void {
    const request = parseRequest(unlockSchema, input);
    const hook = this.getHook(request);
    const node = this.findNode(hook) as TreeNode;
    const status = toForcedStatus(request.desired_status);
    if (status && status !== node.status && this.isStoppedAtHook(hook)) {
      if (!node.running)
        throw new Error(`${node.path} has already returned ${node.status}. To change that, use a hook of mode 1`);
      this.session.forceResult(node, status, false);
    }
    hook.desired_status = status ?? Status.SKIPPED;
    if (request.remove_when_done || hook.once) this.deleteHook(hook);
    this.releaseHooks([hook]);
  }

  /** While the client is disconnected, no hook applies. A paused run remains paused. */
  setSuspended(isSuspended: boolean): void {
    if (isSuspended !== this.isSuspended && this.hooks.size > 0)
      this.session.recordIntervention(`${isSuspended ? 'suspended' : 'restored'} the Groot2 hooks`);
    this.isSuspended = isSuspended;
  }

  /** @param canStop whether a breakpoint applies. One that stopped every tick of a RUNNING node would withhold its goal. */
  private applyHook(node: TreeNode, position: number, canStop: boolean): ForcedStatus | undefined {
    const hook = this.hooks.get(getHookKey(getUid(node), position));
    if (!hook?.enabled || this.isSuspended || (hook.mode === BREAKPOINT_MODE && !canStop)) return undefined;
    this.onHookReached(hook.uid);
    if (hook.mode === REPLACE_MODE) {
      if (hook.once) this.deleteHook(hook);
      return toForcedStatus(hook.desired_status);
    }
    if (this.reachedTick !== node.tree.tickCount) this.reachedHooks.clear();
    this.reachedTick = node.tree.tickCount;
    this.reachedHooks.add(hook);
    this.session.stopAtBreakpoint(`Groot2 breakpoint on ${node.path}`);
    return undefined;
  }

  private isStoppedAtHook(hook: Hook): boolean {
    const { hasEnded, pauseReason, tree } = this.session.run;
    return !hasEnded && pauseReason !== undefined && tree.tickCount === this.reachedTick && this.reachedHooks.has(hook);
  }

  /** Resumes the run if it is stopped at one of `hooks`. */
  private releaseHooks(hooks: readonly Hook[]): void {
    if (!hooks.some((hook) => this.isStoppedAtHook(hook))) return;
    this.reachedHooks.clear();
    this.session.resumeRun();
  }

  private findNode({ uid }: HookAddress): TreeNode | undefined {
    return this.session.run.tree.nodes[uid - 1];
  }

  private getHook({ uid, position }: HookAddress): Hook {
    const hook = this.hooks.get(getHookKey(uid, position));
    if (!hook) throw new Error('Node ID not found');
    return hook;
  }

  private deleteHook(hook: Hook): void {
    this.hooks.delete(getHookKey(hook.uid, hook.position));
    this.recordHookChange('removed', hook);
  }

  private recordHookChange(verb: string, hook: Hook): void {
    const kind = hook.mode === BREAKPOINT_MODE ? 'breakpoint' : `forced ${hook.desired_status}`;
    const location = `${hook.position === BEFORE_TICK ? 'before' : 'after'} ${this.findNode(hook)?.path}`;
    this.session.recordIntervention(`${verb} a ${hook.enabled ? '' : 'disabled '}Groot2 ${kind} ${location}`);
  }
}
