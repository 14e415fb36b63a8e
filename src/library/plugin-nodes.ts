import type { Behaviour } from '../core/behaviour.ts';
import { FatalFailure } from '../core/failure.ts';
import { defineNode, type BoundPorts, type NodeType, type Ports } from '../core/node-type.ts';
import { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { formatValue } from '../util/values.ts';
import type {
  ActionDeclaration,
  ActionResult,
  BaseDeclaration,
  ConditionDeclaration,
  PluginBehaviour,
  StatefulDeclaration,
} from './plugin-declarations.ts';
import { Execution, RosError } from './plugin-execution.ts';
import { isRosPort, NodePorts } from './plugin-ports.ts';

const LITERAL_PATTERN = String.raw`(?:true|false|'[^'\\]*'|"[^"\\]*")`;
/** Matches a `return` or an arrow function whose result is anything other than a boolean or string literal. */
const COMPUTED_RESULT = new RegExp(
  String.raw`\breturn\b(?!\s*(?:${LITERAL_PATTERN}\s*)?[;}])|=>(?!\s*(?:\{|${LITERAL_PATTERN}$))`,
);

function getMetadata<Declared extends Ports>(kind: NodeType['kind'], declaration: BaseDeclaration<Declared>) {
  const { id, description = '', ports } = declaration;
  // A node with a ROS port is RUNNING until discovery has completed.
  const hasRosPort = Object.values(ports ?? {}).some(isRosPort);
  return {
    id,
    kind,
    description,
    ports,
    canReturnRunning: hasRosPort || 'create' in declaration,
    requiresData: hasRosPort && kind === 'condition',
  };
}

function isPromise(result: ActionResult | Promise<ActionResult>): result is Promise<ActionResult> {
  return typeof result === 'object' && typeof result?.then === 'function';
}

function toStatus(node: TreeNode, result: unknown): Status {
  if (result === true || result === undefined) return Status.SUCCESS;
  if (result === false) return Status.FAILURE;
  if (typeof result === 'string') return node.fail({ reason: 'false', message: result });
  throw new Error(`expected true, false or a string from the plug-in, found ${formatValue(result)}`);
}

/**
 * Returns false only if the source text of `run` proves that it cannot return a promise. `check` must not call `run`,
 * and a function can return a promise without being declared `async`.
 */
function canReturnPromise(run: (...parameters: never[]) => unknown): boolean {
  const source = Function.prototype.toString.call(run);
  return run.constructor.name === 'AsyncFunction' || source.includes('[native code]') || COMPUTED_RESULT.test(source);
}

/**
 * Fails `node` for an uncaught RosError, and rethrows any other error. For a condition, missing data stops the run,
 * because a FAILURE would be indistinguishable from false.
 */
function handleError(node: TreeNode, error: unknown): Status {
  if (!(error instanceof RosError)) throw error;
  const { failure, reason } = error;
  if (node.info.kind === 'condition' && (reason === 'no data' || reason === 'stale')) throw new FatalFailure(failure);
  return node.fail(failure);
}

/** Extends `behaviour` with the discovery wait and the failures of the node's ROS ports, if it has any. */
function addRosHandling(node: TreeNode, ports: NodePorts<object>, behaviour: Behaviour): Behaviour {
  if (!ports.hasResources) return behaviour;
  let isStartPending = false;
  return {
    ...behaviour,
    tick() {
      if (isStartPending || !node.running) {
        isStartPending = ports.isDiscoveryPending();
        if (isStartPending) return Status.RUNNING;
        // The plug-in's first tick must appear as the one that starts the node.
        node.running = false;
      }
      try {
        return behaviour.tick();
      } catch (error) {
        return handleError(node, error);
      } finally {
        node.running = node.status === Status.RUNNING;
      }
    },
    halt() {
      if (!isStartPending) behaviour.halt?.();
    },
  };
}

function createActionBehaviour<Declared extends Ports>(
  declaration: ActionDeclaration<Declared>,
  node: TreeNode,
  ports: NodePorts<BoundPorts<Declared>>,
): Behaviour {
  let currentExecution: Execution | undefined;
  let settlement: PromiseSettledResult<ActionResult> | undefined;

  const startAction = (): Status => {
    const execution = (currentExecution = new Execution(node.tree));
    const { signal, sleep } = execution;
    settlement = undefined;
    let result: ReturnType<typeof declaration.run> = undefined;
    try {
      result = declaration.run(ports.createHandles(execution), { signal, sleep, node });
    } finally {
      if (!isPromise(result)) execution.close();
    }
    if (!isPromise(result)) return toStatus(node, result);
    const onSettled = (settledResult: PromiseSettledResult<ActionResult>): void => {
      if (execution.isClosed) return;
      settlement = settledResult;
      execution.close();
      execution.requestTick();
    };
    result.then(
      (value) => onSettled({ status: 'fulfilled', value }),
      (reason: unknown) => onSettled({ status: 'rejected', reason }),
    );
    return Status.RUNNING;
  };

  return addRosHandling(node, ports, {
    tick() {
      if (!node.running) return startAction();
      currentExecution?.pollOperations();
      if (!settlement) return Status.RUNNING;
      currentExecution?.close();
      if (settlement.status === 'rejected') throw settlement.reason;
      return toStatus(node, settlement.value);
    },
    halt: () => currentExecution?.halt(),
    canSuspend: () => settlement !== undefined || currentExecution?.hasStartedRequest === true,
  });
}

export function defineAction<Declared extends Ports>(declaration: ActionDeclaration<Declared>): NodeType {
  return defineNode<Declared>({
    ...getMetadata('action', declaration),
    ...(!canReturnPromise(declaration.run) && { possibleStatuses: [Status.SUCCESS, Status.FAILURE] }),
    restartsOnRestore: true,
    create: (node, ports) => createActionBehaviour(declaration, node, new NodePorts(node, ports)),
  });
}

export function defineCondition<Declared extends Ports>(declaration: ConditionDeclaration<Declared>): NodeType {
  const { check } = declaration;
  return defineNode<Declared>({
    ...getMetadata('condition', declaration),
    create(node, boundPorts) {
      const ports = new NodePorts(node, boundPorts);
      const handles = ports.createHandles();
      return addRosHandling(node, ports, { tick: () => toStatus(node, check(handles, node) ?? null) });
    },
  });
}

/** A node calls its behaviour's functions without `this`, so the methods of a class or an object with fields are bound. */
function bindMethods(behaviour: PluginBehaviour): Behaviour {
  let needsBinding = Object.getPrototypeOf(behaviour) !== Object.prototype;
  for (const name in behaviour) needsBinding ||= name !== 'tick' && name !== 'halt' && name !== 'reset';
  if (!needsBinding) return behaviour;
  const { tick, halt, reset } = behaviour;
  return { tick: tick.bind(behaviour), halt: halt?.bind(behaviour), reset: reset?.bind(behaviour) };
}

/** The data is copied in both directions, so a plug-in may return and retain an object that it mutates. */
function registerState(node: TreeNode, behaviour: PluginBehaviour): void {
  const { save, restore } = behaviour;
  if (typeof save !== 'function' || typeof restore !== 'function') {
    node.restartsOnRestore = true;
    return;
  }
  node.addStatePart({
    save: () => structuredClone(save.call(behaviour)),
    restore: (data) => restore.call(behaviour, structuredClone(data)),
  });
}

export function defineStatefulNode<Declared extends Ports>(
  kind: NodeType['kind'],
  declaration: StatefulDeclaration<Declared>,
): NodeType {
  return defineNode<Declared>({
    ...getMetadata(kind, declaration),
    children: kind === 'control' ? declaration.children : undefined,
    create(node, boundPorts) {
      const ports = new NodePorts(node, boundPorts);
      const pluginBehaviour = declaration.create(node, ports.createHandles());
      registerState(node, pluginBehaviour);
      const behaviour = addRosHandling(node, ports, bindMethods(pluginBehaviour));
      if (node.children.length === 0) return behaviour;
      const { tick } = behaviour;
      return {
        ...behaviour,
        tick() {
          const status = tick();
          if (status !== Status.RUNNING) node.haltChildren();
          return status;
        },
      };
    },
  });
}
