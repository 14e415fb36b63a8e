import { formatNodeReference } from '../../reporting/format.ts';
import type { IndexedRun } from '../indexed-run.ts';
import { createElement, getElement } from './dom.ts';

const INDENT_PER_SPACE_PX = 4;

/** Returns the index of the node that a numbered line of the failure report names. */
function findEntryNode({ outline }: IndexedRun, line: string): number | undefined {
  const entry = /^ *\d+\. (.*)/.exec(line)?.[1];
  if (entry === undefined) return undefined;
  const index = outline.nodes.findIndex(
    (node, nodeIndex) => entry.includes(`:${node.line})`) && entry.startsWith(formatNodeReference(outline, nodeIndex)),
  );
  return index < 0 ? undefined : index;
}

/** The failure report. A click on an entry seeks to the last failure of its node. */
export class ReportPanel {
  private renderedText: string | undefined;

  /** Leading spaces become padding, so that a wrapped line stays indented. */
  renderReport(run: IndexedRun): void {
    getElement('outcome').hidden = run.reportText === undefined;
    if (run.reportText === this.renderedText) return;
    this.renderedText = run.reportText;
    const paragraphs = (run.reportText?.split('\n') ?? []).map((line) => {
      const paragraph = createElement('p');
      const nodeIndex = findEntryNode(run, line);
      const content = paragraph.appendChild(createElement(nodeIndex === undefined ? 'span' : 'button'));
      // A node's path has no spaces at which it could wrap.
      content.append(...line.split(/(?<=\/)/).flatMap((part) => [part, createElement('wbr')]));
      if (nodeIndex !== undefined) Object.assign(content.dataset, { nodeIndex, lastFailure: '' });
      paragraph.style.paddingLeft = `${INDENT_PER_SPACE_PX * line.search(/\S|$/)}px`;
      return paragraph;
    });
    getElement('report').replaceChildren(...paragraphs);
  }
}
