import type { Document, Node } from 'yaml';
import type { z } from 'zod';
import { LoadError, type DiagnosticCollector } from '../loader/diagnostics.ts';
import type { SourceFile, SourceLocation } from '../loader/source-file.ts';
import { getErrorMessage } from '../util/errors.ts';
import { loadYamlLibrary, type readYaml } from '../util/yaml.ts';

export type KeyPath = readonly PropertyKey[];

/** A value in a file, before validation. */
export interface LocatedData {
  /** Throws if the text is malformed. */
  readValue(): unknown;
  /** Like `readValue`, but numbers and booleans are their source text, for a caller that has a message type. */
  readUntypedValue(): unknown;
  /** Returns the location of the value at the longest prefix of `keyPath` that exists. */
  getLocation(keyPath?: KeyPath): SourceLocation;
}

/** Throws a LoadError for the first of `errors`, if there is one. */
export function assertValidYaml(source: SourceFile, [error]: ReturnType<typeof readYaml>['errors']): void {
  if (!error) return;
  const { file, line, column } = source.getLocation(error.offset);
  throw new LoadError([{ file, line, column, message: `Not valid YAML: ${error.message}.` }]);
}

export function locateYamlNode(node: Node, document: Document, source: SourceFile): LocatedData {
  const { isCollection, isNode, visit } = loadYamlLibrary();
  return {
    readValue: (): unknown => node.toJS(document),
    readUntypedValue(): unknown {
      const copy = node.clone() as Node;
      visit(copy, {
        Scalar(_, scalar) {
          if (['number', 'bigint', 'boolean'].includes(typeof scalar.value)) scalar.value = scalar.source;
        },
      });
      return copy.toJS(document);
    },
    getLocation(keyPath = []) {
      let target = node;
      for (const key of keyPath) {
        const child = isCollection(target) ? target.get(key, true) : undefined;
        // A list of one item may omit its brackets, so an index can have no node.
        if (isNode(child)) target = child;
        else if (key !== 0) break;
      }
      return source.getLocation(target.range?.[0] ?? 0);
    },
  };
}

/** Formats `['steps', 0, 'status']` as `step 1, status: `. Steps are numbered from 1, as in test results. */
function formatKeyPath(keyPath: KeyPath): string {
  const labels = keyPath.flatMap((key, index) => {
    const nextKey = keyPath[index + 1];
    if (key === 'steps' && typeof nextKey === 'number') return `step ${nextKey + 1}`;
    return typeof key === 'string' ? key : [];
  });
  return labels.length > 0 ? `${labels.join(', ')}: ` : '';
}

/** Reports errors at the values inside one value of a file. */
export class DataReporter {
  private readonly data: LocatedData;
  private readonly label: string;
  private readonly diagnostics: DiagnosticCollector;
  private readonly keyPath: KeyPath;

  /** @param label what `data` is, such as `scenario` */
  constructor(data: LocatedData, label: string, diagnostics: DiagnosticCollector, keyPath: KeyPath = []) {
    this.data = data;
    this.label = label;
    this.diagnostics = diagnostics;
    this.keyPath = keyPath;
  }

  /** Returns the reporter of the value at `keys`. */
  select(...keys: KeyPath): DataReporter {
    return new DataReporter(this.data, this.label, this.diagnostics, [...this.keyPath, ...keys]);
  }

  /** @param locationKeys refine the error's location, but are not added to its message */
  reportError(message: string, locationKeys: KeyPath = []): undefined {
    if (this.diagnostics.isLimitReached) return;
    const location = this.data.getLocation([...this.keyPath, ...locationKeys]);
    this.diagnostics.reportError(location, `Invalid ${this.label}: ${formatKeyPath(this.keyPath)}${message}`);
  }

  /** Returns the result of `compute`. If it throws, reports the error and returns undefined. */
  catchError<Result>(compute: () => Result): Result | undefined {
    try {
      return compute();
    } catch (error) {
      if (error instanceof LoadError) return void this.diagnostics.addAll(error.problems);
      return this.reportError(getErrorMessage(error));
    }
  }

  /** Reports every violation of `schema`, and returns undefined if there is one. */
  validate<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> | undefined {
    const { data, error } = schema.safeParse(value);
    for (const { message, path } of error?.issues ?? []) this.select(...path).reportError(message);
    return data;
  }
}
