function toUnicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Escapes control characters and bidirectional overrides, which a terminal would interpret, except `\n` and `\t`. */
export function escapeControlCharacters(text: string): string {
  // The test is several times faster than a `replace` that has no match.
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, toUnicodeEscape);
}

/** Does not split a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

export function escapeXml(text: string): string {
  // XML cannot represent U+FFFE, U+FFFF or a lone surrogate, even as a character reference.
  return escapeControlCharacters(text)
    .replace(/[\ufffe\uffff\p{Cs}]/gu, toUnicodeEscape)
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}
