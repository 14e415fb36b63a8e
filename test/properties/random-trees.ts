import * as fc from 'fast-check';

const CONTROLS = [
  'Sequence',
  'AsyncSequence',
  'SequenceWithMemory',
  'ReactiveSequence',
  'Fallback',
  'AsyncFallback',
  'ReactiveFallback',
  'PipelineSequence',
  'RoundRobin',
  'Parallel',
  'Parallel success_count="1"',
  'Parallel success_count="1" failure_count="1"',
  'ParallelAll',
  'TryCatch',
  'TryCatch catch_on_halt="true"',
];
const DECORATORS = [
  'Inverter',
  'ForceSuccess',
  'ForceFailure',
  'Retry num_attempts="3"',
  'Repeat num_cycles="2"',
  'KeepRunningUntilFailure',
  'Timeout msec="150"',
  'Delay delay_msec="60"',
  'RunOnce',
  'Precondition if="n != 1"',
  'LoopInt queue="1;2"',
  'SkipUnlessUpdated entry="n"',
  'WaitValueUpdate entry="n"',
];
const FIXED_ARITY_CONTROLS = [
  ['IfThenElse', 3],
  ['WhileDoElse', 2],
  ['WhileDoElse', 3],
  ['RecoveryNode', 2],
  ['Finally', 2],
  ['Switch2 variable="{n}" case_1="0" case_2="1"', 3],
];
const CONDITIONS = [
  '_skipIf="n == 1"',
  '_while="n != 2"',
  '_onlyIf="n != 0"',
  '_onStart="n = n == 0 ? 1 : 0"',
  '_failureIf="n == 0"',
  '_successIf="n == 2"',
  '_post="n = n == 2 ? 0 : n + 1"',
  '_onHalted="n = 0"',
];

/** Generates the XML of random trees over all control nodes and decorators. They read the key `n`, which holds 0, 1 or 2. */
export function createTreeArbitrary(leafArbitrary) {
  const conditionArbitrary = fc.oneof({ weight: 4, arbitrary: fc.constant('') }, fc.constantFrom(...CONDITIONS));
  const createParent = (openingTag, children) =>
    fc
      .tuple(openingTag, conditionArbitrary, children)
      .map(([tag, script, childXml]) => `<${tag} ${script}>${childXml.join('')}</${tag.split(' ')[0]}>`);
  const createLevel = (depth) => {
    const leafWithCondition = fc
      .tuple(leafArbitrary, conditionArbitrary)
      .map(([xml, script]) => xml.replace(/\/>$/, ` ${script}/>`));
    if (depth === 0) return leafWithCondition;
    const child = createLevel(depth - 1);
    const createChildren = (minLength, maxLength = minLength) => fc.array(child, { minLength, maxLength });
    return fc.oneof(
      { weight: depth < 4 ? 3 : 0, arbitrary: leafWithCondition },
      { weight: 4, arbitrary: createParent(fc.constantFrom(...CONTROLS), createChildren(2, 4)) },
      { weight: 2, arbitrary: createParent(fc.constantFrom(...DECORATORS), createChildren(1)) },
      fc.oneof(
        ...FIXED_ARITY_CONTROLS.map(([tag, childCount]) => createParent(fc.constant(tag), createChildren(childCount))),
      ),
    );
  };
  return createLevel(4);
}
