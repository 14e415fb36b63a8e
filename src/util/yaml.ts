import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { getErrorMessage } from './errors.ts';
import { DEPTH_ERROR_MESSAGE, MAX_DOCUMENT_DEPTH, readJson, type DocumentError } from './json.ts';
import { YamlNormalizer } from './yaml-normalizer.ts';

const require = createRequire(import.meta.url);

/** Loads the `yaml` package on first use, because loading it takes longer than checking a small tree. */
export function loadYamlLibrary(): typeof Yaml {
  return require('yaml') as typeof Yaml;
}

const MAX_ALIAS_COUNT = 1000;
/** Besides the open collections, the parser's stack holds the document and a scalar. */
const NON_COLLECTION_TOKEN_COUNT = 2;

export interface YamlOptions {
  /** Parses every scalar as a string, for a caller that has a schema. If false, every key must have a value. */
  readonly isUntyped?: boolean;
}

interface YamlResult {
  /** If there are any errors, the parsed content is not valid. */
  readonly errors: DocumentError[];
}

/**
 * Yields the tokens of `text`. If the depth or the alias count exceeds its limit, the last token is an error. The
 * library is recursive, and V8 can abort the process on a stack overflow inside a regular expression.
 */
function* readTokens(text: string): Generator<Yaml.CST.Token> {
  const { Lexer, Parser } = loadYamlLibrary();
  const parser = new Parser();
  let aliasCount = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme.startsWith('*')) aliasCount++;
    if (parser.stack.length > MAX_DOCUMENT_DEPTH + NON_COLLECTION_TOKEN_COUNT || aliasCount > MAX_ALIAS_COUNT) {
      const message =
        aliasCount > MAX_ALIAS_COUNT
          ? `The document exceeds the limit of ${MAX_ALIAS_COUNT} aliases`
          : DEPTH_ERROR_MESSAGE;
      return yield { type: 'error', offset: parser.offset, source: '', message };
    }
    yield* parser.next(lexeme);
  }
  yield* parser.end();
}

/** YAML defines a lone CR as a line break, which the library does not implement. Offsets are unchanged. */
function replaceCarriageReturns(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n');
}

/** Returns a suffix for a syntax error if `text` has white space that YAML does not accept, and otherwise ''. */
function getWhitespaceHint(text: string): string {
  if (/(^ *|:)\u00a0|\u00a0:/m.test(text)) return '. The text contains a no-break space (U+00A0); use an ASCII space';
  return /^ *\t/m.test(text) ? '. Indent with spaces, not tabs' : '';
}

/** Parses untrusted YAML into one or more documents. */
export function readYaml(text: string, options: YamlOptions = {}): YamlResult & { documents: Yaml.Document.Parsed[] } {
  const composer = new (loadYamlLibrary().Composer)({
    ...(options.isUntyped && { schema: 'failsafe' }),
    intAsBigInt: true,
    merge: true,
    logLevel: 'error',
    uniqueKeys: false,
  });
  const documents = [...composer.compose(readTokens(replaceCarriageReturns(text)), true, text.length)];
  const syntaxErrors = documents
    .flatMap((document) => document.errors)
    .map((error, index) => ({
      offset: error.pos[0],
      message: index === 0 ? error.message + getWhitespaceHint(text) : error.message,
    }));
  if (syntaxErrors.length > 0) return { documents, errors: syntaxErrors };
  const errors = documents.flatMap((document) => {
    const normalizer = new YamlNormalizer(loadYamlLibrary(), !options.isUntyped);
    normalizer.normalizeNode(document.contents);
    return normalizer.errors;
  });
  return { documents, errors };
}

/** Like `readYaml`, but a second document is an error. */
export function readYamlDocument(text: string, options: YamlOptions): YamlResult & { document: Yaml.Document.Parsed } {
  const result = readYaml(text, options);
  const [document, secondDocument] = result.documents as [Yaml.Document.Parsed, Yaml.Document.Parsed?];
  if (secondDocument)
    result.errors.push({ offset: secondDocument.range[0], message: 'Expected one document, found a second' });
  return { document, errors: result.errors };
}

export class YamlSyntaxError extends Error {
  readonly documentError: DocumentError;

  constructor(text: string, documentError: DocumentError) {
    const { offset, message } = documentError;
    const lines = replaceCarriageReturns(text).slice(0, offset).split('\n');
    super(`not valid YAML at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${message}`);
    this.documentError = documentError;
  }
}

function parseYaml(text: string, options: YamlOptions): unknown {
  const { document, errors } = readYamlDocument(text, options);
  if (errors[0]) throw new YamlSyntaxError(text, errors[0]);
  try {
    return document.toJS();
  } catch (error) {
    throw new Error(`not valid YAML: ${getErrorMessage(error)}`, { cause: error });
  }
}

/** Parses YAML with every scalar as a string, for a caller that has a schema. */
export function parseUntypedYaml(text: string): unknown {
  return parseYaml(text, { isUntyped: true });
}

/** Parses YAML or JSON. An integer is a bigint only if it is outside the safe range of a double. */
export function parseTypedYaml(text: string): unknown {
  // The `yaml` package returns the same value for JSON, but takes about one second per megabyte.
  const json = readJson(text);
  if (!json) return parseYaml(text, {});
  if ('error' in json) throw new YamlSyntaxError(text, json.error);
  return json.value;
}
