import { pathToFileURL } from 'node:url';
import { DiagnosticCollector, type Diagnostic } from '../loader/diagnostics.ts';
import { parseDocument, type TreeDocument } from '../loader/document.ts';
import { MAX_FILE_BYTES, MAX_PAYLOAD_BYTES } from '../loader/limits.ts';
import { SourceFile, SourceLocation } from '../loader/source-file.ts';
import { decodeChunks, type CloneContext } from '../util/chunked-clone.ts';
import { getEntryPointFile } from '../util/package-paths.ts';
import type { Steps } from '../util/steps.ts';
import { parsePayload, type Payload } from './payload.ts';

export interface ParsedFile {
  /** Undefined for a tree that was passed as text. */
  readonly path: string | undefined;
  /** Undefined if the file cannot be read. */
  readonly source: SourceFile | undefined;
  /** Undefined if the file cannot be read or is not well-formed XML. */
  readonly document: TreeDocument | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

export interface ParsedPayload {
  readonly payload: Payload;
  /** The number of top-level keys. */
  readonly keyCount: number;
}

export type ParseRequest =
  | { readonly kind: 'tree'; readonly text: string; readonly name: string; readonly path: string | undefined }
  | { readonly kind: 'payload'; readonly text: string };

/** Text up to these lengths is parsed in a few milliseconds, so it is never sent to a worker thread. */
const MAX_INLINE_LENGTHS = { tree: 8192, payload: 2048 };
/** Longer text is refused without being parsed. */
const SIZE_LIMITS = { tree: MAX_FILE_BYTES, payload: MAX_PAYLOAD_BYTES };
const WORKER_URL = pathToFileURL(getEntryPointFile('library/parser-worker'));

/** Returns the context in which the result of `request` is sent from the worker thread. */
export function getCloneContext({ text }: ParseRequest): CloneContext {
  return { classes: [SourceFile, SourceLocation], sharedText: text };
}

/** Parses on the calling thread. */
export function runParser(request: ParseRequest): ParsedFile | ParsedPayload {
  if (request.kind === 'payload') {
    const payload = parsePayload(request.text);
    return { payload, keyCount: Object.keys(payload).length };
  }
  const source = new SourceFile(request.name, request.text);
  const diagnostics = new DiagnosticCollector();
  return {
    path: request.path,
    source,
    document: parseDocument(source, diagnostics),
    diagnostics: diagnostics.getAll(),
  };
}

function* parseInSteps(request: ParseRequest): Steps<unknown> {
  const { length } = request.text;
  const isLarge = length > MAX_INLINE_LENGTHS[request.kind] && length <= SIZE_LIMITS[request.kind];
  const bytes = yield isLarge ? { workerUrl: WORKER_URL, input: request } : undefined;
  return bytes ? yield* decodeChunks(bytes, getCloneContext(request)) : runParser(request);
}

/** @param name the file name to use in diagnostics */
export function parseTreeInSteps(text: string, name: string, path?: string): Steps<ParsedFile> {
  return parseInSteps({ kind: 'tree', text, name, path }) as Steps<ParsedFile>;
}

export function parsePayloadInSteps(text: string): Steps<ParsedPayload> {
  return parseInSteps({ kind: 'payload', text }) as Steps<ParsedPayload>;
}
