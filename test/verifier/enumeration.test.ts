import * as fc from 'fast-check';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { PossibleStatuses } from '../../src/loader/possible-statuses.ts';
import { createScenarioScript, findReplayDifference } from '../../src/verifier/counterexample.ts';
import { exploreTree } from '../../src/verifier/findings.ts';
import { verifyAssertion } from '../../src/verifier/verifier.ts';
import { enumerateRuns } from './support/enumeration.ts';
import {
  createCaseArbitrary,
  REDUCIBLE_GRAMMAR,
  registry,
  REPLAYABLE_GRAMMAR,
  UNKNOWN_VALUE_GRAMMAR,
} from './support/random-trees.ts';

const RUN_COUNT = Number(process.env.RUNS ?? 150);
const SEED = Number(process.env.SEED ?? 1);
const TIMEOUT_MS = 3_600_000;

function expectReplay(xml, trace, assertedNodes) {
  const script = createScenarioScript(trace, assertedNodes);
  expect(findReplayDifference(script, trace, { tree: { xml }, treeId: undefined }, { registry })).toBeUndefined();
}

/** The warnings rely on an analysis of traits, which must include every SUCCESS and FAILURE of the real nodes. */
function expectPossibleStatuses({ nodes, statusesByIndex }) {
  const possibleStatuses = new PossibleStatuses();
  const omissions = nodes.flatMap(({ index, info }) =>
    [...statusesByIndex[index]]
      .filter((status) => status !== 'RUNNING' && !possibleStatuses.canReturn(info, status))
      .map((status) => `${info.name} ${status}`),
  );
  expect(omissions).toEqual([]);
}

/** Returns the verdict and the findings, after comparing them with the results of plain enumeration. */
function compareWithEnumeration({ xml, terms, assertion }) {
  const { definition } = new TreeLibrary({ registry }).loadText(xml);
  const expected = enumerateRuns(definition, terms);
  expectPossibleStatuses(expected);

  const findings = exploreTree(definition, {});
  const wasTicked = (node) => expected.statusesByIndex[node.index].size > 0;
  expect(findings.undecidedCause).toBeUndefined();
  expect(findings.failureTrace?.ticks.length).toBe(expected.failureTickCount);
  expect(findings.unreachableNodes.map(({ index }) => index)).toEqual(
    expected.nodes.filter((node) => !wasTicked(node) && wasTicked(node.parent)).map(({ index }) => index),
  );

  const verdict = verifyAssertion(definition, assertion, { constants: new Map() });
  expect(verdict.kind).toBe(expected.violationTickCount ? 'violated' : 'holds');
  expect(verdict.trace?.ticks.length).toBe(expected.violationTickCount);
  return { verdict, findings };
}

async function assertRandomCases(grammar, checkResults) {
  const verdictCounts = { holds: 0, violated: 0 };
  const property = fc.property(createCaseArbitrary(grammar), (randomCase) => {
    const results = compareWithEnumeration(randomCase);
    verdictCounts[results.verdict.kind]++;
    checkResults?.(randomCase.xml, results);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUN_COUNT });
  if (process.env.RUNS) console.log(verdictCounts);
  expect(Math.min(verdictCounts.holds, verdictCounts.violated)).toBeGreaterThan(RUN_COUNT / 10);
}

test(
  'verdicts equal those of plain enumeration, and every counterexample is shortest and replays',
  () =>
    assertRandomCases(REPLAYABLE_GRAMMAR, (xml, { verdict, findings }) => {
      if (verdict.trace) expectReplay(xml, verdict.trace, verdict.assertedNodes);
      if (findings.failureTrace) expectReplay(xml, findings.failureTrace, []);
    }),
  TIMEOUT_MS,
);

test(
  "the reductions preserve verdicts under Nav2's controls and decorators",
  () => assertRandomCases(REDUCIBLE_GRAMMAR),
  TIMEOUT_MS,
);

test(
  'no assertion holds that some concrete value of an unknown one violates',
  async () => {
    let violationCount = 0;
    const property = fc.property(createCaseArbitrary(UNKNOWN_VALUE_GRAMMAR), ({ xml, terms, assertion }) => {
      const { definition } = new TreeLibrary({ registry }).loadText(xml);
      const { violationTickCount } = enumerateRuns(definition, terms);
      if (!violationTickCount) return;
      violationCount++;
      const verdict = verifyAssertion(definition, assertion, { constants: new Map() });
      if (verdict.kind !== 'undecided') expect(verdict.trace?.ticks.length).toBeLessThanOrEqual(violationTickCount);
    });
    await fc.assert(property, { seed: SEED, numRuns: RUN_COUNT });
    expect(violationCount).toBeGreaterThan(RUN_COUNT / 10);
  },
  TIMEOUT_MS,
);
