import type { Outline } from '../../core/outline.ts';
import { getElement, setText } from './dom.ts';
import type { TreeView } from './tree-view.ts';

/** Incremental search by node name, type or port. Enter selects the next match, and Shift-Enter the previous one. */
export class NodeSearch {
  private readonly input = getElement<HTMLInputElement>('search');
  /** The lower-case searchable text of each node. */
  private nodeTexts: readonly string[] = [];
  /** The indices of the matching nodes. */
  private matches: number[] = [];
  private currentMatchIndex = 0;
  private readonly treeView: TreeView;
  private readonly onChange: () => void;

  constructor(treeView: TreeView, onChange: () => void) {
    this.treeView = treeView;
    this.onChange = onChange;
    this.input.addEventListener('input', () => this.updateMatches());
    this.input.addEventListener('keydown', ({ key, shiftKey }) => {
      if (key === 'Enter') this.selectMatch(this.currentMatchIndex + (shiftKey ? -1 : 1));
    });
  }

  /** Also clears the query. */
  setOutline({ nodes }: Outline): void {
    this.nodeTexts = nodes.map(({ name, id, ports }) =>
      [name, id, ...Object.entries(ports).flat()].join('\n').toLowerCase(),
    );
    this.input.value = '';
    this.updateMatches();
  }

  private updateMatches(): void {
    const query = this.input.value.trim().toLowerCase();
    this.matches = query ? this.nodeTexts.flatMap((text, index) => (text.includes(query) ? index : [])) : [];
    this.treeView.matchingIndices = new Set(this.matches);
    setText(getElement('match-count'), query ? 'none' : '');
    this.selectMatch(0);
    this.onChange();
  }

  /** `matchIndex` wraps around at both ends. */
  private selectMatch(matchIndex: number): void {
    const matchCount = this.matches.length;
    if (matchCount === 0) return;
    this.currentMatchIndex = (matchIndex + matchCount) % matchCount;
    setText(getElement('match-count'), `${this.currentMatchIndex + 1} of ${matchCount}`);
    this.treeView.revealNode(this.matches[this.currentMatchIndex] as number);
  }
}
