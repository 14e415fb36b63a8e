import { FatalFailure, type Failure } from '../../core/failure.ts';
import { createOptionalInputPort, type Input } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { createEnumType } from '../../core/value-types.ts';

export type NoDataInput = Input<'FAILURE' | 'SUCCESS' | undefined>;

/** Creates the port `if_no_data`. Without `defaultStatus`, the run stops if it is omitted. */
export function createNoDataPort(dataName: string, defaultStatus?: 'FAILURE') {
  const description = `The result when ${dataName} is missing or stale.${defaultStatus ? '' : ' If omitted, the run stops.'}`;
  return createOptionalInputPort(createEnumType('FAILURE', 'SUCCESS'), description, defaultStatus);
}

/** Returns the status that `if_no_data` specifies. If it is unset, throws to stop the run. */
export function resolveNoData(node: TreeNode, noDataInput: NoDataInput, failure: Failure): Status {
  const status = noDataInput.get();
  if (status) return status === Status.SUCCESS ? status : node.fail(failure);
  const message = `${failure.message.replace(/\.$/, '')}. Start its publisher, or set if_no_data to FAILURE or SUCCESS.`;
  throw new FatalFailure({ ...failure, message });
}
