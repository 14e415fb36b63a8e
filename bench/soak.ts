// Sends 1,000,000 goals to an rclpy server, in runs of 100 goals with a 100 Hz topic: npm run bench:soak -- [GOAL_COUNT].
// Exits with code 1 if a goal fails, or if the heap size, the RSS or the CPU time per goal has grown by more than 10%.
// Requires a sourced workspace with the bt_executor package.
import { parseTypedYaml } from '../src/util/yaml.ts';
import { connectToExecutor, createIsolatedTransport, getMockServerCommand } from './ros-support.ts';
import {
  CLI_PATH,
  collectSamples,
  getCpuTimeMs,
  getMedian,
  getProcessTreeRssMb,
  NODE_EXECUTABLE,
  runWithProcess,
  writeTemporaryFile,
} from './support.ts';

const GOAL_COUNT = Number(process.argv[2] ?? 1_000_000);
const [BRANCH_COUNT, GOALS_PER_RUN] = [4, 100];
const BATCH_COUNT = 50;
const RUNS_PER_BATCH = Math.ceil(GOAL_COUNT / GOALS_PER_RUN / BATCH_COUNT);
const GOALS_PER_BATCH = RUNS_PER_BATCH * GOALS_PER_RUN;
/** The growth is that from the median of the second window of batches to the median of the last. */
const BATCHES_PER_WINDOW = 5;
const MAX_GROWTH_PERCENT = 10;

const BRANCH_XML = `<Repeat num_cycles="${GOALS_PER_RUN / BRANCH_COUNT}">
  <RosAction action_name="step" type="example_interfaces/action/Fibonacci" goal="{order: 5}" result="{result}" feedback="{feedback}"/>
</Repeat>`;
const TREE_XML = `<ReactiveSequence>
  <TopicCondition topic_name="joints" type="sensor_msgs/msg/JointState" test="len(msg.name[3]) > 0" message="{joints}"/>
  <Parallel>${BRANCH_XML.repeat(BRANCH_COUNT)}</Parallel>
</ReactiveSequence>`;

const HEAP_PLUGIN_SOURCE = `export default (bt) => bt.action({
  id: 'MeasureHeap',
  ports: { bytes: bt.output('The size of the heap after a garbage collection.') },
  run: ({ bytes }) => void (gc(), bytes.set(process.memoryUsage().heapUsed)),
});`;

async function main(): Promise<number> {
  const transport = await createIsolatedTransport();
  const treeFile = writeTemporaryFile('soak.xml', TREE_XML);
  const pluginFile = writeTemporaryFile('measure-heap.mjs', HEAP_PLUGIN_SOURCE);
  const batches = await runWithProcess(getMockServerCommand(100), () =>
    runWithProcess(
      [NODE_EXECUTABLE, '--expose-gc', CLI_PATH, 'serve', treeFile, '--plugin', pluginFile],
      async (executor) => {
        const executeTree = await connectToExecutor(transport);
        let completedGoalCount = 0;
        return collectSamples(BATCH_COUNT, async () => {
          const [startMs, startCpuMs] = [performance.now(), getCpuTimeMs(executor)];
          for (let runIndex = 0; runIndex < RUNS_PER_BATCH; runIndex++) await executeTree({ target_tree: 'soak' });
          const batchMetrics = {
            goal_ms: (performance.now() - startMs) / GOALS_PER_BATCH,
            goal_cpu_ms: (getCpuTimeMs(executor) - startCpuMs) / GOALS_PER_BATCH,
            rss_mb: getProcessTreeRssMb(executor.pid),
          };
          const { blackboard } = await executeTree({ tree_xml: '<MeasureHeap bytes="{bytes}"/>' });
          const { bytes } = parseTypedYaml(String(blackboard)) as { bytes: number };
          const metrics = { ...batchMetrics, heap_mb: bytes / 2 ** 20 };
          console.log(
            `goals=${(completedGoalCount += GOALS_PER_BATCH)}`,
            ...Object.entries(metrics).map(([name, value]) => `${name}=${value.toFixed(2)}`),
          );
          return metrics;
        });
      },
    ),
  );
  await transport.close();
  const windows = [batches.slice(BATCHES_PER_WINDOW, 2 * BATCHES_PER_WINDOW), batches.slice(-BATCHES_PER_WINDOW)];
  const growthPercents = (['heap_mb', 'rss_mb', 'goal_cpu_ms'] as const).map((name) => {
    const [baselineValue = NaN, finalValue = NaN] = windows.map((window) =>
      getMedian(window.map((batch) => batch[name])),
    );
    const growthPercent = (finalValue / baselineValue - 1) * 100;
    console.log(
      `${name}: ${baselineValue.toFixed(2)} after the warm-up, ${finalValue.toFixed(2)} at the end (${growthPercent.toFixed(1)}%)`,
    );
    return growthPercent;
  });
  return growthPercents.every((growthPercent) => growthPercent <= MAX_GROWTH_PERCENT) ? 0 : 1;
}

void main().then((exitCode) => process.exit(exitCode));
