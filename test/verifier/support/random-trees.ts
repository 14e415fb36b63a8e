import * as fc from 'fast-check';
import { defineNode } from '../../../src/core/node-type.ts';
import { createOutputPort } from '../../../src/core/ports.ts';
import { createFormat4Xml, createTreeXml, registry as defaultRegistry } from '../../support/trees.ts';

export const LEAF_STATUSES = {
  Act: ['SUCCESS', 'FAILURE', 'RUNNING'],
  Measure: ['SUCCESS', 'RUNNING'],
  List: ['SUCCESS', 'RUNNING'],
  Check: ['SUCCESS', 'FAILURE'],
  Query: ['SUCCESS', 'FAILURE', 'RUNNING'],
};

/** The values that an output of a leaf can have, by the ID of the leaf. */
export const LEAF_OUTPUTS = { Measure: [0, 1, '1'], List: [[], [0], [1, 0]] };

const defineLeaf = (id, kind, traits = {}) =>
  defineNode({ id, kind, description: '', ...traits, create: () => ({ tick: () => 'SUCCESS' }) });

export const registry = defaultRegistry.extend({
  nodes: [
    defineLeaf('Act', 'action'),
    ...Object.keys(LEAF_OUTPUTS).map((id) => defineLeaf(id, 'action', { ports: { output: createOutputPort('') } })),
    defineLeaf('Check', 'condition'),
    defineLeaf('Query', 'condition', { canBePending: true }),
  ],
});

const EXTERNAL_LEAVES = ['Act', 'Act', 'Act', 'Act', 'Check', 'Check', 'Check', 'Query'];
const REDUCIBLE_CONTROLS = [
  ...['Sequence', 'Fallback', 'ReactiveSequence', 'ReactiveFallback', 'PipelineSequence', 'Parallel', 'ParallelAll'],
  'Parallel success_count="1"',
];

/** Every kind of node whose behaviour a scenario can replay. The durations are short, so they can be enumerated. */
export const REPLAYABLE_GRAMMAR = {
  maxLeafCount: 6,
  leaves: [
    ...EXTERNAL_LEAVES,
    ...['AlwaysSuccess', 'AlwaysFailure', 'Script code="flag := 1 - flag"', 'ScriptCondition code="flag == 1"'],
    ...['Act _skipIf="flag"', 'Act _onFailure="flag := 1"', 'Act _onHalted="flag := 1"'],
    ...['Sleep msec="1"', 'Sleep msec="3"'],
  ],
  decorators: [
    ...['Inverter', 'ForceSuccess', 'RunOnce', 'KeepRunningUntilFailure', 'SingleTrigger', 'Repeat num_cycles="2"'],
    ...['RetryUntilSuccessful num_attempts="-1"', 'RetryUntilSuccessful num_attempts="2" delay_msec="1"'],
    ...['Timeout msec="2"', 'Timeout msec="3"', 'Delay delay_msec="2"', 'Inverter _while="flag == 0"'],
    ...['Precondition if="flag" else="RUNNING"', 'LoopInt queue="1;2"', 'SkipUnlessUpdated entry="flag"'],
  ],
  controls: [
    ...REDUCIBLE_CONTROLS,
    ...['SequenceWithMemory', 'Parallel success_count="2"', 'Parallel success_count="1" failure_count="1"'],
    ...['AsyncFallback', 'RoundRobin', 'IfThenElse', 'WhileDoElse', 'NonblockingSequence'],
  ],
  binaryControls: ['RecoveryNode number_of_retries="2"', 'Finally', 'TryCatch', 'TryCatch catch_on_halt="true"'],
};

/** Mostly the nodes that the verifier reduces, including those that it replaces by abstract behaviours. */
export const REDUCIBLE_GRAMMAR = {
  maxLeafCount: 6,
  leaves: [...EXTERNAL_LEAVES, 'Query', 'Query'],
  decorators: [
    'Inverter',
    'RateController',
    'DistanceController',
    'PathLongerOnApproach path="{path}"',
    'KeepRunningUntilFailure',
  ],
  controls: [...REDUCIBLE_CONTROLS, 'ReactiveSequence', 'PipelineSequence', 'WhileDoElse', 'NonblockingSequence'],
  binaryControls: ['RecoveryNode', 'RecoveryNode number_of_retries="0"', 'RecoveryNode reset_distance="1"'],
};

/** Nodes that write unknown values, and those that read them. */
export const UNKNOWN_VALUE_GRAMMAR = {
  maxLeafCount: 3,
  leaves: [
    ...['Act', 'Check', 'Measure output="{flag}"', 'Measure output="{flag}"', 'List output="{items}"'],
    ...['Script code="flag := \'1\'"', 'SetBlackboard output_key="flag" value="1"', 'Script code="items := [2, 0]"'],
    ...['ScriptCondition code="flag + flag == 2"', 'Act _failureIf="flag == 1"', 'Sleep msec="{flag}"'],
  ],
  decorators: [
    'Inverter _while="flag == 0"',
    'Loop queue="{items}" value="{flag}"',
    'Timeout msec="{flag}"',
    'Timeout msec="2"',
  ],
  controls: ['Sequence', 'Sequence', 'Fallback', 'ReactiveSequence', 'Parallel', 'PipelineSequence'],
  binaryControls: ['Finally', 'WhileDoElse'],
};

const MAX_DEPTH = 3;

function createNodeArbitrary(grammar, depth) {
  const createParent = (tags, minLength, maxLength) =>
    fc.record({
      tag: fc.constantFrom(...tags),
      children: fc.array(createNodeArbitrary(grammar, depth - 1), { minLength, maxLength }),
    });
  const leaf = fc.record({ tag: fc.constantFrom(...grammar.leaves), children: fc.constant([]) });
  if (depth === 0) return leaf;
  return fc.oneof(
    { arbitrary: leaf, weight: depth === MAX_DEPTH ? 0 : 9 },
    { arbitrary: createParent(grammar.decorators, 1, 1), weight: 3 },
    { arbitrary: createParent(grammar.controls, 2, 3), weight: 5 },
    { arbitrary: createParent(grammar.binaryControls, 2, 2), weight: 2 },
  );
}

const countLeaves = ({ children }) => children.reduce((sum, child) => sum + countLeaves(child), 0) || 1;

/** Names each node `n` plus its index in document order, and wraps the tree in a Sequence that initializes the keys. */
function formatTree(root) {
  const names = [];
  const formatNode = ({ tag, children }) => {
    const name = `n${names.length}`;
    names.push(name);
    return `<${tag} name="${name}">${children.map(formatNode).join('')}</${tag.split(' ')[0]}>`;
  };
  const body = `<Sequence><Script code="flag := 0; items := [1]"/>${formatNode(root)}</Sequence>`;
  return { xml: createFormat4Xml(createTreeXml('Main', body)), names };
}

const termArbitrary = fc.record({
  functionName: fc.constantFrom('running', 'succeeded', 'failed'),
  nodeIndex: fc.nat(1000),
  isNegated: fc.boolean(),
});

/** Generates the XML of a tree, and the terms of an assertion, which is their disjunction. */
export function createCaseArbitrary(grammar) {
  const rootArbitrary = createNodeArbitrary(grammar, MAX_DEPTH).filter(
    (root) => countLeaves(root) <= grammar.maxLeafCount,
  );
  return fc.tuple(rootArbitrary, fc.array(termArbitrary, { minLength: 1, maxLength: 3 })).map(([root, rawTerms]) => {
    const { xml, names } = formatTree(root);
    const terms = rawTerms.map(({ functionName, nodeIndex, isNegated }, index) => ({
      functionName,
      nodeName: names[nodeIndex % names.length],
      isNegated: isNegated || index === 0,
    }));
    const termTexts = terms.map((term) => `${term.isNegated ? '!' : ''}${term.functionName}('${term.nodeName}')`);
    return { xml, terms, assertion: termTexts.join(' || ') };
  });
}
