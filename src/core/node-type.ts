import { getErrorMessage } from '../util/errors.ts';
import type { Behaviour } from './behaviour.ts';
import type { NodeKind } from './outline.ts';
import type { PortContext } from './port-context.ts';
import { MissingPortError, type Binder, type Port, type PortInfo } from './ports.ts';
import type { NodeTraits } from './traits.ts';
import type { TreeNode } from './tree-node.ts';
import type { VerifierTraits } from './verifier-traits.ts';

/** Creates the behaviour of `node`, whose children have been built already. */
export type BehaviourFactory = (node: TreeNode) => Behaviour;

/** The factory of a node that is unknown or failed to load. */
export const rejectUnloadedNode: BehaviourFactory = ({ info }) => {
  throw new Error(`${info.id} cannot be built, because it failed to load`);
};

/** The metadata from which load-time checks, warnings, the palette and the node reference are derived. */
interface NodeMetadata extends NodeTraits, VerifierTraits {
  readonly id: string;
  readonly kind: Exclude<NodeKind, 'subtree'>;
  readonly description: string;
  /** The minimum and maximum child count of a control node. By default one or more. */
  readonly children?: readonly [number, number];
}

export interface NodeType extends NodeMetadata {
  readonly ports: Readonly<Record<string, PortInfo>>;
  /** The literal strings that the entries of leaves files assign to ports, for `check`. */
  readonly presetLiterals?: readonly { readonly port: string; readonly text: string }[];
  /** Set on a placeholder type, which accepts undeclared ports. */
  readonly acceptsAnyPort?: boolean;
  /** Validates one XML element of this type, and resolves everything that is known at load time. */
  prepare(context: PortContext): BehaviourFactory;
}

export type Ports = Record<string, Port<unknown>>;

export type BoundPorts<Declared extends Ports> = {
  readonly [Name in keyof Declared]: Declared[Name] extends Port<infer Bound> ? Bound : never;
};

export interface NodeDeclaration<Declared extends Ports, State = undefined> extends NodeMetadata {
  readonly ports?: Declared;
  /** Additional load-time validation. Called only if all ports are valid. */
  check?(context: PortContext): void;
  /** Returns the initial value of the record that holds what the node retains between ticks. See StateRecord. */
  readonly createState?: (node: TreeNode) => State & object;
  create(node: TreeNode, ports: BoundPorts<Declared>, state: State): Behaviour;
}

/** Prepares the port `name`. If that throws, reports the error and returns undefined. */
function preparePort<Bound>(context: PortContext, name: string, port: Port<Bound>): Binder<Bound> | undefined {
  try {
    return port.prepare(context, name);
  } catch (error) {
    const requirement = context.getText(name) === undefined ? 'needs the port' : 'needs a value for the port';
    const message =
      error instanceof MissingPortError
        ? `${context.id} ${requirement} "${name}". ${port.description}`.trim()
        : `${context.id}, port "${name}": ${getErrorMessage(error)}`;
    context.reportError(message, name);
    return undefined;
  }
}

export function defineNode<Declared extends Ports, State = undefined>(
  declaration: NodeDeclaration<Declared, State>,
): NodeType {
  const { check, createState, create, ports = {} as Ports, ...metadata } = declaration;
  const portNames = Object.keys(ports);
  const createFactory = (binders: readonly (Binder<unknown> | undefined)[]): BehaviourFactory => {
    return (node) => {
      const boundPorts: Record<string, unknown> = {};
      for (let index = 0; index < binders.length; index++)
        boundPorts[portNames[index] as string] = binders[index]?.(node.blackboard);
      const state = createState && node.addState(createState(node));
      return create(node, boundPorts as BoundPorts<Declared>, state as State);
    };
  };
  const sharedFactory = portNames.length === 0 ? createFactory([]) : undefined;
  return {
    ...metadata,
    ports,
    prepare(context) {
      const binders = portNames.map((name) => preparePort(context, name, ports[name] as Port<unknown>));
      if (!binders.includes(undefined)) check?.(context);
      return sharedFactory ?? createFactory(binders);
    },
  };
}
