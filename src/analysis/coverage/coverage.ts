import { Status } from '../../core/status.ts';
import type { Tree } from '../../core/tree.ts';
import type { NodeDefinition } from '../../loader/definition.ts';
import { isWarningAllowed } from '../../loader/diagnostics.ts';
import type { SourceLocation } from '../../loader/source-file.ts';
import { findReachableStatuses, type TypesById } from './reachable-statuses.ts';

/** The statuses of one XML element, over all scenarios and all calls of its subtree. */
interface ElementRecord {
  readonly name: string;
  readonly location: SourceLocation;
  readonly reachableStatuses: Set<Status>;
  readonly returnedStatuses: Set<Status>;
}

export interface CoverageSummary {
  /** One for each node's start, and one for each SUCCESS and FAILURE that it can return. */
  readonly outcomeCount: number;
  readonly coveredCount: number;
  /** One line for each node with an uncovered outcome, in file order. */
  readonly uncoveredLines: readonly string[];
}

const OUTCOME_LABELS = [
  [Status.SUCCESS, 'never succeeded'],
  [Status.FAILURE, 'never failed'],
] as const;
/** The name in `_allow` that excludes a node. */
const EXCLUSION_NAME = 'uncovered';

/** Records which outcomes the nodes of the observed trees have had. */
export class Coverage {
  private readonly recordsByLocation = new Map<string, ElementRecord>();
  private readonly ignoredFile: string;

  /** @param ignoredFile the name of a source file whose nodes are not counted */
  constructor(ignoredFile: string) {
    this.ignoredFile = ignoredFile;
  }

  /**
   * Records the statuses of `tree`, until the result is disposed.
   *
   * @param declaredTypes the types that placeholders have replaced in `tree`
   */
  observeTree(tree: Tree, declaredTypes: TypesById): Disposable {
    const records = tree.nodes.map(({ info }) => this.findRecord(info as NodeDefinition));
    const stopListening = tree.listen((event) => {
      if (event.type === 'transition' && event.to !== Status.IDLE && event.to !== Status.SKIPPED)
        records[event.node]?.returnedStatuses.add(event.to);
    });
    return {
      [Symbol.dispose]() {
        stopListening();
        // The ports of a node can be read only now, when the run has written their entries.
        findReachableStatuses(tree, declaredTypes).forEach((statuses, index) => {
          for (const status of statuses) records[index]?.reachableStatuses.add(status);
        });
      },
    };
  }

  getSummary(): CoverageSummary {
    const records = [...this.recordsByLocation.values()].sort(
      ({ location: left }, { location: right }) => left.file.localeCompare(right.file) || left.offset - right.offset,
    );
    let [outcomeCount, coveredCount] = [0, 0];
    const uncoveredLines: string[] = [];
    for (const { name, location, reachableStatuses, returnedStatuses } of records) {
      const outcomes = OUTCOME_LABELS.filter(([status]) => reachableStatuses.has(status));
      const missingLabels = outcomes.filter(([status]) => !returnedStatuses.has(status)).map(([, label]) => label);
      outcomeCount += 1 + outcomes.length;
      if (returnedStatuses.size === 0) uncoveredLines.push(`${location} ${name} never ran`);
      else coveredCount += 1 + outcomes.length - missingLabels.length;
      if (returnedStatuses.size > 0 && missingLabels.length > 0)
        uncoveredLines.push(`${location} ${name} ${missingLabels.join(' and ')}`);
    }
    return { outcomeCount, coveredCount, uncoveredLines };
  }

  private findRecord({ name, location, attributes }: NodeDefinition): ElementRecord | undefined {
    if (location.file === this.ignoredFile || isWarningAllowed(attributes, EXCLUSION_NAME)) return undefined;
    return this.recordsByLocation.getOrInsertComputed(String(location), () => ({
      name,
      location,
      reachableStatuses: new Set(),
      returnedStatuses: new Set(),
    }));
  }
}
