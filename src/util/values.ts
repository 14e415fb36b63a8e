import { truncateText } from './text.ts';

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !isList(value);
}

/** Formats `value` on one line of at most `maxLength` characters. It stops traversing `value` at that length. */
export function formatValue(value: unknown, maxLength = 80): string {
  if (typeof value === 'number') return truncateText(`${value}`, maxLength);
  let text = '';
  const appendValue = (item: unknown): void => {
    if (typeof item === 'string') {
      text += JSON.stringify(item.slice(0, maxLength));
    } else if (isList(item)) {
      text += '[';
      for (let index = 0; index < item.length && text.length <= maxLength; index++) {
        if (index > 0) text += ', ';
        appendValue(item[index]);
      }
      text += ']';
    } else if (isMap(item)) {
      text += '{';
      for (const [index, key] of Object.keys(item).entries()) {
        if (text.length > maxLength) break;
        text += `${index > 0 ? ', ' : ''}${key}: `;
        appendValue(item[key]);
      }
      text += '}';
    } else {
      text += String(item ?? 'nothing');
    }
  };
  appendValue(value);
  return truncateText(text, maxLength);
}
