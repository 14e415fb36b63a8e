import { select, type Selection } from 'd3-selection';
import {
  zoom as createZoomBehaviour,
  zoomIdentity,
  zoomTransform,
  type D3ZoomEvent,
  type ZoomTransform,
} from 'd3-zoom';
import { BOX_HEIGHT, type Layout, type NodeBox } from '../../reporting/render/layout.ts';
import { getElement } from './dom.ts';

const MIN_SCALE = 0.08;
const MAX_SCALE = 3;
const MIN_LEGIBLE_SCALE = 0.75;
const MAX_FIT_SCALE = 1.15;
const MARGIN_PX = 24;
/** A gesture that pans by less than this distance is a click. */
const MAX_CLICK_DISTANCE_PX = 4;

type ZoomEvent = D3ZoomEvent<SVGSVGElement, unknown>;

export interface ViewportListener {
  /** Called for the user's gestures only. */
  onPan(): void;
  onZoom(): void;
  onClick(target: Element): void;
}

/** The visible region of the tree. d3-zoom handles the drag, wheel and pinch gestures. */
export class Viewport {
  /** True from a user's zoom until the next `fitLayout`. */
  isZoomedByUser = false;
  private scale = 1;
  private readonly canvas = getElement<SVGSVGElement>('canvas');
  private readonly content = getElement<SVGGElement>('content');
  private readonly selection: Selection<SVGSVGElement, unknown, null, undefined> = select(this.canvas);
  private readonly zoomBehaviour = createZoomBehaviour<SVGSVGElement, unknown>().scaleExtent([MIN_SCALE, MAX_SCALE]);
  private readonly listener: ViewportListener;
  /** The DOM `click` event is not used, because a redraw can replace its target between press and release. */
  private pendingClick: { readonly target: Element; readonly transform: ZoomTransform } | undefined;
  /** The children of `content` on which the touches of the current gesture started. */
  private readonly touchedElements = new Set<Element>();
  private isSettingTransform = false;
  private markup = '';

  constructor(listener: ViewportListener) {
    this.listener = listener;
    this.zoomBehaviour
      .touchable(true)
      .on('start', (event: ZoomEvent) => this.handleGestureStart(event))
      .on('zoom', (event: ZoomEvent) => this.handleZoom(event))
      .on('end', () => this.handleGestureEnd());
    this.selection.call(this.zoomBehaviour).on('dblclick.zoom', null);
    this.canvas.addEventListener('pointerdown', ({ pointerType, target }) => {
      const element = (target as Element).closest('#content > *');
      if (element && pointerType === 'touch') this.touchedElements.add(element);
    });
  }

  /** @param markup SVG in which all untrusted text is escaped */
  setContent(markup: string): void {
    if (markup === this.markup) return;
    this.markup = markup;
    // Touch events are dispatched to the element on which the touch started, and reach the canvas only by bubbling.
    getElement('touch-targets').append(...this.touchedElements);
    this.content.innerHTML = markup;
  }

  /**
   * Returns a function that tests whether any layout coordinate from `startY` to `endY` is within one box height of the
   * visible region. The canvas is measured once, because the function is called for every node.
   */
  createVisibilityTest(): (startY: number, endY?: number) => boolean {
    const top = this.transform.invertY(0) - BOX_HEIGHT;
    const bottom = this.transform.invertY(this.canvas.clientHeight) + BOX_HEIGHT;
    return (startY, endY = startY) => Math.max(startY, endY) > top && Math.min(startY, endY) < bottom;
  }

  /** Zooms about the centre, as a user action. */
  zoomBy(factor: number): void {
    this.zoomBehaviour.scaleBy(this.selection, factor);
  }

  /** Pans by screen pixels, as a user action. */
  panBy(x: number, y: number): void {
    this.zoomBehaviour.translateBy(this.selection, x / this.scale, y / this.scale);
  }

  ensureLegibleScale(): void {
    if (this.scale < MIN_LEGIBLE_SCALE) this.setTransform(this.transform.scale(MIN_LEGIBLE_SCALE / this.scale));
  }

  /** Pans to `boxes`, and zooms out if they do not fit, unless the user has selected the scale. */
  showBoxes(boxes: readonly NodeBox[]): void {
    const { clientWidth, clientHeight } = this.canvas;
    const centres = boxes.map(({ y }) => y);
    const [top, bottom] = [Math.min(...centres), Math.max(...centres)];
    const width = Math.max(...boxes.map((box) => box.x + box.width)) - Math.min(...boxes.map(({ x }) => x));
    const maxScale = Math.min((clientHeight - 3 * MARGIN_PX) / (bottom - top), (clientWidth - 2 * MARGIN_PX) / width);
    if (maxScale < this.scale && !this.isZoomedByUser)
      this.setTransform(this.transform.scale(Math.max(maxScale, MIN_SCALE) / this.scale));
    if (!this.isRowVisible(top) || !this.isRowVisible(bottom))
      this.setTransform(
        this.transform.translate(0, (clientHeight / 2 - this.transform.applyY((top + bottom) / 2)) / this.scale),
      );
    for (const box of boxes) this.scrollIntoView(box);
  }

  /** Centres the layout and scales it to fit. If `keepsLegible` is true, the scale is at least `MIN_LEGIBLE_SCALE`. */
  fitLayout({ width, height }: Layout, keepsLegible: boolean): void {
    const { clientWidth, clientHeight } = this.canvas;
    const fitScale = Math.min(
      (clientWidth - MARGIN_PX) / width,
      (clientHeight - 2 * MARGIN_PX) / height,
      MAX_FIT_SCALE,
    );
    const scale = Math.max(fitScale, keepsLegible ? MIN_LEGIBLE_SCALE : MIN_SCALE);
    this.isZoomedByUser = false;
    const x = Math.max(MARGIN_PX / 2, (clientWidth - width * scale) / 2);
    this.setTransform(zoomIdentity.translate(x, (clientHeight - height * scale) / 2).scale(scale));
  }

  /** Pans only if `box` is outside the visible region. */
  scrollIntoView(box: NodeBox): void {
    const { clientWidth, clientHeight } = this.canvas;
    const { transform } = this;
    const [left, centreY] = transform.apply([box.x, box.y]);
    const rightOverflow = transform.applyX(box.x + box.width) - (clientWidth - MARGIN_PX);
    const deltaX = rightOverflow > 0 ? -rightOverflow : left < 0 ? MARGIN_PX - left : 0;
    const deltaY = this.isRowVisible(box.y) ? 0 : clientHeight / 2 - centreY;
    this.setTransform(transform.translate(deltaX / transform.k, deltaY / transform.k));
  }

  /** Pans so that a node keeps its screen position after a layout change has moved it. */
  preservePosition(previousBox: NodeBox, currentBox: NodeBox): void {
    this.setTransform(this.transform.translate(0, previousBox.y - currentBox.y));
  }

  private isRowVisible(y: number): boolean {
    const screenY = this.transform.applyY(y);
    return screenY >= MARGIN_PX && screenY <= this.canvas.clientHeight - MARGIN_PX;
  }

  private get transform(): ZoomTransform {
    return zoomTransform(this.canvas);
  }

  /** Does not call `listener`. */
  private setTransform(transform: ZoomTransform): void {
    this.isSettingTransform = true;
    this.zoomBehaviour.transform(this.selection, transform);
    this.isSettingTransform = false;
  }

  private handleGestureStart({ sourceEvent, transform }: ZoomEvent): void {
    const inputEvent = sourceEvent as Event | null;
    if (inputEvent && inputEvent.type !== 'wheel')
      this.pendingClick = { target: inputEvent.target as Element, transform };
  }

  private handleZoom({ transform, sourceEvent }: ZoomEvent): void {
    this.content.setAttribute('transform', transform.toString());
    const inputEvent = sourceEvent as Partial<TouchEvent> | null;
    const isZoom = transform.k !== this.scale || inputEvent?.type === 'wheel' || (inputEvent?.touches?.length ?? 0) > 1;
    this.scale = transform.k;
    if (this.isSettingTransform) return;
    const start = this.pendingClick?.transform;
    if (start?.k === transform.k && Math.hypot(transform.x - start.x, transform.y - start.y) < MAX_CLICK_DISTANCE_PX)
      return;
    this.pendingClick = undefined;
    this.isZoomedByUser ||= isZoom;
    if (isZoom) this.listener.onZoom();
    else this.listener.onPan();
  }

  private handleGestureEnd(): void {
    const target = this.pendingClick?.target;
    this.pendingClick = undefined;
    this.touchedElements.clear();
    getElement('touch-targets').replaceChildren();
    if (target) this.listener.onClick(target);
  }
}
