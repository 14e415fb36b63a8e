import type { NodeType } from '../core/node-type.ts';

export interface RegistryLayer {
  readonly nodes?: readonly NodeType[];
  readonly constants?: ReadonlyMap<string, unknown>;
  /** Whether other projects use the IDs of `nodes` for custom nodes, as is common for Nav2's `Wait`. */
  readonly isOverridable?: boolean;
}

/** The node types and script constants that a tree may use. */
export class Registry {
  readonly nodes: ReadonlyMap<string, NodeType>;
  readonly constants: ReadonlyMap<string, unknown>;
  private readonly overridableTypes: ReadonlySet<NodeType>;
  private typeIndices: ReadonlyMap<NodeType | undefined, number> | undefined;

  constructor(
    nodes: ReadonlyMap<string, NodeType> = new Map(),
    constants: ReadonlyMap<string, unknown> = new Map(),
    overridableTypes: ReadonlySet<NodeType> = new Set(),
  ) {
    this.nodes = nodes;
    this.constants = constants;
    this.overridableTypes = overridableTypes;
  }

  /** Returns a copy with `layer` added. A node or constant of `layer` overrides one with the same name. */
  extend(layer: RegistryLayer): Registry {
    const { nodes = [], constants = [] } = layer;
    return new Registry(
      new Map([...this.nodes, ...nodes.map((type) => [type.id, type] as const)]),
      new Map([...this.constants, ...constants]),
      layer.isOverridable ? new Set([...this.overridableTypes, ...nodes]) : this.overridableTypes,
    );
  }

  /** Types that are declared together have consecutive indices. Returns 0 for a type of no registry. */
  getTypeIndex(type: NodeType | undefined): number {
    this.typeIndices ??= new Map(this.nodes.values().map((registeredType, index) => [registeredType, index]));
    return this.typeIndices.get(type) ?? 0;
  }

  isOverridable(type: NodeType): boolean {
    return this.overridableTypes.has(type);
  }
}
