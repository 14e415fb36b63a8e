import { hasSubstitution, parsePathStep } from '../core/key-syntax.ts';
import { resolvePortSource } from '../core/port-context.ts';
import { createInputPort, type Output, type Port } from '../core/ports.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { ValueType } from '../core/value-types.ts';
import { isMap } from '../util/values.ts';
import type { Execution } from './plugin-execution.ts';

export interface Inout<Value> {
  /** Returns a shallow copy of a list or a map, which the node may modify and pass to `set`. */
  get(): Value;
  set(value: Value): void;
}

export function createInoutPort<Value>(type: ValueType<Value>, description: string, defaultText?: string) {
  const inputPort = createInputPort(type, description, defaultText);
  const port: Port<Inout<Value>> = {
    ...inputPort,
    direction: 'inout',
    prepare(context, name) {
      const source = resolvePortSource(context, name) ?? resolvePortSource(context, name, false, defaultText);
      if (source && (!('key' in source) || hasSubstitution(source.key)))
        throw new Error(`expected a key in braces, such as {${name}}, found a literal: the node also writes this port`);
      const bindInput = inputPort.prepare(context, name);
      // The node cannot be the first writer of a key that it reads. A write to a path creates a separate entry.
      if (source && parsePathStep(source.key)) context.recordWrite(source.key);
      return (blackboard) => {
        const input = bindInput(blackboard);
        return { get: () => copyContainer(input.get()), set: (value) => input.entry?.write(value) };
      };
    },
  };
  return port;
}

/** Blackboard values are shared with snapshots and events, so they must not be mutated. */
function copyContainer<Value>(value: Value): Value {
  return Array.isArray(value) ? (value.slice() as Value) : isMap(value) ? { ...value } : value;
}

/** The ROS resources of one port of one node. */
export interface RosResource<Handle> {
  /** Whether the node must not start yet, because discovery on a name that was written during the run is pending. */
  isDiscoveryPending?(): boolean;
  /** @param execution undefined outside `run` */
  createHandle(execution: Execution | undefined): Handle;
}

/** The bound value of a ROS port, until `NodePorts` opens its resource. */
class RosBinding {
  readonly openResource: (node: TreeNode) => RosResource<unknown>;

  constructor(openResource: RosBinding['openResource']) {
    this.openResource = openResource;
  }
}

/** Converts `port` to a ROS port, whose value in the plug-in's functions is a handle of the resource. */
export function createRosPort<Bound, Handle>(
  port: Port<Bound>,
  openResource: (node: TreeNode, bound: Bound) => RosResource<Handle>,
): Port<Handle> & { readonly isRosPort: true } {
  return {
    ...port,
    isRosPort: true,
    prepare(context, name) {
      const bind = port.prepare(context, name);
      return (blackboard) => new RosBinding((node) => openResource(node, bind(blackboard))) as Handle;
    },
  };
}

export function isRosPort(port: object): boolean {
  return 'isRosPort' in port;
}

/** Returns `port`, or for an output a copy that ignores writes after `signal` is aborted. */
function guardOutput(port: unknown, signal: AbortSignal | undefined): unknown {
  const { set } = port as Partial<Output>;
  return set && signal ? { ...(port as Output), set: (value: unknown) => void (signal.aborted || set(value)) } : port;
}

/** The ports of one plug-in node. The constructor opens their ROS resources, so discovery precedes the first tick. */
export class NodePorts<Bound extends object> {
  private readonly ports: Bound;
  private readonly resources = new Map<string, RosResource<unknown>>();

  constructor(node: TreeNode, ports: Bound) {
    this.ports = ports;
    for (const [name, port] of Object.entries(ports))
      if (port instanceof RosBinding) this.resources.set(name, port.openResource(node));
  }

  get hasResources(): boolean {
    return this.resources.size > 0;
  }

  isDiscoveryPending(): boolean {
    for (const resource of this.resources.values()) if (resource.isDiscoveryPending?.()) return true;
    return false;
  }

  /** Returns the `ports` argument of the plug-in's function. */
  createHandles(execution?: Execution): Bound {
    if (!execution && !this.hasResources) return this.ports;
    const handles = Object.entries(this.ports).map(([name, port]) => [
      name,
      this.resources.get(name)?.createHandle(execution) ?? guardOutput(port, execution?.signal),
    ]);
    return Object.fromEntries(handles) as Bound;
  }
}

export function requireExecution(execution: Execution | undefined, methodName: string): Execution {
  if (!execution) throw new Error(`${methodName}() is asynchronous, so only the "run" of an action can call it`);
  return execution;
}
