import type { Behaviour } from '../../core/behaviour.ts';
import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, type Input } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { createListType, integerType } from '../../core/value-types.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';

/** For each server, its actions and the names of the error codes that a recovery can resolve. */
const RECOVERABLE_ERRORS: Readonly<Record<string, { actionNames: string[]; errorNames: string[] }>> = {
  Controller: {
    actionNames: ['FollowPath'],
    errorNames: ['UNKNOWN', 'PATIENCE_EXCEEDED', 'FAILED_TO_MAKE_PROGRESS', 'NO_VALID_CONTROL'],
  },
  Planner: {
    actionNames: ['ComputePathToPose', 'ComputePathThroughPoses'],
    errorNames: ['UNKNOWN', 'TIMEOUT', 'NO_VALID_PATH'],
  },
  Route: {
    actionNames: ['ComputeRoute', 'ComputeAndTrackRoute'],
    errorNames: ['UNKNOWN', 'TIMEOUT', 'NO_VALID_ROUTE'],
  },
  Smoother: {
    actionNames: ['SmoothPath'],
    errorNames: ['UNKNOWN', 'TIMEOUT', 'SMOOTHED_PATH_IN_COLLISION', 'FAILED_TO_SMOOTH_PATH'],
  },
};

const errorCodePort = createInputPort(integerType, 'The error code. An unset key reads as 0.');

/** Succeeds if `errorCode` is one of `getCodes()`. */
function createErrorCodeCondition(errorCode: Input<number>, getCodes: () => readonly unknown[]): Behaviour {
  return {
    tick: () => (getCodes().includes(errorCode.peek() ?? 0) ? Status.SUCCESS : Status.FAILURE),
    explainFailure: () => ({
      reason: 'false',
      message: `the code is ${errorCode.peek() ?? 0}, not one of ${getCodes().join(', ')}`,
    }),
  };
}

const AreErrorCodesPresent = defineNode({
  id: 'AreErrorCodesPresent',
  kind: 'condition',
  origin: 'nav2',
  description: 'Succeeds if an error code is in a list.',
  ports: {
    error_code: errorCodePort,
    error_codes_to_check: createInputPort(createListType(integerType), 'The codes, separated by semicolons.'),
  },
  create: (_node, ports) => createErrorCodeCondition(ports.error_code, () => ports.error_codes_to_check.get()),
});

export function createErrorCodeNodes(types: TypeCatalog): NodeType[] {
  const recoveryConditions = Object.entries(RECOVERABLE_ERRORS).map(([serverLabel, { actionNames, errorNames }]) =>
    defineNode({
      id: `WouldA${serverLabel}RecoveryHelp`,
      kind: 'condition',
      origin: 'nav2',
      description: `Succeeds if the ${serverLabel.toLowerCase()} server's error code is one of ${errorNames.join(', ')}.`,
      ports: {
        error_code: errorCodePort,
        error_codes_to_check: createOptionalInputPort(createListType(integerType), 'Ignored, as in Nav2.'),
      },
      create(_node, ports) {
        const resultTypes = actionNames.map((name) => types.getActionType(`nav2_msgs/action/${name}`).result);
        const codes = resultTypes.flatMap(({ constants }) => errorNames.flatMap((name) => constants.get(name) ?? []));
        return createErrorCodeCondition(ports.error_code, () => codes);
      },
    }),
  );
  return [AreErrorCodesPresent, ...recoveryConditions];
}
