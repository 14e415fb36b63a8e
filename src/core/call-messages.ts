/** The messages of an action leaf's latest call. They are reported as `write` events, but are not blackboard entries. */
export const CALL_MESSAGE_KINDS = ['goal', 'feedback', 'result'] as const;

export type CallMessageKind = (typeof CALL_MESSAGE_KINDS)[number];

const KEY_PATTERN = new RegExp(`^#(\\d+):(${CALL_MESSAGE_KINDS.join('|')})$`);

/** Returns the `key` of the message's `write` events, such as `#12:goal`. */
export function formatCallMessageKey(nodeIndex: number, kind: CallMessageKind): string {
  return `#${nodeIndex}:${kind}`;
}

/** Returns undefined if `key` is that of a blackboard entry. */
export function parseCallMessageKey(key: string): { nodeIndex: number; kind: CallMessageKind } | undefined {
  const match = KEY_PATTERN.exec(key);
  return match ? { nodeIndex: Number(match[1]), kind: match[2] as CallMessageKind } : undefined;
}
