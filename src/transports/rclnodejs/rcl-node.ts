import type { Stamp } from '../../ros/messages/geometry.ts';
import type { MessageType } from '../../ros/messages/message-type.ts';
import { assertValidRosName } from '../../ros/transport/names.ts';
import type { Closable } from '../../ros/transport/transport.ts';
import { SystemClock, type Clock } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Logger } from '../../util/logger.ts';
import { escapeControlCharacters } from '../../util/text.ts';
import type { Addon, EntityList, Handle } from './addon.ts';
import { splitTypeName, verifyTypeSupport, type TypeNameParts } from './c-struct.ts';
import { ResponseSender } from './response-sender.ts';
import { WaitSet } from './wait-set.ts';

const RCL_ROS_TIME = 1;
const LOG_SEVERITIES = { info: 20, warn: 30, error: 40 };

/** Returns the message of `error` without the source locations that rcl appends. */
export function getRclErrorMessage(error: unknown): string {
  return getErrorMessage(error).replace(/, at \S+:\d+/g, '');
}

/**
 * By default, Cyclone DDS blocks the thread for 1 s for each writer that is closed while a killed reader has not
 * acknowledged its messages. It reads `CYCLONEDDS_URI` when the first node is created, and later entries take
 * precedence, so the user's configuration overrides this one.
 */
function createNodeHandle(addon: Addon, context: Handle, name: string): Handle {
  const { env } = process;
  const userConfig = env.CYCLONEDDS_URI;
  const lingerConfig = '<Internal><WriterLingerDuration>30 ms</WriterLingerDuration></Internal>';
  env.CYCLONEDDS_URI = `<CycloneDDS><Domain>${lingerConfig}</Domain></CycloneDDS>,${userConfig ?? ''}`;
  try {
    return addon.createNode(name, '', context, [], true);
  } finally {
    if (userConfig === undefined) delete env.CYCLONEDDS_URI;
    else env.CYCLONEDDS_URI = userConfig;
  }
}

/** A publisher, subscription, client or server. `handle` must not be used once `isOpen` is false. */
export interface Entity extends Closable {
  readonly handle: Handle;
  readonly isOpen: boolean;
}

export interface EntityOptions {
  readonly name: string;
  readonly typeName: string;
  /** The types that the entity sends and receives. */
  readonly messageTypes: readonly MessageType[];
  createHandle(...typeNameParts: TypeNameParts): Handle;
  /** The wait set list of the entity, and the callback for incoming data. Undefined for a publisher. */
  readonly waitable?: { readonly list: EntityList; readonly onReady: () => void };
  /** Whether all sent messages are acknowledged. rcl reports this only for publishers. */
  isFlushed?(handle: Handle): boolean;
  onClose?(): void;
}

/** An rcl node with its own context. It owns the node's entities. */
export class RclNode {
  readonly addon: Addon;
  readonly context: Handle;
  readonly handle: Handle;
  /** The clock with which rcl stamps and expires the entries of an action server's status list. It follows system time. */
  readonly clockHandle: Handle;
  readonly clock: Clock = new SystemClock();
  goalStampClock: Pick<Clock, 'now'> = this.clock;
  readonly log: Logger;
  readonly responseSender = new ResponseSender(this.clock, (error) =>
    this.log.error(`A response was not delivered to its client: ${getRclErrorMessage(error)}`),
  );
  private readonly waitSet: WaitSet;
  private readonly entities = new Map<Entity, EntityOptions>();
  private readonly verifiedTypes = new WeakSet<MessageType>();
  private isClosed = false;

  constructor(addon: Addon, name: string, rosArgs: readonly string[], log?: Logger) {
    this.addon = addon;
    this.context = addon.createContext();
    addon.init(this.context, rosArgs);
    this.handle = createNodeHandle(addon, this.context, name);
    this.clockHandle = addon.createClock(RCL_ROS_TIME);
    this.log = log ?? this.createRosLogger();
    this.waitSet = new WaitSet(addon, this.context, (error) => this.logCallbackError(error));
  }

  get isOpen(): boolean {
    return !this.isClosed;
  }

  resolveName(name: string): string {
    if (this.isClosed) throw new Error(`cannot resolve "${name}": the node is closed`);
    assertValidRosName(name);
    return this.addon.resolveName(this.handle, name, false, false);
  }

  /** Returns the name to pass to rcl_action, so that the remapping rules are applied exactly once. */
  getRclActionName(name: string): string {
    return this.addon.isActionRemappedByRcl ? name : this.resolveName(name);
  }

  /** Calls `callback` while the clock of `clockHandle` reports `time`. */
  runWithClockOverride<Result>(time: Stamp, callback: () => Result): Result {
    const { addon, clockHandle } = this;
    const timePoint = addon.createTimePoint(BigInt(time.sec) * 1_000_000_000n + BigInt(time.nanosec), RCL_ROS_TIME);
    addon.setRosTimeOverride(clockHandle, timePoint);
    timePoint.release();
    addon.setRosTimeOverrideIsEnabled(clockHandle, true);
    try {
      return callback();
    } finally {
      addon.setRosTimeOverrideIsEnabled(clockHandle, false);
    }
  }

  createEntity(options: EntityOptions): Entity {
    const { waitable } = options;
    const handle = this.createVerifiedHandle(options);
    const entity = {
      handle,
      isOpen: true,
      close: () => {
        if (!entity.isOpen) return;
        entity.isOpen = false;
        this.entities.delete(entity);
        if (waitable) this.waitSet.remove(waitable.list, handle);
        handle.release();
        options.onClose?.();
      },
    };
    this.entities.set(entity, options);
    if (waitable) this.waitSet.add(waitable.list, handle, waitable.onReady);
    return entity;
  }

  /** Calls `callback`, and logs an exception instead of propagating it, so that subsequent callbacks still run. */
  runGuarded(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.logCallbackError(error);
    }
  }

  /** Whether every response has been sent, and every published message has been acknowledged. */
  isFlushed(): boolean {
    if (this.responseSender.hasPendingResponses) return false;
    return this.entities.entries().every(([{ handle }, options]) => options.isFlushed?.(handle) ?? true);
  }

  /** Must not be called from a ROS callback. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const entity of this.entities.keys()) entity.close();
    this.responseSender.close();
    this.waitSet.close();
    if (!this.addon.distribution.hasImplicitRosoutPublisher) this.addon.finiRosoutPublisherForNode(this.handle);
    for (const handle of [this.handle, this.clockHandle, this.context]) handle.release();
  }

  /** Throws if `name` is invalid, or if the type's library is missing or does not match its definition. */
  private createVerifiedHandle({ name, typeName, messageTypes, createHandle }: EntityOptions): Handle {
    this.resolveName(name);
    const typeNameParts = splitTypeName(typeName);
    const [packageName] = typeNameParts;
    let handle: Handle;
    try {
      handle = createHandle(...typeNameParts);
    } catch (error) {
      const reason = getRclErrorMessage(error);
      throw new Error(
        reason.includes('rosidl_typesupport_c')
          ? `the type ${typeName} is not installed (${reason}). Build ${packageName}, source its workspace and start again`
          : `cannot use ${name} as ${typeName}: ${reason}`,
        { cause: error },
      );
    }
    for (const messageType of messageTypes) {
      if (!this.verifiedTypes.has(messageType) && !verifyTypeSupport(this.addon, messageType)) {
        handle.release();
        throw new Error(
          `the definition of ${typeName} differs from its compiled library. Build ${packageName} again, then restart ` +
            'this node',
        );
      }
      this.verifiedTypes.add(messageType);
    }
    return handle;
  }

  private logCallbackError(error: unknown): void {
    try {
      this.log.error(`Error in a ROS callback: ${getErrorMessage(error)}`);
    } catch {
      // An exception that propagates into the addon aborts the process.
    }
  }

  private createRosLogger(): Logger {
    if (!this.addon.distribution.hasImplicitRosoutPublisher) this.addon.initRosoutPublisherForNode(this.handle);
    const loggerName = this.addon.getNodeLoggerName(this.handle);
    const createLogFunction = (level: keyof typeof LOG_SEVERITIES) => (message: string) =>
      this.addon.log(loggerName, LOG_SEVERITIES[level], escapeControlCharacters(message), '', 0, '');
    return { info: createLogFunction('info'), warn: createLogFunction('warn'), error: createLogFunction('error') };
  }
}
