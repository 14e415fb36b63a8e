import type * as Yaml from 'yaml';
import { DEPTH_ERROR_MESSAGE, formatDuplicateKeyError, MAX_DOCUMENT_DEPTH, type DocumentError } from './json.ts';
import { narrowInteger } from './literals.ts';
import { truncateText } from './text.ts';

const MAX_EXPANSION_LENGTH = 2 ** 20;

interface Anchor {
  readonly node: Yaml.Node;
  /** The size of `node` with its aliases expanded. Undefined until all of `node` has been visited. */
  size?: { readonly length: number; readonly height: number };
}

/** Returns an error message for a key that is valid YAML but a probable typo: `{a:1}`, `{a=1}`, or 5 in `{a: 1,5}`. */
function findKeyTypo(key: Yaml.Scalar, hasValue: boolean): string | undefined {
  const name = truncateText(key.source ?? '', 80);
  if (key.type === 'PLAIN' && /^[“‘„]/.test(name)) return `YAML requires ASCII quotes, found ${name}`;
  if (hasValue) return undefined;
  if (name.includes(':')) return `YAML needs a space after the colon in "${name}"`;
  return `"${name}" has no value. Write "key: value", and use "." as the decimal separator`;
}

/** An integer with a leading zero is a string, and any other is a bigint only outside the safe range of a double. */
function normalizeInteger(scalar: Yaml.Scalar): void {
  if (typeof scalar.value !== 'bigint') return;
  scalar.value = !scalar.tag && /^0\d/.test(scalar.source ?? '') ? scalar.source : narrowInteger(scalar.value);
}

/**
 * Validates and rewrites one parsed document in linear time. It replaces each alias by its anchor's node, because the
 * library's own checks of aliases and of repeated keys take quadratic time.
 */
export class YamlNormalizer {
  readonly errors: DocumentError[] = [];
  private readonly anchors = new Map<string, Anchor>();
  /** The total length of the text that the visited aliases stand for. */
  private expansionLength = 0;
  /** The greatest depth reached in the node that is being visited. */
  private maxDepth = 0;
  private readonly library: typeof Yaml;
  private readonly isTyped: boolean;

  constructor(library: typeof Yaml, isTyped: boolean) {
    this.library = library;
    this.isTyped = isTyped;
  }

  /** Returns the replacement of `node`, which is inside `depth` collections. */
  normalizeNode<Node>(node: Node, depth = 0): Node | Yaml.Node {
    const { isAlias, isCollection, isNode, isScalar } = this.library;
    if (!isNode(node)) return node;
    if (isAlias(node)) return this.resolveAlias(node, depth);
    const anchor: Anchor = { node };
    if (node.anchor) this.anchors.set(node.anchor, anchor);
    const { expansionLength: previousLength, maxDepth: previousMaxDepth } = this;
    this.maxDepth = depth;
    if (isScalar(node)) normalizeInteger(node);
    else if (isCollection(node)) this.normalizeItems(node.items, ++this.maxDepth);
    const [startOffset = 0, endOffset = 0] = node.range ?? [];
    const length = endOffset - startOffset + this.expansionLength - previousLength;
    anchor.size = { length, height: this.maxDepth - depth };
    this.maxDepth = Math.max(this.maxDepth, previousMaxDepth);
    return node;
  }

  private normalizeItems(items: unknown[], depth: number): void {
    const keys = new Set<string>();
    items.forEach((item, index) => {
      if (this.library.isPair(item)) this.normalizePair(item, keys, depth);
      else items[index] = this.normalizeNode(item, depth);
    });
  }

  /** @param keys the keys of the preceding pairs of the same map */
  private normalizePair(pair: Yaml.Pair, keys: Set<string>, depth: number): void {
    const key = (pair.key = this.normalizeNode(pair.key, depth));
    // The value of the merge key `<<` is a symbol.
    if (this.library.isScalar(key) && typeof key.value !== 'symbol') {
      const name = key.source ?? '';
      // A key keeps its spelling. The node is copied, because an alias can share it with a value.
      if (key.value !== name) pair.key = Object.assign(key.clone(), { value: name });
      if (keys.has(name)) this.reportError(key, formatDuplicateKeyError(name));
      keys.add(name);
      if (this.isTyped) this.reportError(key, findKeyTypo(key, pair.value !== null));
    }
    pair.value = this.normalizeNode(pair.value, depth);
  }

  private resolveAlias(alias: Yaml.Alias, depth: number): Yaml.Node {
    const anchor = this.anchors.get(alias.source);
    if (!anchor?.size) {
      const cause = anchor ? 'is circular: it is inside its own anchor' : `has no preceding anchor &${alias.source}`;
      this.reportError(alias, `The alias *${alias.source} ${cause}`);
      return alias;
    }
    this.expansionLength += anchor.size.length;
    this.maxDepth = Math.max(this.maxDepth, depth + anchor.size.height);
    if (this.expansionLength > MAX_EXPANSION_LENGTH)
      this.reportError(alias, `The aliases expand to more than the limit of ${MAX_EXPANSION_LENGTH / 2 ** 20} MiB`);
    if (this.maxDepth > MAX_DOCUMENT_DEPTH) this.reportError(alias, DEPTH_ERROR_MESSAGE);
    return anchor.node;
  }

  private reportError({ range }: Yaml.Node, message: string | undefined): void {
    if (message) this.errors.push({ offset: range?.[0] ?? 0, message });
  }
}
