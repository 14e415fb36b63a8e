import { isSameTick, type Moment } from '../indexed-run.ts';
import { addClickListener, getElement, setText } from './dom.ts';
import { CHANGE_FILTER, createFailureTimeFilter, FAILURE_FILTER } from './event-filters.ts';
import { describeEvent, formatRunTime } from './event-text.ts';
import type { Playback } from './playback.ts';

/** The width of the `viewBox` of the failure markers. */
const MARKER_RESOLUTION = 1000;
/** The slider rounds its value, so a time within this tolerance of its maximum selects the end. */
const SLIDER_TOLERANCE_MS = 0.001;

/** The ID of the button that each key activates. */
const SHORTCUTS = new Map([
  [',', 'previous-change'],
  ['.', 'next-change'],
  ['p', 'previous-failure'],
  ['n', 'next-failure'],
  ['k', 'play'],
  ['l', 'latest'],
]);

/** The playback controls. */
export class Timeline {
  private readonly slider = getElement<HTMLInputElement>('slider');
  private readonly playback: Playback;

  constructor(playback: Playback) {
    this.playback = playback;
    this.slider.addEventListener('input', () => this.seekToSliderValue());
    addClickListener('latest', () => playback.seekToLatest());
    addClickListener('play', () => (this.isAdvancing ? playback.pause() : playback.play()));
    for (const [prefix, direction] of [['previous', -1] as const, ['next', 1] as const]) {
      addClickListener(`${prefix}-change`, () => playback.stepToEvent(CHANGE_FILTER, direction));
      addClickListener(`${prefix}-failure`, () => playback.stepToEvent(FAILURE_FILTER, direction));
    }
    const speedSelect = getElement<HTMLSelectElement>('speed');
    speedSelect.addEventListener('change', () => (playback.speed = Number(speedSelect.value)));
    getElement('marker-track').addEventListener('click', ({ clientX }) => this.seekToNearestFailure(clientX));
    addEventListener('keydown', ({ key, target, ctrlKey, metaKey, altKey }) => {
      const buttonId = SHORTCUTS.get(key);
      if (
        buttonId &&
        !(ctrlKey || metaKey || altKey || (target as Element).matches('[type=search], [type=text], select'))
      )
        getElement(buttonId).click();
    });
  }

  renderControls({ run, state, offset, event, segment }: Moment): void {
    const { timeMs, mode } = this.playback;
    const durationMs = run.endTimeMs - run.startTimeMs;
    this.slider.max = `${durationMs}`;
    this.slider.valueAsNumber = timeMs - run.startTimeMs;
    this.slider.ariaValueText = formatRunTime(state, timeMs);
    setText(getElement('time'), `${formatRunTime(state, timeMs)} of ${formatRunTime(state, run.endTimeMs)}`);
    setText(getElement('play'), this.isAdvancing ? 'Pause' : 'Play');
    getElement<HTMLButtonElement>('latest').disabled = mode === 'latest';
    const isInsideTick = isSameTick(event, segment?.events[offset - segment.summary.startOffset]);
    const tickText = event?.tick ? `, ${isInsideTick ? 'during' : 'after'} tick ${event.tick}` : '';
    setText(getElement('current-event'), event ? `Event ${offset}${tickText}: ${describeEvent(state, event)}` : '');
    const positions = new Set<number>();
    for (const { failureTimesMs } of run.summaries) {
      for (const failureTimeMs of failureTimesMs)
        positions.add(Math.round((MARKER_RESOLUTION * (failureTimeMs - run.startTimeMs)) / (durationMs || 1)));
    }
    getElement('failure-markers').setAttribute('d', [...positions].map((x) => `M${x} 0v1`).join(''));
  }

  private get isAdvancing(): boolean {
    const { mode, moment } = this.playback;
    return mode === 'latest' ? moment?.run.reportText === undefined : mode === 'playing';
  }

  private seekToSliderValue(): void {
    const { valueAsNumber, max } = this.slider;
    const startTimeMs = this.playback.moment?.run.startTimeMs ?? 0;
    this.playback.seekToTime(
      Number(max) - valueAsNumber < SLIDER_TOLERANCE_MS ? Infinity : startTimeMs + valueAsNumber,
    );
  }

  private seekToNearestFailure(clientX: number): void {
    const run = this.playback.moment?.run;
    if (!run) return;
    const { left, width } = getElement('marker-track').getBoundingClientRect();
    const timeMs = run.startTimeMs + ((clientX - left) / width) * (run.endTimeMs - run.startTimeMs);
    const [nearestTimeMs] = run.summaries
      .flatMap(({ failureTimesMs }) => failureTimesMs)
      .sort((first, second) => Math.abs(first - timeMs) - Math.abs(second - timeMs));
    if (nearestTimeMs !== undefined) this.playback.stepToEvent(createFailureTimeFilter(nearestTimeMs), 1, 0);
  }
}
