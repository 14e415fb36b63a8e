import type { Debugger } from '../debugger/debugger.ts';
import type { Groot2Server } from '../debugger/groot2/server.ts';
import type { Transport } from '../ros/transport/transport.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import type { Logger } from '../util/logger.ts';

/** Connects the viewer to the debugger. */
export interface ViewerControl {
  readonly handleCommand: (command: unknown) => unknown;
  /** @param url contains the token */
  printAddress(url: string): void;
}

/** Owns a node's debugger and its Groot2 servers. Their modules are loaded only if they are enabled. */
export class DebugServices {
  debugger: Debugger | undefined;
  private readonly servers = new Set<{ server: Groot2Server; acceptsRun: () => boolean }>();
  private readonly transport: Transport;
  private readonly groot2Address: string;

  constructor(transport: Transport, groot2Address: string) {
    this.transport = transport;
    this.groot2Address = groot2Address;
  }

  /** @param terminalLog receives the token, which the transport's log would publish on /rosout. By default, stderr does. */
  async startDebugger(pausesBeforeFirstTick: boolean, terminalLog?: Logger): Promise<ViewerControl> {
    const { Debugger } = await import('../debugger/debugger.ts');
    const nodeDebugger = (this.debugger = new Debugger(pausesBeforeFirstTick));
    return {
      handleCommand: (command) => nodeDebugger.executeCommand(command),
      printAddress(url) {
        const line = `The debugger is at ${url}`;
        if (terminalLog) terminalLog.info(line);
        else process.stderr.write(`${line}\n`);
      },
    };
  }

  /**
   * Call it after `startDebugger`. Disposing of the result closes the server before `close` does.
   *
   * @param acceptsRun called when a run starts
   */
  async startGroot2Server(port: number, acceptsRun = () => true): Promise<Disposable> {
    const { Groot2Server } = await import('../debugger/groot2/server.ts');
    const { clock, log } = this.transport;
    const server = await Groot2Server.start({ address: this.groot2Address, port, debugger: this.debugger, clock, log });
    const item = { server, acceptsRun };
    this.servers.add(item);
    return { [Symbol.dispose]: () => void (this.servers.delete(item) && server.close()) };
  }

  /** Call it before the first tick of `run`, after its observers have subscribed. */
  attachRun(run: TreeRun): void {
    this.debugger?.attachRun(run);
    for (const { server, acceptsRun } of this.servers) if (acceptsRun()) server.attachRun(run);
  }

  close(): void {
    for (const { server } of this.servers) server.close();
    this.servers.clear();
  }
}
