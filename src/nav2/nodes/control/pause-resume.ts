import { defineNode, type NodeType } from '../../../core/node-type.ts';
import { createInputPort } from '../../../core/ports.ts';
import { Status } from '../../../core/status.ts';
import { RosRunContext } from '../../../ros/client/run-context.ts';
import type { TypeCatalog } from '../../../ros/messages/type-catalog.ts';
import { rosNameType } from '../../../ros/nodes/ports.ts';

/** For each phase, the index of its child, and the phase that follows when that child succeeds or is absent. */
const PHASES = {
  resumed: { childIndex: 0, nextPhase: 'resumed' },
  paused: { childIndex: 1, nextPhase: 'paused' },
  pausing: { childIndex: 2, nextPhase: 'paused' },
  resuming: { childIndex: 3, nextPhase: 'resumed' },
} as const;

type Phase = keyof typeof PHASES;

export function definePauseResumeController(types: TypeCatalog): NodeType {
  return defineNode({
    id: 'PauseResumeController',
    kind: 'control',
    origin: 'nav2',
    children: [1, 4],
    description:
      'Runs its first child, which two services pause and resume. The optional children run while paused, on a pause, and on a resume.',
    ports: {
      pause_service_name: createInputPort(rosNameType, 'The `std_srvs/srv/Trigger` service that pauses.'),
      resume_service_name: createInputPort(rosNameType, 'The `std_srvs/srv/Trigger` service that resumes.'),
    },
    createState: () => ({ phase: 'resumed' as Phase }),
    create(node, ports, state) {
      const runContext = node.tree.getService(RosRunContext);
      const type = types.getServiceType('std_srvs/srv/Trigger');

      function createService(name: string, phase: Phase, findError: () => string | undefined): void {
        const service = runContext.session.transport.createService(name, type, (_request, sendResponse) => {
          const error = findError();
          if (!error) state.phase = phase;
          sendResponse(type.response.encode({ success: !error, message: error }));
          node.tree.wake();
        });
        runContext.addCleanup(() => service.close());
      }

      let hasServices = false;
      /** A name on the blackboard may be unset until the first tick. */
      function createServices(): void {
        if (hasServices) return;
        const [pauseName, resumeName] = [ports.pause_service_name.get(), ports.resume_service_name.get()];
        hasServices = true;
        createService(pauseName, 'pausing', () =>
          state.phase === 'paused' ? 'the node is paused already' : undefined,
        );
        createService(resumeName, 'resuming', () => (state.phase === 'paused' ? undefined : 'the node is not paused'));
      }

      if (ports.pause_service_name.peek() && ports.resume_service_name.peek()) createServices();
      const reset = (): void => void (state.phase = 'resumed');
      return {
        tick() {
          createServices();
          const { childIndex, nextPhase } = PHASES[state.phase];
          const activeChild = node.children[childIndex];
          for (const child of node.children) if (child !== activeChild) child.halt();
          const status = activeChild?.tick() ?? Status.SUCCESS;
          if (status === Status.RUNNING) return status;
          if (status === Status.FAILURE || state.phase === 'resumed') {
            reset();
            return status === Status.FAILURE ? status : Status.SUCCESS;
          }
          if (nextPhase !== state.phase) node.tree.wake();
          state.phase = nextPhase;
          return Status.RUNNING;
        },
        reset,
      };
    },
  });
}
