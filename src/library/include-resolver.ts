import { dirname, resolve } from 'node:path';
import type { DiagnosticCollector } from '../loader/diagnostics.ts';
import type { TreeDocument } from '../loader/document.ts';
import { MAX_DEPTH } from '../loader/limits.ts';
import type { SourceLocation } from '../loader/source-file.ts';
import { getAttributeLocation, type XmlElement } from '../loader/xml/parser.ts';
import { getOrComputeInSteps, type Steps } from '../util/steps.ts';
import type { FileReader } from './file-reader.ts';
import { getDisplayPath } from './files.ts';
import type { ParsedFile } from './parsers.ts';

interface Include {
  readonly location: SourceLocation;
  readonly document: TreeDocument;
}

/** Follows `<include>` elements, and reports their errors and those of the included files. */
export class IncludeResolver {
  private readonly closures = new Map<TreeDocument, readonly TreeDocument[]>();
  private readonly includesByDocument = new Map<TreeDocument, readonly Include[]>();
  private readonly reader: FileReader;
  private readonly diagnostics: DiagnosticCollector;
  private readonly allowsMissingFiles: boolean;

  constructor(reader: FileReader, diagnostics: DiagnosticCollector, allowsMissingFiles: boolean) {
    this.reader = reader;
    this.diagnostics = diagnostics;
    this.allowsMissingFiles = allowsMissingFiles;
  }

  /** Returns `document` and all documents that it includes transitively. */
  getIncludeClosure(document: TreeDocument): Steps<readonly TreeDocument[]> {
    return getOrComputeInSteps(this.closures, document, () => this.computeClosure(document));
  }

  /** Returns the `<include>` elements of `document` whose files are well-formed. */
  readIncludes(document: TreeDocument): Steps<readonly Include[]> {
    return getOrComputeInSteps(this.includesByDocument, document, () => this.resolveIncludes(document));
  }

  private *resolveIncludes(document: TreeDocument): Steps<readonly Include[]> {
    const includes: Include[] = [];
    for (const element of document.includes) {
      yield;
      const file = yield* this.readIncludedFile(element, document);
      this.diagnostics.addAll(file?.diagnostics ?? []);
      if (file?.document) includes.push({ location: element.location, document: file.document });
    }
    return includes;
  }

  private *computeClosure(document: TreeDocument): Steps<readonly TreeDocument[]> {
    const closure = new Set<TreeDocument>();
    yield* this.collectIncludes(document, [], closure);
    return [...closure];
  }

  private *collectIncludes(
    document: TreeDocument,
    ancestors: readonly TreeDocument[],
    closure: Set<TreeDocument>,
  ): Steps {
    closure.add(document);
    const stack = [...ancestors, document];
    for (const { location, document: included } of yield* this.readIncludes(document)) {
      if (stack.includes(included)) {
        const cycle = [...stack.slice(stack.indexOf(included)), included].map(({ source }) => source.name);
        this.diagnostics.reportError(location, `Files include each other in a cycle: ${cycle.join(' -> ')}.`);
      } else if (stack.length > MAX_DEPTH) {
        this.diagnostics.reportError(location, `Includes are nested deeper than the limit of ${MAX_DEPTH}.`);
      } else if (!closure.has(included)) {
        yield* this.collectIncludes(included, stack, closure);
      }
    }
  }

  private *readIncludedFile(include: XmlElement, document: TreeDocument): Steps<ParsedFile | undefined> {
    const documentPath = this.reader.getDocumentFile(document)?.path;
    const [path, packageName] = ['path', 'ros_pkg'].map((name) =>
      include.attributes.get(name)?.trim().replaceAll('\\', '/'),
    );
    const reportError = (message: string, attribute?: string): undefined =>
      void this.diagnostics.reportError(getAttributeLocation(include, attribute), message);
    if (!documentPath)
      return reportError(
        'A tree that is given as text cannot include files. Call a tree of the library with <SubTree>.',
      );
    if (!path) return reportError('<include> needs a path, such as <include path="docking.xml"/>.');
    const directory = packageName ? this.reader.findPackageShare(packageName) : dirname(documentPath);
    const includedPath = directory && resolve(directory, path);
    if (includedPath && this.reader.getPathKind(includedPath) === 'file')
      return yield* this.reader.readTreeFile(includedPath);
    if (this.allowsMissingFiles) return undefined;
    return includedPath
      ? reportError(`The included file ${getDisplayPath(includedPath)} does not exist.`, 'path')
      : reportError(
          `The ROS package "${packageName}" was not found. Source the workspace that contains it.`,
          'ros_pkg',
        );
  }
}
