import {
  parsePortValue,
  type OutputTarget,
  type PortContext,
  type PortSource,
  type PortValue,
} from '../core/port-context.ts';
import type { TreeParameter } from '../core/tree-parameters.ts';
import { appendItem, NO_ITEMS } from '../util/lists.ts';
import { isWarningAllowed, type DiagnosticCollector } from './diagnostics.ts';
import { getAttributeLocation, type XmlElement } from './xml/parser.ts';

/** The port context of an XML element. It records the blackboard keys that the node reads and writes. */
export class XmlPortContext implements PortContext {
  readKeys: readonly string[] = NO_ITEMS;
  writtenKeys: readonly string[] = NO_ITEMS;
  parameters: readonly TreeParameter[] = NO_ITEMS;
  readonly id: string;
  readonly element: XmlElement;
  readonly attributes: ReadonlyMap<string, string>;
  readonly format: 3 | 4 | undefined;
  readonly constants: ReadonlyMap<string, unknown>;
  private readonly diagnostics: DiagnosticCollector;

  constructor(
    id: string,
    element: XmlElement,
    attributes: ReadonlyMap<string, string>,
    format: 3 | 4 | undefined,
    constants: ReadonlyMap<string, unknown>,
    diagnostics: DiagnosticCollector,
  ) {
    this.id = id;
    this.element = element;
    this.attributes = attributes;
    this.format = format;
    this.constants = constants;
    this.diagnostics = diagnostics;
  }

  get childCount(): number {
    return this.element.children.length;
  }

  getValue(port: string): PortValue | undefined {
    const text = this.getText(port);
    return text === undefined ? undefined : parsePortValue(text, port);
  }

  getText(port: string): string | undefined {
    const text = this.attributes.get(port);
    return text === '=' ? '{=}' : text;
  }

  resolveReference(name: string): PortSource {
    return { key: name };
  }

  getOutputTargets(port: string): OutputTarget[] {
    const value = this.getValue(port);
    // The braces around an output's key are optional.
    const key = value?.kind === 'reference' ? value.name : this.getText(port)?.trim();
    return key ? [{ key: key === '=' ? port : key, path: [] }] : [];
  }

  recordRead(key: string): void {
    this.readKeys = appendItem(this.readKeys, key);
  }

  recordWrite(key: string): void {
    this.writtenKeys = appendItem(this.writtenKeys, key);
  }

  recordParameter(parameter: TreeParameter): void {
    this.parameters = appendItem(this.parameters, parameter);
  }

  reportError(message: string, port?: string): void {
    this.diagnostics.reportError(getAttributeLocation(this.element, port), message);
  }

  isWarningAllowed(name: string): boolean {
    return isWarningAllowed(this.attributes, name);
  }

  reportWarning(name: string, message: string, port?: string): void {
    if (!this.isWarningAllowed(name))
      this.diagnostics.reportWarning(getAttributeLocation(this.element, port), name, message);
  }
}
