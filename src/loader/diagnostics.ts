import { formatCount, truncateText } from '../util/text.ts';
import type { SourceLocation } from './source-file.ts';

export interface Diagnostic {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
  /** The name of the warning, as used in `_allow`. Undefined for an error. */
  readonly warning?: string;
}

const MAX_MESSAGE_LENGTH = 2000;
/** The number of diagnostics that the message of a LoadError lists. */
const MAX_LISTED_COUNT = 200;

/** Returns one line: a line break in a name or a value is escaped. */
export function formatDiagnostic({ file, line, column, message, warning }: Diagnostic): string {
  const text = `${file}:${line}:${column} ${warning ? `warning: ${message} [${warning}]` : message}`;
  return text.replaceAll('\n', '\\n').replaceAll('\r', '\\r');
}

/** Whether the `_allow` attribute in `attributes` suppresses `warning`. */
export function isWarningAllowed(attributes: ReadonlyMap<string, string>, warning: string): boolean {
  return (
    attributes
      .get('_allow')
      ?.split(/[\s,;]+/)
      .includes(warning) ?? false
  );
}

function compareLocations(left: Diagnostic, right: Diagnostic): number {
  if (left.file !== right.file) return left.file < right.file ? -1 : 1;
  return left.line - right.line || left.column - right.column;
}

/** Collects errors and warnings, and discards duplicates. */
export class DiagnosticCollector {
  private readonly diagnosticsByText = new Map<string, Diagnostic>();

  reportError(location: SourceLocation, message: string): void {
    this.addDiagnostic(location, message);
  }

  reportWarning(location: SourceLocation, warning: string, message: string): void {
    this.addDiagnostic(location, message, warning);
  }

  addAll(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) this.diagnosticsByText.set(formatDiagnostic(diagnostic), diagnostic);
  }

  /** True once there are MAX_LISTED_COUNT diagnostics; callers then skip spelling suggestions. */
  get isLimitReached(): boolean {
    return this.diagnosticsByText.size >= MAX_LISTED_COUNT;
  }

  /** Returns the diagnostics sorted by file, line and column. */
  getAll(): Diagnostic[] {
    return [...this.diagnosticsByText.values()].sort(compareLocations);
  }

  getErrors(): Diagnostic[] {
    return this.getAll().filter(({ warning }) => !warning);
  }

  getWarnings(): Diagnostic[] {
    return this.getAll().filter(({ warning }) => warning);
  }

  throwIfErrors(): void {
    const errors = this.getErrors();
    if (errors.length > 0) throw new LoadError(errors);
  }

  private addDiagnostic({ file, line, column }: SourceLocation, message: string, warning?: string): void {
    this.addAll([
      { file, line, column, message: truncateText(message, MAX_MESSAGE_LENGTH), ...(warning && { warning }) },
    ]);
  }
}

/** Thrown if a tree cannot be loaded. `message` has one line for each error. */
export class LoadError extends Error {
  readonly problems: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const lines = diagnostics.slice(0, MAX_LISTED_COUNT).map(formatDiagnostic);
    const omittedCount = diagnostics.length - lines.length;
    if (omittedCount > 0) lines.push(`and ${formatCount(omittedCount, 'more error')}`);
    super(lines.join('\n'));
    this.problems = diagnostics;
  }
}
