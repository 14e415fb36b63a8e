export interface Token {
  readonly kind: 'number' | 'string' | 'name' | 'reference' | 'symbol' | 'end';
  readonly text: string;
  readonly offset: number;
}

export class ScriptSyntaxError extends Error {
  constructor(message: string, offset: number) {
    super(`${message} at character ${offset + 1}`);
  }
}

const NAME_CHARACTER = String.raw`[\p{L}\p{M}\p{N}_]`;
const TOKEN_KINDS = ['number', 'string', 'name', 'reference', 'symbol'] as const;
/** One capture group for each of TOKEN_KINDS. A number may be followed by `..`, but not by a letter or a single dot. */
const TOKEN_GROUPS = [
  String.raw`((?:0[xX][\da-fA-F]+|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?!${NAME_CHARACTER}|\.(?!\.)))`,
  `('[^']*'|"[^"]*")`,
  String.raw`([@\p{L}_]${NAME_CHARACTER}*)`,
  String.raw`(\{(?!\s*\})[^:,{}'"]+\})`,
  String.raw`([-+*/%:=!<>]=|&&|\|\||\.\.|[-+*/%=!<>&|^~?:;,.(){}[\]])`,
];
/** `lastIndex` is set before every use. */
const TOKEN_PATTERN = new RegExp(String.raw`\s*(?:${TOKEN_GROUPS.join('|')}|$)`, 'uy');

function describeInvalidToken(remainingText: string): string {
  if (/^['"]/.test(remainingText)) return 'a string has no closing quote';
  if (/^[“‘„]/.test(remainingText)) return 'strings require ASCII quotes';
  if (/^\d/.test(remainingText)) return `"${/^[\w.]{1,20}/.exec(remainingText)?.[0]}" is not a number`;
  return `unexpected "${String.fromCodePoint(remainingText.codePointAt(0) ?? 0)}"`;
}

/** Reads the first token of `source` at or after `offset`. */
export function readToken(source: string, offset: number): Token {
  TOKEN_PATTERN.lastIndex = offset;
  const match = TOKEN_PATTERN.exec(source);
  if (!match) {
    const remainingText = source.slice(offset).trimStart();
    throw new ScriptSyntaxError(describeInvalidToken(remainingText), source.length - remainingText.length);
  }
  let groupIndex = 0;
  while (groupIndex < TOKEN_KINDS.length && match[groupIndex + 1] === undefined) groupIndex++;
  const text = match[groupIndex + 1] ?? '';
  return { kind: TOKEN_KINDS[groupIndex] ?? 'end', text, offset: TOKEN_PATTERN.lastIndex - text.length };
}
