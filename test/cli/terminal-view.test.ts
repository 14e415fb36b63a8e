import { ProgressDisplay } from '../../src/cli/progress.ts';
import { runOnTransport } from '../../src/cli/run.ts';
import { createTerminalLogger } from '../../src/cli/terminal.ts';
import {
  awaitWithVirtualTime,
  CHANGING_FAILURE_XML,
  createDelayedTopicNetwork,
  createFiveFailuresNetwork,
  createWideTreeXml,
  FIVE_FAILURES_FILE,
  FIVE_FAILURES_GOAL,
  RecordingTerminal,
} from '../reporting/support.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';

/** Emulates the ANSI escape sequences that LiveTree writes. */
class FakeScreen {
  readonly visibleLines: string[] = [];
  rawOutput = '';
  writableNeedDrain = false;
  private cursorRow = 0;
  readonly rows: number;
  readonly columns: number;
  private readonly isColourEnabled: boolean;

  constructor(rows = 24, columns = 60, isColourEnabled = false) {
    this.rows = rows;
    this.columns = columns;
    this.isColourEnabled = isColourEnabled;
  }

  hasColors(): boolean {
    return this.isColourEnabled;
  }

  write(text: string): void {
    this.rawOutput += text;
    for (const [index, part] of text.split('\x1b[').entries()) {
      const [, parameterText, command, remainingText] =
        index === 0 ? ['', '', '', part] : /^([?\d;]*)(\w)([^]*)/.exec(part);
      if (command === 'F') this.cursorRow -= Number(parameterText);
      if (command === 'K') this.visibleLines[this.cursorRow] = '';
      if (command === 'J') this.visibleLines.length = this.cursorRow;
      for (const character of remainingText) {
        if (character === '\n') this.cursorRow++;
        else this.visibleLines[this.cursorRow] = (this.visibleLines[this.cursorRow] ?? '') + character;
      }
    }
  }
}

function startObservedExecutor(screen?: FakeScreen, testNetwork = new TestNetwork()) {
  const terminal = new RecordingTerminal(screen);
  const printLine = (text: string): void => (screen ? screen.write(`${text}\n`) : terminal.printLine(text));
  const progress = new ProgressDisplay(terminal, testNetwork.clock, {
    info: printLine,
    warn: printLine,
    error: printLine,
  });
  return { testNetwork, terminal, progress, ...testNetwork.startExecutor({ observers: [progress] }) };
}

test('with piped output, `run` prints one line per leaf transition, followed by all five root causes', async () => {
  const [testNetwork, terminal] = [createFiveFailuresNetwork(), new RecordingTerminal()];
  const options = { sim: true, payload: FIVE_FAILURES_GOAL.payload };
  const exitStatus = runOnTransport(testNetwork.createNode(), FIVE_FAILURES_FILE, options, terminal, {
    log: createTerminalLogger(terminal),
  });
  expect(await awaitWithVirtualTime(testNetwork, exitStatus)).toBe(1);
  const reportIndex = terminal.lines.indexOf('FiveFailures failed.');
  expect(terminal.lines.slice(0, 2)).toEqual([
    '   0.00 s  FAILURE  Recover/IsNear: false: distance < 0.5 (distance = 2.5)',
    '   0.00 s  RUNNING  Recover/Dock',
  ]);
  expect(terminal.lines.slice(reportIndex - 2, reportIndex).map((line) => line.slice(11))).toEqual([
    'halted   Recover/BackUpTimeout/BackUp',
    'FAILURE  Recover/BackUpTimeout: timed out: BackUp had not ended after 400 ms',
  ]);
  expect(terminal.lines.slice(reportIndex).flatMap((line) => /^ {5}([^:]+):/.exec(line)?.[1] ?? [])).toEqual([
    'false',
    'unavailable',
    'request',
    'rejected',
    'request',
    'aborted (error code 208)',
    'request',
    'timed out',
  ]);
});

test('plain lines are limited to 100 per second, and log lines are printed in order with them', () => {
  const { testNetwork, terminal, progress, send } = startObservedExecutor();
  send(`<Sequence>${createWideTreeXml(250, 1, () => '<AlwaysSuccess/>')}<Sleep msec="1500"/></Sequence>`);
  testNetwork.advance(50);
  progress.log.warn('a warning');
  testNetwork.advance(2000);
  expect(terminal.lines.slice(99)).toEqual([
    '   0.00 s  SUCCESS  Sequence/Sequence/AlwaysSuccess',
    'a warning',
    'and 151 more changes',
    '   1.50 s  SUCCESS  Sequence/Sleep',
  ]);
});

test('on a TTY the tree is redrawn below the log, and its final frame remains', () => {
  const screen = new FakeScreen(24, 44);
  const { testNetwork, progress, send } = startObservedExecutor(screen);
  testNetwork.startActionServer('work', { durationMs: 1000 });
  send(
    `<BehaviorTree ID="Job"><Fallback><AlwaysFailure name="No&#155;"/>${createActionXml('work')}</Fallback></BehaviorTree>`.replace(
      /.*/,
      '<root BTCPP_format="4">$&</root>',
    ),
  );
  testNetwork.advance(500);
  progress.log.info('first message');
  const failedRow = '├─ ✗ No\\u009b (AlwaysFailure)  false: retur…';
  expect(screen.visibleLines).toEqual([
    'first message',
    'Job: RUNNING',
    '▶ Fallback',
    failedRow,
    '└─ ▶ work (RosAction)',
  ]);
  testNetwork.advance(1000);
  progress.log.info('second message');
  expect(screen.visibleLines).toEqual([
    'first message',
    'Job: SUCCESS',
    '✓ Fallback',
    failedRow,
    '└─ ✓ work (RosAction)',
    'second message',
  ]);
  expect(screen.rawOutput).not.toMatch(/\[\d+m/);
});

test('a screen under backpressure receives only the final frame', () => {
  const screen = new FakeScreen();
  screen.writableNeedDrain = true;
  const { run } = startObservedExecutor(screen);
  run('<Repeat num_cycles="20"><Sleep msec="200"/></Repeat>');
  expect(screen.rawOutput.match(/tree_xml: \w+/g)).toEqual(['tree_xml: SUCCESS']);
});

test('a tree taller than the screen is collapsed and scrolled to its running leaf, and then to its failure', () => {
  const screen = new FakeScreen(12, 60, true);
  const { testNetwork, send } = startObservedExecutor(screen);
  send(
    createWideTreeXml(10, 3, (index) =>
      index === 777 ? '<AlwaysFailure/>' : `<Sleep name="Leaf${index}" msec="${index === 555 ? 9000 : 0}"/>`,
    ),
  );
  testNetwork.advance(5000);
  expect(screen.visibleLines).toHaveLength(10);
  expect(screen.visibleLines[0]).toMatch(/RUNNING {2}\(rows 15 to 23 of 31\)$/);
  expect(screen.visibleLines[5]).toBe('│  │  ├─ ▶ Leaf555 (Sleep)');
  testNetwork.advance(30_000);
  expect(screen.visibleLines.slice(5, 9)).toEqual([
    '│  │  ├─ ✗ AlwaysFailure  false: returned FAILURE',
    '│  │  ├─ · Leaf778 (Sleep)',
    '│  │  └─ · Leaf779 (Sleep)',
    '│  ├─ · Sequence +10',
  ]);
  expect(screen.rawOutput).toContain('\x1b[31m✗');
});

test('a changed failure reason is printed as a plain line and redrawn in the live tree, and is not a halt', () => {
  const { terminal, run } = startObservedExecutor(undefined, createDelayedTopicNetwork());
  run(CHANGING_FAILURE_XML);
  expect(terminal.lines.flatMap((line) => /(?:FAILURE|halted) .*IsSet(?:: ([^:]+))?/.exec(line)?.[1] ?? [])).toEqual([
    'no data',
    'false',
  ]);
  expect(terminal.lines.join()).not.toContain('halted');

  const screen = new FakeScreen();
  const { testNetwork, send } = startObservedExecutor(screen, createDelayedTopicNetwork());
  send(CHANGING_FAILURE_XML);
  testNetwork.advance(1900);
  expect(screen.visibleLines[3]).toContain('IsSet (TopicCondition)  no data');
  testNetwork.advance(500);
  expect(screen.visibleLines[3]).toContain('IsSet (TopicCondition)  false');
});

test('a row with wide characters is truncated to the width of the screen', () => {
  const screen = new FakeScreen(24, 12);
  startObservedExecutor(screen).run('<AlwaysSuccess name="台所台所台所台所"/>');
  expect(screen.visibleLines[1]).toBe('✓ 台所台所…');
});
