import { resolve } from 'node:path';
import { DiagnosticCollector, LoadError, type Diagnostic } from '../loader/diagnostics.ts';
import type { Registry } from '../loader/registry.ts';
import type { SourceFile } from '../loader/source-file.ts';
import { getOrComputeInSteps, type Steps } from '../util/steps.ts';
import { getFileFingerprint, readSource } from './files.ts';
import { loadLeavesFile } from './leaves-file.ts';
import { parseTreeInSteps, type ParsedFile } from './parsers.ts';

export interface ParsedLeavesFile {
  /** The base registry, extended with the file's entries. */
  readonly registry: Registry;
  /** The errors that invalidate the whole file. */
  readonly diagnostics: readonly Diagnostic[];
  /** The errors that invalidate a single entry. */
  readonly entryDiagnostics: readonly Diagnostic[];
}

function parseLeavesSource(source: SourceFile, baseRegistry: Registry): ParsedLeavesFile {
  const [diagnostics, entryDiagnostics] = [new DiagnosticCollector(), new DiagnosticCollector()];
  const registry = loadLeavesFile(baseRegistry, source, diagnostics, entryDiagnostics);
  return { registry, diagnostics: diagnostics.getAll(), entryDiagnostics: entryDiagnostics.getAll() };
}

/** Returns the current content of files. While a file's text is unchanged, it returns the same object. */
export class ParsedFileCache {
  private readonly sources = new Map<string, { source: SourceFile; fingerprint: string | undefined }>();
  private readonly treeFiles = new WeakMap<SourceFile, ParsedFile>();
  private readonly leavesFiles = new WeakMap<SourceFile, WeakMap<Registry, ParsedLeavesFile>>();

  *getTreeFile(path: string): Steps<ParsedFile> {
    const absolutePath = resolve(path);
    const source = this.getSource(absolutePath);
    if (source instanceof LoadError)
      return { path: absolutePath, source: undefined, document: undefined, diagnostics: source.problems };
    return yield* getOrComputeInSteps(this.treeFiles, source, () =>
      parseTreeInSteps(source.text, source.name, absolutePath),
    );
  }

  getLeavesFile(path: string, baseRegistry: Registry): ParsedLeavesFile {
    const source = this.getSource(resolve(path));
    if (source instanceof LoadError)
      return { registry: baseRegistry, diagnostics: source.problems, entryDiagnostics: [] };
    return this.leavesFiles
      .getOrInsertComputed(source, () => new WeakMap())
      .getOrInsertComputed(baseRegistry, () => parseLeavesSource(source, baseRegistry));
  }

  private getSource(path: string): SourceFile | LoadError {
    const cachedFile = this.sources.get(path);
    const fingerprint = getFileFingerprint(path);
    if (fingerprint && cachedFile?.fingerprint === fingerprint) return cachedFile.source;
    try {
      const currentSource = readSource(path);
      const source = cachedFile?.source.text === currentSource.text ? cachedFile.source : currentSource;
      this.sources.set(path, { source, fingerprint });
      return source;
    } catch (error) {
      if (!(error instanceof LoadError)) throw error;
      this.sources.delete(path);
      return error;
    }
  }
}
