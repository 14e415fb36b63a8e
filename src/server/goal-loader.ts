import { parsePayloadInSteps, parseTreeInSteps } from '../library/parsers.ts';
import type { Payload } from '../library/payload.ts';
import type { LoadedTree, TreeLibrary } from '../library/tree-library.ts';
import { getChildren, type TreeDefinition } from '../loader/definition.ts';
import { formatDiagnostic, LoadError } from '../loader/diagnostics.ts';
import type { XmlElement } from '../loader/xml/parser.ts';
import type { GoalSource } from '../runtime/checkpoint/state.ts';
import type { RunRequest } from '../runtime/run-scheduler.ts';
import type { Logger } from '../util/logger.ts';
import { mapInSteps, type Steps } from '../util/steps.ts';
import { formatCount } from '../util/text.ts';

export interface GoalRunRequest extends Omit<RunRequest, 'policy'> {
  readonly source: GoalSource;
}

export interface ExecuteTreeGoal {
  readonly target_tree: string;
  readonly payload: string;
  readonly tree_xml: string;
}

/** An element is compiled in one step, and a payload is written in one. These limits bound the two during a run. */
const MAX_ELEMENT_LENGTH_DURING_RUN = 4096;
export const MAX_PAYLOAD_KEY_COUNT_DURING_RUN = 10_000;
const MAX_LOGGED_WARNING_COUNT = 200;
/** The start of a YAML or JSON map: a brace, a key with its colon, a comment or a document marker. */
const MAP_START_PATTERN = /^\s*(?:[{#]|---|["']?[\w@./-]+["']?\s*:(?:\s|$))/;

function* checkElementLengths({ tag, attributes, children, location }: XmlElement): Steps {
  let length = 0;
  for (const [name, value] of attributes) {
    length += name === '_description' ? 0 : name.length + value.length;
    if (length <= MAX_ELEMENT_LENGTH_DURING_RUN) continue;
    const { file, line, column } = location;
    const message =
      `The attributes of <${tag}> exceed ${MAX_ELEMENT_LENGTH_DURING_RUN} characters, the limit while another tree ` +
      'is running. Pass large values in the payload, split long scripts, or cancel the running goal first.';
    throw new LoadError([{ file, line, column, message }]);
  }
  yield;
  for (const child of children) yield* checkElementLengths(child);
}

/** Returns whether a node of `tree` or of its subtrees reads `key`. */
function* isKeyRead({ root }: TreeDefinition, key: string): Steps<boolean> {
  const nodes = new Set(root && [root]);
  // The iteration also visits the nodes that it adds.
  for (const node of nodes) {
    if (node.readKeys.includes(key) || node.readKeys.includes(`@${key}`)) return true;
    for (const child of getChildren(node)) nodes.add(child);
    yield;
  }
  return false;
}

/** Converts ExecuteTree goals to run requests. */
export class GoalLoader {
  private readonly library: TreeLibrary;
  private readonly log: Logger;
  private readonly isTreeRunning: () => boolean;

  constructor(library: TreeLibrary, log: Logger, isTreeRunning: () => boolean) {
    this.library = library;
    this.log = log;
    this.isTreeRunning = isTreeRunning;
  }

  /** Throws if `goal` is invalid. An invalid `tree_xml` is detected later, by the request's `loadDefinition`. */
  *createRequest(goal: ExecuteTreeGoal): Steps<GoalRunRequest> {
    const { target_tree: targetTree, tree_xml: treeXml } = goal;
    const hasXml = treeXml.trim() !== '';
    if (hasXml === (targetTree.trim() !== '')) {
      throw new Error(`Exactly one of target_tree and tree_xml must be set; both are ${hasXml ? 'set' : 'empty'}.`);
    }
    const payload = yield* this.parsePayload(goal.payload);
    const source = { targetTree, treeXml };
    if (hasXml) return { payload, source, treeKey: `xml\n${treeXml}`, loadDefinition: () => this.loadXml(treeXml) };
    return this.createNamedRequest(targetTree, yield* this.library.loadNamedInSteps(targetTree), payload);
  }

  /**
   * Like `createRequest`, for a `payloadText` in any format. A tree that reads the key `payload` receives the text in
   * that entry. For any other tree, text that starts like a map is parsed, and other text is ignored with a warning.
   */
  *createFreeFormRequest(targetTree: string, payloadText: string): Steps<GoalRunRequest> {
    const loadedTree = yield* this.library.loadNamedInSteps(targetTree);
    if (yield* isKeyRead(loadedTree.definition, 'payload'))
      return this.createNamedRequest(targetTree, loadedTree, { payload: payloadText });
    if (MAP_START_PATTERN.test(payloadText))
      return this.createNamedRequest(targetTree, loadedTree, yield* this.parsePayload(payloadText));
    if (payloadText.trim() !== '')
      this.log.warn(
        `The payload is ignored: it is not a map, and ${loadedTree.definition.id} does not read {payload}.`,
      );
    return this.createNamedRequest(targetTree, loadedTree, {});
  }

  private *parsePayload(text: string): Steps<Payload> {
    const { payload, keyCount } = yield* parsePayloadInSteps(text);
    if (keyCount > MAX_PAYLOAD_KEY_COUNT_DURING_RUN && this.isTreeRunning()) {
      throw new Error(
        `Invalid payload: it has ${keyCount} top-level keys, and the limit while another tree is running is ` +
          `${MAX_PAYLOAD_KEY_COUNT_DURING_RUN}. Nest them under one key, or cancel the running goal first.`,
      );
    }
    return payload;
  }

  private createNamedRequest(targetTree: string, loadedTree: LoadedTree, payload: Payload): GoalRunRequest {
    // Several names can refer to one tree, so the key is computed from the loaded tree.
    const { id, source } = loadedTree.definition;
    const treeKey = `file\n${source.document.source.name}\n${id}`;
    return {
      payload,
      source: { targetTree, treeXml: '' },
      treeKey,
      loadDefinition: () => this.logWarnings(loadedTree),
    };
  }

  private *loadXml(treeXml: string): Steps<TreeDefinition> {
    const file = yield* parseTreeInSteps(treeXml, 'tree_xml');
    if (file.document && this.isTreeRunning()) yield* checkElementLengths(file.document.root);
    return yield* this.logWarnings(yield* this.library.loadParsedInSteps(file));
  }

  /** Returns the tree's definition. */
  private *logWarnings({ definition, warnings }: LoadedTree): Steps<TreeDefinition> {
    const loggedWarnings = warnings.slice(0, MAX_LOGGED_WARNING_COUNT);
    yield* mapInSteps(loggedWarnings, (warning) => this.log.warn(formatDiagnostic(warning)));
    const omittedCount = warnings.length - loggedWarnings.length;
    if (omittedCount > 0) this.log.warn(`${definition.id} has ${formatCount(omittedCount, 'more warning')}.`);
    return definition;
  }
}
