import type { Addon, EntityList, Handle, ShadowNode } from './addon.ts';

const NO_TIMEOUT = -1;
const MAX_INTERVAL_MS = 2 ** 31 - 1;
const THREAD_STOP_DELAY_MS = 2;

function doNothing(): void {}

/**
 * Calls an entity's `onReady` callback whenever the entity has data to take. The addon's thread waits without a
 * timeout, so an idle node uses no CPU; a guard condition wakes it when an entity is added or removed.
 */
export class WaitSet {
  private readonly thread: ShadowNode;
  private readonly guardCondition: Handle;
  private readonly readyCallbacks = new Map<Handle, () => void>();
  /** The thread may still report these as ready, so they must not be garbage-collected before its next report. */
  private readonly removedHandles: Handle[] = [];
  /** A garbage collection root. The addon references its objects weakly, and crashes if they are collected in use. */
  private readonly keepAliveTimer = setInterval(() => this, MAX_INTERVAL_MS);
  private readonly addon: Addon;

  /** @param onError receives the exceptions of `onReady` callbacks, which would otherwise abort the process */
  constructor(addon: Addon, context: Handle, onError: (error: unknown) => void) {
    this.addon = addon;
    this.guardCondition = addon.createGuardCondition(context);
    this.thread = Object.assign(new addon.ShadowNode(), {
      _guards: [{ _handle: this.guardCondition }],
      _subscriptions: [],
      _clients: [],
      _services: [],
      _actionClients: [],
      _actionServers: [],
      _timers: [],
      _events: [],
      execute: (readyHandles: Handle[]) => {
        this.removedHandles.length = 0;
        for (const handle of readyHandles) {
          try {
            this.readyCallbacks.get(handle)?.();
          } catch (error) {
            onError(error);
          }
        }
        // The addon calls `execute` outside a callback scope, so Node.js does not run the microtask queue after it.
        // An immediate runs it in this event loop iteration, instead of at the next unrelated timer.
        setImmediate(doNothing);
      },
    });
    this.thread.start(context, NO_TIMEOUT);
  }

  add(list: EntityList, handle: Handle, onReady: () => void): void {
    this.readyCallbacks.set(handle, onReady);
    this.thread[list].push({ _handle: handle });
    this.synchronizeHandles();
  }

  /** `handle` may be released once this returns. */
  remove(list: EntityList, handle: Handle): void {
    this.readyCallbacks.delete(handle);
    this.thread[list] = this.thread[list].filter(({ _handle }) => _handle !== handle);
    this.removedHandles.push(handle);
    this.synchronizeHandles();
  }

  /** Must not be called from an `onReady` callback. */
  close(): void {
    this.synchronizeHandles();
    // The thread misses the addon's stop signal if it is about to block, so wait until it has blocked.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, THREAD_STOP_DELAY_MS);
    this.thread.stop();
    this.guardCondition.release();
    clearInterval(this.keepAliveTimer);
  }

  private synchronizeHandles(): void {
    this.addon.triggerGuardCondition(this.guardCondition);
    this.thread.syncHandles();
  }
}
