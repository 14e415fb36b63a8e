// Measures the tick time of tree files, with the method and output format of peers/btcpp_tick.cpp:
//   tick.ts steady|changing|unobserved FILE...
import { createLibrary, createTree, Status, type Plugin } from '../src/index.ts';
import { createOutline } from '../src/loader/outline.ts';
import { FailureReport } from '../src/reporting/failure-report.ts';
import { measureRoundsMs } from './support.ts';

const TICK_BATCH_SIZE = 20;

/** As in btcpp_tick.cpp, each leaf has its own `tick` function, which is called on every tick. */
const registerLeaves: Plugin = (bt) => {
  const { SUCCESS, FAILURE, RUNNING } = Status;
  bt.condition({ id: 'Yes', create: () => ({ tick: () => SUCCESS }) });
  bt.condition({ id: 'No', create: () => ({ tick: () => FAILURE }) });
  bt.action({ id: 'Work', create: () => ({ tick: () => RUNNING }) });
  bt.condition({
    id: 'Toggle',
    create() {
      let isTrue = false;
      return {
        tick() {
          isTrue = !isTrue;
          return isTrue ? SUCCESS : FAILURE;
        },
      };
    },
  });
};

const [mode, ...files] = process.argv.slice(2);
const library = createLibrary({ plugins: [registerLeaves] });
for (const file of files) {
  const loadedTree = library.loadFile(file);
  const tree = createTree(loadedTree);
  // The listener that every run has. The report also updates its RunState.
  const report = new FailureReport(createOutline(loadedTree.definition));
  if (mode !== 'unobserved') tree.listen((event) => report.applyEvent(event));
  const batchMs = await measureRoundsMs(() => {
    const startMs = performance.now();
    for (let index = 0; index < TICK_BATCH_SIZE; index++) {
      const status = tree.tick();
      if (status !== Status.RUNNING) throw new Error(`${file}: expected the status RUNNING, found ${status}.`);
    }
    return performance.now() - startMs;
  });
  let transitionCount = 0;
  tree.listen((event) => void (event.type === 'transition' && transitionCount++));
  tree.tick();
  if (mode === 'changing' && transitionCount === 0) throw new Error(`${file}: expected a transition on every tick.`);
  console.log(`tick_us=${((batchMs * 1000) / TICK_BATCH_SIZE).toFixed(4)} transition_count=${transitionCount}`);
}
