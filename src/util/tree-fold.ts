import { NO_ITEMS } from './lists.ts';
import { createStepCounter, type Steps } from './steps.ts';

/** Computes a result for each node of a tree from the results of its children. */
export interface TreeFold<Node, State, Result> {
  /** The default is 1. A higher value suits nodes that cost less than a `yield`. */
  readonly nodesPerStep?: number;
  /** Called before the node's descendants are visited. */
  enterNode(node: Node, parentState: State | undefined): State;
  /** Returns the children to visit. */
  getChildren(node: Node, state: State): readonly Node[];
  /** Called after the node's descendants have been visited. `childResults` has no spare capacity, and may be retained. */
  leaveNode(state: State, childResults: readonly Result[]): Result;
}

interface Frame<Node, State> {
  readonly state: State;
  readonly children: readonly Node[];
  nextChildIndex: number;
  readonly parent: Frame<Node, State> | undefined;
}

/**
 * Returns the result of `root`. A recursive generator would allocate several hundred bytes for each node,
 * and would resume one generator for each ancestor in every step.
 */
export function* foldTreeInSteps<Node, State, Result>(root: Node, fold: TreeFold<Node, State, Result>): Steps<Result> {
  const createFrame = (node: Node, parent: Frame<Node, State> | undefined): Frame<Node, State> => {
    const state = fold.enterNode(node, parent?.state);
    return { state, children: fold.getChildren(node, state), nextChildIndex: 0, parent };
  };
  const shouldYield = createStepCounter(fold.nodesPerStep ?? 1);
  /** The results of the completed children of all open frames. */
  const results: Result[] = [];
  for (let frame: Frame<Node, State> | undefined = createFrame(root, undefined); frame;) {
    const { children }: Frame<Node, State> = frame;
    if (frame.nextChildIndex < children.length) {
      frame = createFrame(children[frame.nextChildIndex++] as Node, frame);
      continue;
    }
    results.push(fold.leaveNode(frame.state, children.length > 0 ? results.splice(-children.length) : NO_ITEMS));
    frame = frame.parent;
    if (shouldYield()) yield;
  }
  return results[0] as Result;
}
