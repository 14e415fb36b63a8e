/**
 * Calls `callee` from one of 16 call expressions, which `typeIndex` selects. V8 inlines a call whose targets all have
 * the same code, whereas one call for all node types is an indirect branch that costs more than a simple leaf's tick.
 */
export function callAtTypeSite<Result>(typeIndex: number, callee: () => Result): Result {
  const site = typeIndex & 15;
  if (site < 4) return site < 2 ? (site < 1 ? callee() : callee()) : site < 3 ? callee() : callee();
  if (site < 8) return site < 6 ? (site < 5 ? callee() : callee()) : site < 7 ? callee() : callee();
  if (site < 12) return site < 10 ? (site < 9 ? callee() : callee()) : site < 11 ? callee() : callee();
  return site < 14 ? (site < 13 ? callee() : callee()) : site < 15 ? callee() : callee();
}
