import type { NodeType } from '../core/node-type.ts';
import { IfThenElse, WhileDoElse } from './control/branching.ts';
import { Finally } from './control/finally.ts';
import { Parallel, ParallelAll } from './control/parallel.ts';
import { PipelineSequence } from './control/pipeline-sequence.ts';
import { ReactiveFallback, ReactiveSequence } from './control/reactive.ts';
import { sequenceNodes, SequenceStar } from './control/sequence.ts';
import { switchNodes } from './control/switch.ts';
import { TryCatch } from './control/try-catch.ts';
import { blackboardCheckNodes } from './decorator/blackboard-check.ts';
import { Delay } from './decorator/delay.ts';
import { loopNodes } from './decorator/loop.ts';
import { Precondition } from './decorator/precondition.ts';
import { format3RepeatingNodes, repeatingNodes } from './decorator/repeating.ts';
import { RunOnce } from './decorator/run-once.ts';
import { statusMapNodes } from './decorator/status-map.ts';
import { Timeout } from './decorator/timeout.ts';
import { entryUpdateNodes } from './entry-updates.ts';
import { basicLeaves } from './leaf/basic.ts';
import { SetBlackboard, UnsetBlackboard } from './leaf/blackboard.ts';

export const builtInNodes: readonly NodeType[] = [
  ...sequenceNodes,
  ReactiveFallback,
  ReactiveSequence,
  Parallel,
  ParallelAll,
  IfThenElse,
  WhileDoElse,
  ...switchNodes,
  TryCatch,
  Finally,
  PipelineSequence,
  ...statusMapNodes,
  ...repeatingNodes,
  Timeout,
  Delay,
  RunOnce,
  Precondition,
  ...loopNodes,
  ...entryUpdateNodes,
  ...basicLeaves,
  SetBlackboard,
  UnsetBlackboard,
];

/** The nodes that only format 3 has, or that behave differently in it. */
export const format3Nodes: readonly NodeType[] = [SequenceStar, ...format3RepeatingNodes, ...blackboardCheckNodes];
