import { TestNetwork } from '../support/test-network.ts';

/** Starts `serve` under virtual time with the debugger. If `isPaused` is true, each run pauses before its first tick. */
export async function startDebuggedExecutor(isPaused = true) {
  const network = new TestNetwork();
  const events = [];
  const executor = network.startExecutor({ observers: [{ createListener: () => (event) => events.push(event) }] });
  const { debugServices } = executor.node;
  await debugServices.startDebugger(isPaused);
  const getState = () => debugServices.debugger.executeCommand({ type: 'getState' });
  const executeCommand = (type, fields = {}) => {
    debugServices.debugger.executeCommand({ type, runNumber: getState().runNumber, ...fields });
    network.advance(200);
    return getState();
  };
  const startTree = (xml) => {
    const { runNumber } = getState();
    const goal = executor.send(xml);
    network.advanceUntil(() => getState().runNumber > runNumber);
    network.advance(200);
    return goal;
  };
  const addBreakpoint = (kind, fields = {}) => executeCommand('addBreakpoint', { breakpoint: { kind, ...fields } });
  return { ...executor, network, events, debugServices, getState, executeCommand, addBreakpoint, startTree };
}

/** Waits until `run --debug` has paused, and returns the address that it printed on `terminal`. */
export async function waitForDebuggerUrl(terminal) {
  while (!terminal.getOutput().includes('is paused')) await new Promise((resolve) => setTimeout(resolve, 20));
  return /http:\S+#token=\w+/.exec(terminal.getOutput())[0];
}
