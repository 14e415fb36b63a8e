import type { NodeConditions } from '../core/behaviour.ts';
import type { Failure } from '../core/failure.ts';
import type { PortContext } from '../core/port-context.ts';
import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { createSymbolTable, Script, type BoundScript } from '../script/script.ts';
import { getErrorMessage } from '../util/errors.ts';
import { appendItem, NO_ITEMS } from '../util/lists.ts';

/** The attributes that attach a script to any node. */
export const CONDITION_ATTRIBUTES = [
  '_failureIf',
  '_successIf',
  '_skipIf',
  '_while',
  '_onlyIf',
  '_onStart',
  '_onSuccess',
  '_onFailure',
  '_onHalted',
  '_post',
] as const;

type ConditionScripts = Partial<Record<(typeof CONDITION_ATTRIBUTES)[number], BoundScript>>;

/** The preconditions are fields, so that a tick reads one object for all of them. */
class ScriptConditions implements NodeConditions {
  private readonly node: TreeNode;
  private readonly failureIf: BoundScript | undefined;
  private readonly successIf: BoundScript | undefined;
  private readonly skipIf: BoundScript | undefined;
  private readonly while: BoundScript | undefined;
  private readonly onlyIf: BoundScript | undefined;
  private readonly onStart: BoundScript | undefined;
  readonly runPostcondition: NodeConditions['runPostcondition'];
  readonly runAfterHalt: NodeConditions['runAfterHalt'];

  constructor(node: TreeNode, scripts: ConditionScripts) {
    this.node = node;
    this.failureIf = scripts._failureIf;
    this.successIf = scripts._successIf;
    this.skipIf = scripts._skipIf;
    this.while = scripts._while;
    this.onlyIf = scripts._onlyIf;
    this.onStart = scripts._onStart;
    this.runPostcondition = createPostcondition(scripts);
    this.runAfterHalt = scripts._onHalted?.run.bind(scripts._onHalted);
  }

  checkPrecondition(): Status | undefined {
    const { node } = this;
    if (!node.running) {
      if (this.failureIf !== undefined && this.failureIf.isTrue()) return 'FAILURE';
      if (this.successIf !== undefined && this.successIf.isTrue()) return 'SUCCESS';
      if (this.skipIf !== undefined && this.skipIf.isTrue()) return 'SKIPPED';
    }
    if (this.while !== undefined && !this.while.isTrue()) {
      if (node.running) node.halt();
      return 'SKIPPED';
    }
    if (node.running) return undefined;
    if (this.onlyIf !== undefined && !this.onlyIf.isTrue()) return 'SKIPPED';
    this.onStart?.run();
    return undefined;
  }

  explainPrecondition(): Failure {
    return { reason: 'false', message: `_failureIf: ${this.failureIf?.describe()}` };
  }
}

function createPostcondition({ _onSuccess, _onFailure, _post }: ConditionScripts): NodeConditions['runPostcondition'] {
  if (!_onSuccess && !_onFailure && !_post) return undefined;
  return (status) => {
    (status === 'SUCCESS' ? _onSuccess : _onFailure)?.run();
    _post?.run();
  };
}

/** Returns the function that attaches the element's pre- and postconditions to a node, if it has any. */
export function prepareScriptConditions(context: PortContext): ((node: TreeNode) => void) | undefined {
  let scripts: readonly { readonly name: keyof ConditionScripts; readonly script: Script }[] = NO_ITEMS;
  for (const name of CONDITION_ATTRIBUTES) {
    const source = context.getText(name);
    if (!source?.trim()) continue;
    try {
      scripts = appendItem(scripts, { name, script: new Script(source, createSymbolTable(context, name)) });
    } catch (error) {
      context.reportError(`${context.id}, ${name}: ${getErrorMessage(error)}`, name);
    }
  }
  if (scripts.length === 0) return undefined;
  return (node) => {
    const boundScripts: ConditionScripts = {};
    for (const { name, script } of scripts) boundScripts[name] = script.bind(node.blackboard);
    node.setConditions(new ScriptConditions(node, boundScripts));
  };
}
