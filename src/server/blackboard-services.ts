import { parsePayloadInSteps } from '../library/parsers.ts';
import type { Closable, Transport } from '../ros/transport/transport.ts';
import type { ControlResult } from '../runtime/pause-controller.ts';
import type { RunScheduler } from '../runtime/run-scheduler.ts';
import { TaskQueue } from '../runtime/task-queue.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Steps } from '../util/steps.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { escapeControlCharacters, truncateText } from '../util/text.ts';
import { formatBlackboard } from './blackboard-yaml.ts';
import { MAX_PAYLOAD_KEY_COUNT_DURING_RUN as MAX_KEY_COUNT } from './goal-loader.ts';
import { NO_RUN_MESSAGE } from './pause-services.ts';

const MAX_KEY_LENGTH = 200;
const MAX_SUGGESTION_CANDIDATE_COUNT = 1000;

type SendResponse = (response: ControlResult & { readonly blackboard?: string }) => void;

function checkKeyCount(keyCount: number): void {
  if (keyCount > MAX_KEY_COUNT) throw new Error(`Expected at most ${MAX_KEY_COUNT} keys, found ${keyCount}.`);
}

function* readEntries({ tree }: TreeRun, { keys }: { keys: string[] }, sendResponse: SendResponse): Steps {
  checkKeyCount(keys.length);
  const values = tree.board.getValues();
  const { set: setKeys = [], unset: [unsetKey] = [] } = Object.groupBy(keys, (key) =>
    Object.hasOwn(values, key) ? 'set' : 'unset',
  );
  const entries = keys.length === 0 ? values : Object.fromEntries(setKeys.map((key) => [key, values[key]]));
  const blackboard = yield* formatBlackboard(entries);
  if (unsetKey === undefined) return sendResponse({ success: true, message: '', blackboard });
  const suggestion = formatSuggestion(unsetKey, Object.keys(values).slice(0, MAX_SUGGESTION_CANDIDATE_COUNT));
  const message = `The blackboard has no "${truncateText(unsetKey, MAX_KEY_LENGTH)}".${suggestion}`;
  sendResponse({ success: false, message, blackboard });
}

function* writeEntries(run: TreeRun, { blackboard }: { blackboard: string }, sendResponse: SendResponse): Steps {
  const { payload, keyCount } = yield* parsePayloadInSteps(blackboard);
  checkKeyCount(keyCount);
  if (run.hasEnded) throw new Error(`${run.tree.id} has ended.`);
  const warnings = run.writePayload(payload);
  run.saveCheckpoint((errors) =>
    sendResponse({ success: errors.length === 0, message: [...errors, ...warnings].join('\n') }),
  );
}

/** Serves `~/get_blackboard` and `~/set_blackboard` for the active run of `scheduler`, without stalling that run. */
export function createBlackboardServices(transport: Transport, scheduler: RunScheduler): Closable[] {
  const queue = new TaskQueue(transport.clock, () => scheduler.hasRuns);
  function createService<Request>(
    name: string,
    typeName: string,
    handleRequest: (run: TreeRun, request: Request, sendResponse: SendResponse) => Steps,
  ): Closable {
    const type = transport.types.getServiceType(typeName);
    function* processRequest(bytes: Uint8Array, sendResponse: SendResponse): Steps {
      try {
        yield;
        const run = scheduler.activeRun;
        if (!run) throw new Error(NO_RUN_MESSAGE);
        yield* handleRequest(run, type.request.decode<Request>(bytes), sendResponse);
      } catch (error) {
        sendResponse({ success: false, message: getErrorMessage(error) });
      }
    }
    return transport.createService(name, type, (bytes, respond) => {
      const sendResponse: SendResponse = (response) =>
        respond(type.response.encode({ ...response, message: escapeControlCharacters(response.message) }));
      queue.enqueue(processRequest(bytes, sendResponse));
    });
  }
  return [
    createService('~/get_blackboard', 'bt_executor/srv/GetBlackboard', readEntries),
    createService('~/set_blackboard', 'bt_executor/srv/SetBlackboard', writeEntries),
    { close: () => queue.close(new Error('The executor is shutting down.')) },
  ];
}
