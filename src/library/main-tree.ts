import type { DiagnosticCollector } from '../loader/diagnostics.ts';
import { getCalledTreeIds, type TreeDocument, type TreeSource } from '../loader/document.ts';
import { getAttributeLocation } from '../loader/xml/parser.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { truncateText } from '../util/text.ts';

const MAX_NAME_LIST_LENGTH = 500;

export function formatNameList(names: readonly string[]): string {
  return truncateText(names.join(', '), MAX_NAME_LIST_LENGTH) || 'none';
}

/**
 * Returns the tree `requestedId`, or else the one in `main_tree_to_execute`, or else the only tree of `document` that
 * no other tree calls. If there is none, reports an error and returns undefined.
 */
export function findMainTree(
  document: TreeDocument,
  includeClosure: readonly TreeDocument[],
  requestedId: string | undefined,
  diagnostics: DiagnosticCollector,
): TreeSource | undefined {
  const location = getAttributeLocation(document.root, requestedId === undefined ? 'main_tree_to_execute' : undefined);
  const reportError = (message: string): undefined => void diagnostics.reportError(location, message);
  // A file with no tree of its own, such as a Groot2 project, consists of the files that it includes.
  const documents = document.trees.size > 0 ? [document] : includeClosure;
  const ownTrees = documents.flatMap(({ trees }) => [...trees.values()]);
  const treeIds = ownTrees.map(({ id }) => id);
  const mainId = requestedId ?? document.mainTreeId;
  if (mainId !== undefined) {
    const [tree] = includeClosure.flatMap(({ trees }) => trees.get(mainId) ?? []);
    if (tree) return tree;
    const hint = formatSuggestion(mainId, treeIds) || ` The file has: ${formatNameList(treeIds)}.`;
    return reportError(`There is no tree "${mainId}" here.${hint}`);
  }
  if (treeIds.length === 0) return reportError('The file has no <BehaviorTree> to run.');
  if (treeIds.length === 1) return ownTrees[0];
  const calledIds = new Set(documents.flatMap((source) => [...getCalledTreeIds(source)]));
  const topLevelIds = treeIds.filter((id) => !calledIds.has(id));
  if (topLevelIds.length === 1) return ownTrees.find(({ id }) => id === topLevelIds[0]);
  return reportError(
    `The file has several trees and no main tree: ${formatNameList(topLevelIds.length > 0 ? topLevelIds : treeIds)}. ` +
      'Select one by its ID (--tree), or set main_tree_to_execute.',
  );
}
