import type { TreeNode } from '../core/tree-node.ts';
import type { TreeDefinition } from '../loader/definition.ts';
import { exploreTree, type Findings } from './findings.ts';
import { UndecidedError } from './model.ts';
import type { SearchLimits } from './search.ts';
import { formatTrace, type Trace } from './trace.ts';
import { getDefinition } from './tree-queries.ts';

export interface Report {
  readonly lines: readonly string[];
  readonly isComplete: boolean;
  /** A shortest run in which the root fails. */
  readonly failureTrace: Trace | undefined;
}

const MAX_LISTED_FINDING_COUNT = 20;

function indentLine(line: string): string {
  return `  ${line}`;
}

function formatList(items: readonly string[]): string[] {
  const omittedCount = items.length - MAX_LISTED_FINDING_COUNT;
  const lines = [
    ...items.slice(0, MAX_LISTED_FINDING_COUNT),
    ...(omittedCount > 0 ? [`and ${omittedCount} more`] : []),
  ];
  return lines.map(indentLine);
}

function formatNodes(nodes: readonly TreeNode[]): string[] {
  return formatList(nodes.map((node) => `${getDefinition(node).location} ${node.path}`));
}

/** Returns the first of the nodes that the calls of a subtree create from each XML element. */
function selectFirstInstances(nodes: readonly TreeNode[]): TreeNode[] {
  return [...Map.groupBy(nodes, getDefinition).values()].flatMap((instances) => instances.slice(0, 1));
}

function formatFindings(findings: Findings): string[] {
  const { failureTrace, endlessTrace, undecidedCause } = findings;
  const formatSection = (title: string, lines: readonly string[], emptyText = 'none'): string[] =>
    lines.length > 0 ? [`${title}:`, ...lines] : [`${title}: ${undecidedCause ? 'undecided' : emptyText}`];
  const conflictLines = [...findings.conflicts].flatMap(([server, { nodes, trace }]) => [
    `${server}: ${nodes.map(({ path }) => path).join(' and ')}`,
    ...formatTrace(trace),
  ]);
  return [
    ...formatSection('The tree can fail', failureTrace ? formatTrace(failureTrace) : [], 'no'),
    ...formatSection('Fallbacks with no last resort', formatNodes(selectFirstInstances(findings.unhandledFallbacks))),
    ...formatSection('Errors that stop the run', formatList([...findings.errors.values()])),
    ...formatSection('Nodes that never run', formatNodes(findings.unreachableNodes)),
    ...formatSection('States from which it cannot end', endlessTrace ? formatTrace(endlessTrace) : []),
    ...formatSection('Concurrent goals on one server', conflictLines.map(indentLine)),
    findings.summary,
    ...(undecidedCause ? [`undecided: ${undecidedCause}.`] : []),
  ];
}

/** Describes how a tree can fail, throw, or never end. */
export function createReport(definition: TreeDefinition, limits: SearchLimits): Report {
  try {
    const findings = exploreTree(definition, limits);
    const { undecidedCause, failureTrace } = findings;
    return { lines: formatFindings(findings), isComplete: undecidedCause === undefined, failureTrace };
  } catch (error) {
    if (!(error instanceof UndecidedError)) throw error;
    return { lines: [`undecided: ${error.message}.`], isComplete: false, failureTrace: undefined };
  }
}
