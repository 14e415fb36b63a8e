import { Status } from '../../core/status.ts';
import { OutlineIndex } from '../../reporting/outline-index.ts';
import { selectExpandedNodes } from '../../reporting/render/expansion.ts';
import { computeLayout, type Layout, type NodeBox } from '../../reporting/render/layout.ts';
import { FONT_FAMILY, renderEdge, renderNode } from '../../reporting/render/svg.ts';
import { findRootCauses } from '../../reporting/root-causes.ts';
import type { RunState } from '../../reporting/run-state.ts';
import type { Moment } from '../indexed-run.ts';
import { addClickListener, getElement } from './dom.ts';
import { Viewport } from './viewport.ts';

/** A tree with more rows is initially collapsed. */
const MAX_INITIAL_ROW_COUNT = 24;
const MAX_FOCUS_COUNT = 3;
const ZOOM_STEP_FACTOR = 1.25;
const PAN_STEP_PX = 80;
const ARROW_DIRECTIONS = new Map<string, readonly [x: number, y: number]>([
  ['ArrowLeft', [-1, 0]],
  ['ArrowRight', [1, 0]],
  ['ArrowUp', [0, -1]],
  ['ArrowDown', [0, 1]],
]);

/** Returns the node that explains `moment`: the root cause of a failed run, or the subject of a paused view's event. */
function findRelevantNode({ state, event }: Moment, isPaused: boolean): number | undefined {
  if (state.status === Status.FAILURE) return findRootCauses(state, 0).at(-1) ?? state.lastFailure?.nodeIndex;
  return isPaused && event && 'node' in event && event.type !== 'repeat' ? event.node : undefined;
}

/** Marks a collapsed node that has a descendant with the status FAILURE. */
function renderHiddenFailureMarker(state: RunState, { index, x, y, width }: NodeBox): string {
  const lastIndex = index + state.outlineIndex.countDescendants(index);
  for (let descendant = index + 1; descendant <= lastIndex; descendant++) {
    if (state.getNodeState(descendant).status === Status.FAILURE)
      return `<text class="hidden-failure" x="${x + width + 3}" y="${y - 10}">✗<title>Contains a failure</title></text>`;
  }
  return '';
}

/** The tree diagram. Only the nodes inside the viewport are rendered, so the DOM size is independent of the tree's. */
export class TreeView {
  selectedIndex: number | undefined;
  /** The node whose details are displayed while none is selected. */
  defaultIndex: number | undefined;
  matchingIndices: ReadonlySet<number> = new Set();
  private outlineIndex = new OutlineIndex({ id: '', nodes: [] });
  private expandedIndices = new Set<number>();
  private layout: Layout = computeLayout(this.outlineIndex);
  private readonly viewport = new Viewport({
    onPan: () => this.stopFollowing(),
    onZoom: () => this.onChange(),
    onClick: (target) => this.handleClick(target),
  });
  /** While it is checked, the view expands nodes and pans so that the running leaves are visible. */
  private readonly followCheckbox = getElement<HTMLInputElement>('follow');
  /** The joined indices of the nodes that the view last panned to. */
  private focusKey: string | undefined;
  private readonly onChange: () => void;

  constructor(onChange: () => void) {
    this.onChange = onChange;
    const resetFocus = (): void => {
      this.focusKey = undefined;
      onChange();
    };
    getElement('content').setAttribute('font-family', FONT_FAMILY);
    this.followCheckbox.addEventListener('change', resetFocus);
    addEventListener('resize', resetFocus);
    addClickListener('zoom-in', () => this.viewport.zoomBy(ZOOM_STEP_FACTOR));
    addClickListener('zoom-out', () => this.viewport.zoomBy(1 / ZOOM_STEP_FACTOR));
    addClickListener('fit', () => {
      this.viewport.fitLayout(this.layout, false);
      this.stopFollowing();
    });
    getElement('canvas').addEventListener('keydown', (event) => this.handleKey(event));
    addClickListener('collapse-all', () => this.expandToRowCount(0));
    addClickListener('expand-all', () => this.expandToRowCount(Infinity));
  }

  /** Also resets the selection, the expanded nodes and the viewport. */
  setOutline(outlineIndex: OutlineIndex): void {
    this.outlineIndex = outlineIndex;
    this.selectedIndex = this.focusKey = undefined;
    this.expandToRowCount(MAX_INITIAL_ROW_COUNT);
    this.followCheckbox.checked = true;
  }

  /** Selects the node at `index`, expands its ancestors, and scrolls it into view. */
  revealNode(index: number): void {
    this.selectedIndex = index;
    this.setExpandedNodes(new Set([...this.expandedIndices, ...this.outlineIndex.getAncestors(index)]));
    this.viewport.ensureLegibleScale();
    this.viewport.scrollIntoView(this.getNodeBox(index));
    this.stopFollowing();
  }

  renderTree(moment: Moment, isPaused: boolean): void {
    const { state } = moment;
    const relevantIndex = findRelevantNode(moment, isPaused);
    const focusIndices = relevantIndex === undefined ? state.getFocusIndices(MAX_FOCUS_COUNT) : [relevantIndex];
    this.defaultIndex = focusIndices[0] ?? state.lastFailure?.nodeIndex;
    if (this.followCheckbox.checked) this.followNodes(focusIndices);
    const { viewport, outlineIndex } = this;
    const isRangeVisible = viewport.createVisibilityTest();
    const edges: string[] = [];
    const runningEdges: string[] = [];
    const nodes: string[] = [];
    for (const box of this.layout.boxes) {
      const { index, children } = box;
      for (const child of children) {
        const isRunning = state.getNodeState(child.index).status === Status.RUNNING;
        // The edges to the first and last child cover the vertical segment that all sibling edges share.
        const needsVerticalSegment = isRunning || child === children[0] || child === children.at(-1);
        if (isRangeVisible(child.y, needsVerticalSegment ? box.y : child.y))
          (isRunning ? runningEdges : edges).push(renderEdge(box, child, isRunning));
      }
      if (!isRangeVisible(box.y)) continue;
      const highlight =
        index === this.selectedIndex ? 'selected' : this.matchingIndices.has(index) ? 'match' : undefined;
      const isExpanded = outlineIndex.isLeaf(index) ? undefined : this.expandedIndices.has(index);
      nodes.push(renderNode(outlineIndex, box, { status: state.getNodeState(index).status, highlight, isExpanded }));
      if (isExpanded === false) nodes.push(renderHiddenFailureMarker(state, box));
    }
    viewport.setContent([...edges, ...runningEdges, ...nodes].join(''));
  }

  private followNodes(focusIndices: readonly number[]): void {
    if (focusIndices[0] === undefined || focusIndices.join() === this.focusKey) return;
    const expandedIndices = selectExpandedNodes(this.outlineIndex, MAX_INITIAL_ROW_COUNT, focusIndices);
    if (this.focusKey === undefined || expandedIndices.symmetricDifference(this.expandedIndices).size > 0) {
      this.setExpandedNodes(expandedIndices);
      if (!this.viewport.isZoomedByUser) this.viewport.fitLayout(this.layout, true);
    }
    this.focusKey = focusIndices.join();
    this.viewport.showBoxes(focusIndices.map((index) => this.getNodeBox(index)));
  }

  /** The arrow keys move the selection, or with Shift the view. Enter collapses or expands, and + and - zoom. */
  private handleKey(event: KeyboardEvent): void {
    const { key, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || this.layout.boxes.length === 0) return;
    const direction = ARROW_DIRECTIONS.get(key);
    if (direction && shiftKey) this.viewport.panBy(-direction[0] * PAN_STEP_PX, -direction[1] * PAN_STEP_PX);
    else if (direction) this.revealNode(this.findAdjacentNode(...direction));
    else if (key === '+' || key === '-') this.viewport.zoomBy(ZOOM_STEP_FACTOR ** (key === '+' ? 1 : -1));
    else if (key === 'Enter') {
      this.revealNode(this.selectedIndex ?? 0);
      this.toggleNode(this.selectedIndex ?? 0);
    } else return;
    event.preventDefault();
  }

  /** Horizontally, the parent or the first child of the selected node; vertically, its neighbour in document order. */
  private findAdjacentNode(x: number, y: number): number {
    const { selectedIndex: index, outlineIndex, layout } = this;
    if (index === undefined) return 0;
    if (x < 0) return outlineIndex.getAncestors(index)[0] ?? index;
    if (x > 0) return outlineIndex.getChildren(index)[0] ?? index;
    return layout.boxes[layout.boxes.findIndex((box) => box.index === index) + y]?.index ?? index;
  }

  private stopFollowing(): void {
    this.followCheckbox.checked = false;
    this.onChange();
  }

  private handleClick(target: Element): void {
    const indexAttribute = target.closest<SVGElement>('[data-node]')?.dataset.node;
    const index = indexAttribute === undefined ? undefined : Number(indexAttribute);
    if (index !== undefined && target.closest('[data-toggle]')) return this.toggleNode(index);
    this.selectedIndex = index;
    this.onChange();
  }

  private toggleNode(index: number): void {
    const previousBox = this.getNodeBox(index);
    this.setExpandedNodes(this.expandedIndices.symmetricDifference(new Set([index])));
    this.viewport.preservePosition(previousBox, this.getNodeBox(index));
    this.stopFollowing();
  }

  private expandToRowCount(maxRowCount: number): void {
    this.setExpandedNodes(selectExpandedNodes(this.outlineIndex, maxRowCount));
    this.viewport.fitLayout(this.layout, true);
    this.stopFollowing();
  }

  private setExpandedNodes(expandedIndices: Set<number>): void {
    this.expandedIndices = expandedIndices;
    this.layout = computeLayout(this.outlineIndex, (index) => expandedIndices.has(index));
  }

  /** All ancestors of the node at `index` must be expanded. */
  private getNodeBox(index: number): NodeBox {
    return this.layout.boxes.find((box) => box.index === index) as NodeBox;
  }
}
