export type DefinitionRow = readonly [term: string, description: string];

export function getElement<ElementType extends Element = HTMLElement>(id: string): ElementType {
  return document.querySelector(`#${id}`) as ElementType;
}

export function addClickListener(id: string, listener: () => void): void {
  getElement(id).addEventListener('click', listener);
}

/** Does not modify an element whose text is unchanged, which preserves the user's text selection. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets the contents of the `<dl>` element `id`. The strings are inserted as text, never as markup. */
export function setDefinitionRows(id: string, rows: readonly DefinitionRow[]): void {
  const list = getElement(id);
  const texts = rows.flat();
  while (list.children.length > texts.length) list.lastElementChild?.remove();
  texts.forEach((text, index) => {
    setText(list.children[index] ?? list.appendChild(document.createElement(index % 2 === 0 ? 'dt' : 'dd')), text);
  });
}

export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  text = '',
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.textContent = text;
  return element;
}

/** Updates one child of `parent` for each item. Children are reused, which preserves focus and a click in progress. */
export function renderChildren<Item>(
  parent: Element,
  tag: keyof HTMLElementTagNameMap,
  items: readonly Item[],
  renderItem: (element: HTMLElement, item: Item, index: number) => void,
): void {
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  items.forEach((item, index) =>
    renderItem((parent.children[index] ?? parent.appendChild(createElement(tag))) as HTMLElement, item, index),
  );
}

/** A button whose click the page handles: it seeks to `offset`, selects `nodeIndex`, or expands the entry `key`. */
export interface LinkRow {
  readonly cells: readonly string[];
  readonly offset?: number;
  readonly nodeIndex?: number;
  readonly key?: string;
  readonly className?: string;
}

export function setLinkRows(id: string, rows: readonly LinkRow[]): void {
  renderChildren(getElement(id), 'button', rows, (button, { cells, offset, nodeIndex, key, className = '' }) => {
    for (const [name, value] of Object.entries({ offset, nodeIndex, key })) {
      if (value === undefined) delete button.dataset[name];
      else button.dataset[name] = `${value}`;
    }
    button.className = className;
    renderChildren(button, 'span', cells, setText);
  });
}
