import { rejectUnloadedNode } from '../core/node-type.ts';
import type { NodeKind } from '../core/outline.ts';
import { prepareScriptConditions } from '../nodes/script-conditions.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Steps } from '../util/steps.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { foldTreeInSteps, type TreeFold } from '../util/tree-fold.ts';
import type { NodeDefinition, TreeDefinition } from './definition.ts';
import type { DiagnosticCollector } from './diagnostics.ts';
import { getElementId, type TreeDocument, type TreeSource } from './document.ts';
import {
  checkAttributes,
  checkChildCount,
  checkPortNames,
  formatUnknownNodeHint,
  hasIncompatibleSignature,
} from './element-checks.ts';
import { checkExpansion } from './expansion.ts';
import { hasStringLiterals, upgradeCall, upgradeNode } from './format3.ts';
import type { Registry } from './registry.ts';
import { createCallBehaviour, createCallScope, parseSubtreeLiteral } from './subtree-call.ts';
import { isSubtreeNodeType, toCallAttributes, type SubtreeNodeType } from './subtree-node-type.ts';
import { XmlPortContext } from './xml-port-context.ts';
import type { XmlElement } from './xml/parser.ts';

/** Resolves node IDs and tree IDs. It is the compiler's only access to other files. */
export interface ResolutionContext {
  getRegistry(document: TreeDocument): Registry;
  /** Returns the trees that `id` can refer to in `document`. With more than one, `id` is ambiguous. */
  findTrees(id: string, document: TreeDocument): readonly TreeSource[];
  /** Returns the tree IDs that are visible in `document`, for spelling suggestions. */
  getTreeIds(document: TreeDocument): Iterable<string>;
  /** Accepts unknown nodes and subtrees. A definition that has any can be checked and drawn, but not built. */
  readonly allowUnknown: boolean;
}

export interface CompilationResult {
  readonly definitions: TreeDefinition[];
  /** The subset of `definitions` that has no subtree cycle and is within the size limits. */
  readonly validDefinitions: TreeDefinition[];
}

/** An element whose node type or called tree has been resolved, and whose children are not yet compiled. */
interface PendingNode extends Pick<NodeDefinition, 'kind' | 'type' | 'typeIndex' | 'call'> {
  readonly context: XmlPortContext;
}

/** The tags whose `ID` attribute is the node type. */
const KINDS_BY_TAG = new Map<string, NodeKind>([
  ['Action', 'action'],
  ['Condition', 'condition'],
  ['Control', 'control'],
  ['Decorator', 'decorator'],
]);

/** Compiles each tree source to a definition once. It continues after an error, so that all errors are reported. */
export class TreeCompiler {
  private readonly definitions = new Map<TreeSource, TreeDefinition>();
  /** The definitions whose nodes are not yet compiled. A work list avoids recursion through subtree calls. */
  private readonly pendingTrees: TreeDefinition[] = [];
  private readonly resolver: ResolutionContext;
  private readonly diagnostics: DiagnosticCollector;

  constructor(resolver: ResolutionContext, diagnostics: DiagnosticCollector) {
    this.resolver = resolver;
    this.diagnostics = diagnostics;
  }

  /** Compiles `sources` and, transitively, the subtrees that they call. */
  *compile(sources: readonly TreeSource[]): Steps<CompilationResult> {
    const definitions = sources.map((source) => this.declareTree(source));
    for (let tree = this.pendingTrees.pop(); tree; tree = this.pendingTrees.pop())
      tree.root = yield* this.compileRoot(tree.source);
    return { definitions, validDefinitions: yield* checkExpansion(definitions, this.diagnostics) };
  }

  /** Returns the definition of `source`. The first call creates it, and queues its nodes for compilation. */
  private declareTree(source: TreeSource): TreeDefinition {
    return this.definitions.getOrInsertComputed(source, ({ id, document }) => {
      const { ports = new Map(), requiredInputs = [] } = document.models.get(id) ?? {};
      const definition = { id, source, ports, requiredInputs, root: undefined };
      this.pendingTrees.push(definition);
      return definition;
    });
  }

  private *compileRoot({ id, element, document }: TreeSource): Steps<NodeDefinition | undefined> {
    const fold: TreeFold<XmlElement, PendingNode, NodeDefinition> = {
      enterNode: (child) => this.resolveNode(child, document),
      getChildren: ({ children }, { kind }) => (kind === 'subtree' ? [] : children),
      leaveNode: createNodeDefinition,
    };
    const roots: NodeDefinition[] = [];
    for (const child of element.children) roots.push(yield* foldTreeInSteps(child, fold));
    if (roots.length !== 1) {
      const hint = roots.length > 1 ? ' Wrap them in a Sequence.' : '';
      const message = `The tree "${id}" needs exactly 1 root node, but has ${roots.length}.${hint}`;
      this.diagnostics.reportError(element.location, message);
    }
    return roots[0];
  }

  private createPortContext(
    id: string,
    element: XmlElement,
    attributes: ReadonlyMap<string, string>,
    document: TreeDocument,
  ): XmlPortContext {
    const { constants } = this.resolver.getRegistry(document);
    return new XmlPortContext(id, element, attributes, document.format, constants, this.diagnostics);
  }

  private resolveNode(element: XmlElement, document: TreeDocument): PendingNode {
    const { tag } = element;
    const isFormat3 = document.format === 3;
    if (tag === 'SubTree' || (isFormat3 && tag === 'SubTreePlus'))
      return this.resolveCall(getElementId(element), element, document);

    const registry = this.resolver.getRegistry(document);
    const sourceId = (KINDS_BY_TAG.has(tag) && getElementId(element)) || tag;
    const upgraded = isFormat3 ? upgradeNode(sourceId, element.attributes) : undefined;
    const id = upgraded?.id ?? sourceId;
    let type = upgraded?.type ?? registry.nodes.get(id);
    if (!type && isFormat3 && document.trees.has(id) && element.children.length === 0)
      return this.resolveCall(id, element, document);
    if (isSubtreeNodeType(type)) return this.resolveEntryCall(type, element, document);

    const context = this.createPortContext(id, element, upgraded?.attributes ?? element.attributes, document);
    checkAttributes(context, false);
    const isOverridable = type !== undefined && (registry.isOverridable(type) || (isFormat3 && !!type.isNewInFormat4));
    if (type && isOverridable && this.resolver.allowUnknown && hasIncompatibleSignature(type, context))
      type = undefined;
    if (type) {
      checkChildCount(type, context);
      checkPortNames(type, context, isOverridable);
    } else {
      this.reportUnknownNode(context, registry, document);
    }

    return {
      context,
      kind: type?.kind ?? inferNodeKind(element),
      type,
      typeIndex: registry.getTypeIndex(type),
      call: undefined,
    };
  }

  private reportUnknownNode(context: XmlPortContext, registry: Registry, document: TreeDocument): void {
    const { id } = context;
    if (KINDS_BY_TAG.has(id) && id === context.element.tag)
      return context.reportError(`<${id}> needs an ID, such as <${id} ID="MyNode"/>.`);
    if (this.resolver.allowUnknown) return;
    const isTreeId = this.resolver.findTrees(id, document).length > 0;
    const hint = isTreeId
      ? ` To call that tree, write <SubTree ID="${id}"/>.`
      : formatUnknownNodeHint(id, this.diagnostics.isLimitReached ? [] : [...registry.nodes.keys(), 'SubTree']);
    context.reportError(`Unknown node "${id}".${hint}`);
  }

  private resolveCall(id: string | undefined, element: XmlElement, document: TreeDocument): PendingNode {
    let attributes: ReadonlyMap<string, string> | undefined = element.attributes;
    try {
      if (document.format === 3) attributes = upgradeCall(element.tag, element.attributes);
    } catch (error) {
      this.diagnostics.reportError(element.location, `SubTree, __shared_blackboard: ${getErrorMessage(error)}`);
    }
    const context = this.createPortContext(id ?? 'SubTree', element, attributes ?? element.attributes, document);
    checkAttributes(context, true);
    if (context.childCount > 0)
      context.reportError(`SubTree takes no children, but has ${context.childCount}. Move them into the called tree.`);
    const tree = this.resolveCalledTree(id, context, document);
    const defaults = tree && (document.models.get(tree.id) ?? tree).ports;
    const scope =
      attributes &&
      defaults &&
      createCallScope(context, defaults, hasStringLiterals(element.tag) ? String : parseSubtreeLiteral);
    return { context, kind: 'subtree', type: undefined, typeIndex: 0, call: tree && { tree, scope } };
  }

  private resolveEntryCall(type: SubtreeNodeType, element: XmlElement, document: TreeDocument): PendingNode {
    const context = this.createPortContext(type.id, element, toCallAttributes(type, element.attributes), document);
    checkAttributes(context, true);
    checkChildCount(type, context);
    checkPortNames(type, context, false);
    type.prepare(context);
    const tree = this.declareTree(type.tree);
    const call = { tree, scope: createCallScope(context, tree.ports, type.parseLiteral) };
    return { context, kind: 'subtree', type: undefined, typeIndex: 0, call };
  }

  private resolveCalledTree(
    id: string | undefined,
    context: XmlPortContext,
    document: TreeDocument,
  ): TreeDefinition | undefined {
    if (id === undefined) {
      context.reportError('<SubTree> needs the ID of the tree to call, such as <SubTree ID="Dock"/>.');
      return undefined;
    }
    const matches = this.resolver.findTrees(id, document);
    if (matches[0] && matches.length === 1) return this.declareTree(matches[0]);
    if (this.resolver.allowUnknown) return undefined;
    if (matches.length > 1) {
      const locations = matches.map(({ element }) => element.location).join(' and ');
      const message = `There are ${matches.length} trees "${id}": ${locations}. Choose one with an <include>.`;
      context.reportError(message, 'ID');
    } else {
      const hint =
        (!this.diagnostics.isLimitReached && formatSuggestion(id, this.resolver.getTreeIds(document))) ||
        ' Define it in this file or in another file of this directory, or <include> its file.';
      context.reportError(`There is no tree "${id}".${hint}`, 'ID');
    }
    return undefined;
  }
}

/** Infers the kind of an unknown node from its tag or its child count. */
function inferNodeKind({ tag, children }: XmlElement): NodeKind {
  return KINDS_BY_TAG.get(tag) ?? (children.length > 1 ? 'control' : children.length > 0 ? 'decorator' : 'action');
}

function createNodeDefinition(
  { context, kind, type, typeIndex, call }: PendingNode,
  children: readonly NodeDefinition[],
): NodeDefinition {
  const { id, attributes, element } = context;
  const createBehaviour = call ? createCallBehaviour : (type?.prepare(context) ?? rejectUnloadedNode);
  const name = attributes.get('name')?.trim() || id;
  const bindConditions = prepareScriptConditions(context);
  const { readKeys, writtenKeys, parameters } = context;
  const { location } = element;
  return {
    id,
    name,
    kind,
    attributes,
    location,
    type,
    typeIndex,
    createBehaviour,
    bindConditions,
    children,
    call,
    readKeys,
    writtenKeys,
    parameters,
  };
}
