import { createNodeFinder } from '../analysis/node-address.ts';
import type { Outline } from '../core/outline.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { SymbolTable } from '../script/compiled-expression.ts';
import { hasAssignment } from '../script/data-flow.ts';
import { Script } from '../script/script.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { STATUS_BITS, type TreeModel } from './model.ts';
import { getStoredEntries, isUnknown } from './unknown-values.ts';

/** The variable that holds the result of each call of `succeeded`, `failed` or `running`. */
const SUBJECT_NAME = '_node_results';
/** The first two alternatives skip string literals. */
const NODE_CALL_PATTERN = /'[^']*'|"[^"]*"|\b(succeeded|failed|running)\s*\(\s*(?:'([^']*)'|"([^"]*)")\s*\)/g;
const UNQUOTED_CALL_PATTERN = /\b(succeeded|failed|running)\s*\(/;
const MAX_LISTED_NODE_COUNT = 3;

export interface BoundAssertion {
  readonly nodes: readonly TreeNode[];
  /** Evaluates the assertion after a tick. Returns undefined while a key that it reads is unset. */
  evaluate(): boolean | undefined;
}

function findSingleNode({ tree }: TreeModel, outline: Outline, address: string): TreeNode {
  const nodes = createNodeFinder(outline)(address).map((index) => tree.nodes[index] as TreeNode);
  if (nodes.length === 1) return nodes[0] as TreeNode;
  const labels = nodes.slice(0, MAX_LISTED_NODE_COUNT).map(({ path, info }) => `${path} (line ${info.location.line})`);
  throw new Error(
    `"${address}" matches ${nodes.length} nodes, such as ${labels.join(', ')}. Use a unique name or path.`,
  );
}

function compileAssertion(
  source: string,
  model: TreeModel,
  outline: Outline,
  constants: SymbolTable['constants'],
): BoundAssertion {
  const { board } = model.tree;
  const calls: { readonly name: string; readonly node: TreeNode }[] = [];
  const scriptSource = source.replace(
    NODE_CALL_PATTERN,
    (text, name?: string, singleQuoted?: string, doubleQuoted?: string) => {
      if (!name) return text;
      return `${SUBJECT_NAME}[${calls.push({ name, node: findSingleNode(model, outline, singleQuoted ?? doubleQuoted ?? '') }) - 1}]`;
    },
  );
  if (UNQUOTED_CALL_PATTERN.test(scriptSource.replace(NODE_CALL_PATTERN, '')))
    throw new Error(
      "expected one quoted node name in each call of succeeded, failed or running, as in running('Drive').",
    );
  const keys: string[] = [];
  const script = new Script(scriptSource, {
    constants,
    subjectName: SUBJECT_NAME,
    resolveReference: (key) => ({ key }),
    recordRead: (key) => void keys.push(key),
    recordWrite() {},
    recordParameter() {},
  });
  if (script.statements.length !== 1 || script.statements.some(hasAssignment))
    throw new Error('expected one expression without an assignment. To compare, use ==.');
  const treeKeys = new Set(board.getKeys());
  for (const key of keys) {
    if (!treeKeys.has(key.replace(/^@/, '').split(/[.[]/)[0] ?? ''))
      throw new Error(`the tree does not use the key "${key}".${formatSuggestion(key, treeKeys)}`);
  }
  const entries = keys.map((key) => board.getEntry(key));
  const subject = { value: [] as number[] };
  const boundScript = script.bind(board, subject);
  return {
    nodes: calls.map(({ node }) => node),
    evaluate() {
      const isUnset = entries.some((entry) => entry.value === undefined && !getStoredEntries(entry).some(isUnknown));
      if (isUnset) return undefined;
      subject.value = calls.map(({ name, node }) => {
        const statusBit = STATUS_BITS[name === 'failed' ? 'FAILURE' : 'SUCCESS'];
        return Number(name === 'running' ? node.running : ((model.tickResults[node.index] ?? 0) & statusBit) !== 0);
      });
      return boundScript.isTrue();
    },
  };
}

/** Compiles `source` for the tree of `model`. Throws if it is invalid, or if a name does not match exactly one node. */
export function bindAssertion(...parameters: Parameters<typeof compileAssertion>): BoundAssertion {
  const [source] = parameters;
  const runWithErrorContext = <Result>(runOperation: () => Result): Result => {
    try {
      return runOperation();
    } catch (error) {
      throw new Error(`The assertion "${source}": ${getErrorMessage(error)}`, { cause: error });
    }
  };
  const { nodes, evaluate } = runWithErrorContext(() => compileAssertion(...parameters));
  return { nodes, evaluate: () => runWithErrorContext(evaluate) };
}
