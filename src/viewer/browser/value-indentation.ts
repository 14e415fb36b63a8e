/** A string, which can be truncated; a list of numbers or an empty container; a bracket; or a separator. */
const TOKEN_PATTERN = /"(?:[^"\\]|\\.)*"?|\[[^[\]{}"]*\]|\{\}|[[\]{}]|, /g;

/** Puts each field and each nested element of a recorded value's `text` on its own line. */
export function indentValue(text: string): string {
  let depth = 0;
  const createLineBreak = (): string => `\n${'  '.repeat(Math.max(0, depth))}`;
  return text.replace(TOKEN_PATTERN, (token) => {
    if (token === ', ') return `,${createLineBreak()}`;
    if (token.length > 1 || token === '"') return token;
    const isOpening = token === '[' || token === '{';
    depth += isOpening ? 1 : -1;
    return isOpening ? token + createLineBreak() : createLineBreak() + token;
  });
}
