import { formatSubstitution, hasSubstitution, splitSubstitutions } from './key-syntax.ts';
import type { TreeParameter } from './tree-parameters.ts';

/** A YAML list or map whose values may be references. A map key that has no value holds null. */
export interface TemplateValue {
  readonly kind: 'template';
  readonly structure: (PortValue | null)[] | Readonly<Record<string, PortValue | null>>;
}

/**
 * The parsed value of a port. An XML attribute is a literal or a reference, and the port's type interprets a literal.
 * A leaves file also provides templates and scripts, which are parsed once for all elements that use the entry.
 */
export type PortValue =
  | { readonly kind: 'literal'; readonly text: string }
  | { readonly kind: 'reference'; readonly name: string }
  | { readonly kind: 'script'; readonly text: string; readonly referenceNames: readonly string[] }
  | TemplateValue;

/** Identifies one port of one element. */
export interface PortLocation {
  readonly context: PortContext;
  readonly port: string;
}

/** A value that is known at load time. */
export interface TextSource {
  readonly text: string;
  /** The parsed form of `text`, if the value is a template. */
  readonly template?: TemplateValue;
  /** The port that resolves the references in the value, if it is not the requested port. */
  readonly scope?: PortLocation;
}

export interface KeySource {
  /** The argument of `Blackboard.getEntry`: a key, a path, or text with substitutions. */
  readonly key: string;
  /** The entry may be unset. */
  readonly isOptional?: boolean;
  /** The original of text with substitutions, for a port that parses it as a script or a message instead. */
  readonly literal?: TextSource;
}

/** A port's value after a top-level reference has been resolved. */
export type PortSource = KeySource | TextSource;

/** The key that receives an output value, or the part of that value at `path`. */
export interface OutputTarget {
  readonly key: string;
  readonly path: readonly string[];
}

/** The load-time interface between a node type and one element of that type. */
export interface PortContext {
  /** The node's ID, for diagnostics. */
  readonly id: string;
  readonly childCount: number;
  /** The file's `BTCPP_format`; undefined for a fragment without a root element. */
  readonly format: 3 | 4 | undefined;
  /** The named constants that scripts may use. */
  readonly constants: ReadonlyMap<string, unknown>;
  /** Returns the value of `port`, or undefined if the port is omitted. */
  getValue(port: string): PortValue | undefined;
  /** Returns the value of `port` in the syntax of an XML attribute. */
  getText(port: string): string | undefined;
  /**
   * Resolves the reference `{name}` in the value of `port`. Returns undefined if it refers to an omitted optional port
   * of a derived node.
   *
   * @param acceptsEmptyText whether blank text is a value; otherwise it counts as omitted
   */
  resolveReference(name: string, port: string, acceptsEmptyText: boolean): PortSource | undefined;
  getOutputTargets(port: string): readonly OutputTarget[];
  recordRead(key: string): void;
  recordWrite(key: string): void;
  recordParameter(parameter: TreeParameter): void;
  /** Reports an error at `port`, or at the element. Loading continues, so that all errors are reported together. */
  reportError(message: string, port?: string): void;
  /** Reports a warning, which `_allow="name"` suppresses. */
  reportWarning(name: string, message: string, port?: string): void;
  /** Whether the node's `_allow` attribute has `name`. */
  isWarningAllowed(name: string): boolean;
}

/** Returns the name in `{name}`. Braces that contain a colon, comma, brace or quote are a YAML map, not a reference. */
export function parseReference(text: string): string | undefined {
  return /^\s*\{([^:,{}'"]+)\}\s*$/.exec(text)?.[1]?.trim() || undefined;
}

/** @param ownerName the name of the port or field that has the value, which `{=}` abbreviates */
export function parsePortValue(text: string, ownerName: string): PortValue {
  const name = parseReference(text);
  return name === undefined ? { kind: 'literal', text } : { kind: 'reference', name: name === '=' ? ownerName : name };
}

/** Formats `value` in the syntax of an XML attribute, and a template as JSON. */
export function formatPortValue(value: PortValue): string {
  if (value.kind === 'reference') return `{${value.name}}`;
  return value.kind === 'template' ? JSON.stringify(toPlainData(value)) : value.text;
}

function toPlainData(value: PortValue | null): unknown {
  if (value?.kind !== 'template') return value && formatPortValue(value);
  const { structure } = value;
  if (Array.isArray(structure)) return structure.map(toPlainData);
  return Object.fromEntries(Object.entries(structure).map(([name, item]) => [name, toPlainData(item)]));
}

/** Resolves the key of each `$(var key)` in `text`, and inserts the values that are known at load time. */
function resolveSubstitutions(context: PortContext, port: string, text: string): PortSource {
  const parts = splitSubstitutions(text).map((part) => {
    if (typeof part === 'string') return part;
    const source = context.resolveReference(part.key, port, true) ?? { text: '' };
    return 'text' in source ? source.text : source.literal ? source.key : formatSubstitution(source.key);
  });
  const key = parts.join('');
  return hasSubstitution(key) ? { key, literal: { text, scope: { context, port } } } : { text: key };
}

/** Resolves `value` as the value of `port`. Returns undefined for blank text, unless `acceptsEmptyText` is true. */
export function resolvePortValue(
  context: PortContext,
  port: string,
  acceptsEmptyText: boolean,
  value: PortValue | undefined,
): PortSource | undefined {
  if (!value) return undefined;
  if (value.kind === 'reference') return context.resolveReference(value.name, port, acceptsEmptyText);
  if (value.kind === 'template') return { text: formatPortValue(value), template: value };
  if (value.kind === 'literal' && hasSubstitution(value.text)) return resolveSubstitutions(context, port, value.text);
  return acceptsEmptyText || value.text.trim() !== '' ? { text: value.text } : undefined;
}

/** Resolves the value of `port`, or `text` in its place if that is given. */
export function resolvePortSource(
  context: PortContext,
  port: string,
  acceptsEmptyText = false,
  text?: string,
): PortSource | undefined {
  const value = text === undefined ? context.getValue(port) : parsePortValue(text, port);
  return resolvePortValue(context, port, acceptsEmptyText, value);
}

/** Returns the text of `port` if its value is known at load time. */
export function getLiteralText(context: PortContext, port: string): string | undefined {
  const source = resolvePortSource(context, port);
  return source && 'text' in source ? source.text : undefined;
}
