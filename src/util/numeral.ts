import { parseExactNumber } from './literals.ts';

/**
 * An untyped literal such as `5`, `007` or `1.10`, which can denote a number or a string. An operator that accepts both
 * types selects one by its other operand. A Numeral is never stored on a blackboard.
 */
export class Numeral {
  readonly text: string;
  readonly number: number | bigint;
  /** The representation that loses nothing: `number` if it is formatted as `text`, and otherwise `text`. */
  readonly value: number | bigint | string;

  constructor(text: string, number: number | bigint) {
    this.text = text;
    this.number = number;
    this.value = String(number) === text ? number : text;
  }
}

/** Parses a decimal numeral. Returns undefined for any other text, including `+1`, `0x1` and ` 1`. */
export function parseNumeral(text: string): Numeral | undefined {
  const number = /^\+|[x\s]/i.test(text) ? undefined : parseExactNumber(text);
  return number === undefined ? undefined : new Numeral(text, number);
}
