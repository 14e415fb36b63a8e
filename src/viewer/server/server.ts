import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getErrorMessage } from '../../util/errors.ts';
import { BrowserConnection } from './browser-connection.ts';
import { ControlEndpoint, type CommandHandler } from './control-endpoint.ts';
import { loadPage, PAGE_MEDIA_TYPES, type PageFiles } from './page.ts';
import type { UpdateStream } from './run-update-stream.ts';

const LOOPBACK_ADDRESS = '127.0.0.1';
/** Matches any port, because an SSH tunnel can change it. */
const LOOPBACK_HOST_PATTERN = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const MAX_CONNECTION_COUNT = 64;
/** How long `close` waits for pending updates to be sent. */
const CLOSE_TIMEOUT_MS = 300;

const RESPONSE_HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
  Connection: 'close',
};

/** The Host check prevents DNS rebinding, and the Origin check prevents cross-origin requests. */
function isSameOriginRequest({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST_PATTERN.test(host) && (origin === undefined || origin === `http://${host}`);
}

/** Serves the viewer's page and one UpdateStream, on the loopback interface. It is read-only until `enableControl`. */
export class ViewerServer {
  private readonly httpServer: Server = createServer((request, response) => this.handleRequest(request, response));
  private readonly connections = new Set<BrowserConnection>();
  private updateStream: UpdateStream | undefined;
  private controlEndpoint: ControlEndpoint | undefined;
  private readonly pageFiles: PageFiles;

  private constructor(pageFiles: PageFiles) {
    this.pageFiles = pageFiles;
    this.httpServer.maxConnections = MAX_CONNECTION_COUNT;
  }

  /** @param port 0 selects a free port */
  static async start(port: number): Promise<ViewerServer> {
    const server = new ViewerServer(await loadPage());
    try {
      await once(server.httpServer.listen(port, LOOPBACK_ADDRESS), 'listening');
    } catch (error) {
      const reason = (error as NodeJS.ErrnoException).code ?? getErrorMessage(error);
      throw new Error(
        `The viewer cannot listen on ${LOOPBACK_ADDRESS}:${port} (${reason}). Set viewer_port or --port to a free port.`,
        { cause: error },
      );
    }
    return server;
  }

  get url(): string {
    return `http://${LOOPBACK_ADDRESS}:${(this.httpServer.address() as AddressInfo).port}/`;
  }

  /** Accepts the debugger's commands, and returns the page's URL with the token that they require. */
  enableControl(handleCommand: CommandHandler): string {
    this.controlEndpoint = new ControlEndpoint(handleCommand);
    return this.url + this.controlEndpoint.urlFragment;
  }

  /** Replaces the run that all current and future connections receive. */
  setUpdateStream(updateStream: UpdateStream): void {
    this.updateStream = updateStream;
    for (const connection of this.connections) connection.setUpdateStream(updateStream);
  }

  /** Call it after appending events to the update stream. */
  sendPendingUpdates(): void {
    for (const connection of this.connections) connection.sendPendingUpdates();
  }

  sendHeartbeat(timeMs: number | undefined): void {
    for (const connection of this.connections) connection.sendHeartbeat(timeMs);
  }

  async close(): Promise<void> {
    for (const connection of this.connections) connection.end();
    const timeout = setTimeout(() => this.httpServer.closeAllConnections(), CLOSE_TIMEOUT_MS);
    await new Promise((resolve) => this.httpServer.close(resolve));
    clearTimeout(timeout);
  }

  private handleRequest(request: IncomingMessage, response: ServerResponse): void {
    const writeHead = (statusCode: number, mediaType = 'text/plain'): ServerResponse =>
      response.writeHead(statusCode, { ...RESPONSE_HEADERS, 'Content-Type': `${mediaType}; charset=utf-8` });
    const fileName = request.url?.slice(1).replace(/\?.*/, '') || 'index.html';
    const contents = this.pageFiles.get(fileName);
    if (!isSameOriginRequest(request))
      writeHead(403).end('The viewer accepts only same-origin requests to localhost.\n');
    else if (request.method === 'POST' && fileName === 'debug' && this.controlEndpoint)
      void this.controlEndpoint
        .handleRequest(request)
        .then(({ statusCode, body }) => writeHead(statusCode, 'application/json').end(JSON.stringify(body)));
    else if (request.method !== 'GET') writeHead(405).end('The viewer is read-only.\n');
    else if (fileName === 'events') this.addConnection(writeHead(200, 'text/event-stream'));
    else if (contents) writeHead(200, PAGE_MEDIA_TYPES[fileName as keyof typeof PAGE_MEDIA_TYPES]).end(contents);
    else {
      const segment = this.updateStream?.readSegment?.(Number(/^segments\/(\d+)$/.exec(fileName)?.[1]));
      if (segment) writeHead(200, 'application/gzip').end(segment);
      else writeHead(404).end('Not found.\n');
    }
  }

  private addConnection(response: ServerResponse): void {
    const connection = new BrowserConnection(response);
    this.connections.add(connection);
    response.on('close', () => this.connections.delete(connection));
    response.write('retry: 1000\n\n');
    if (this.updateStream) connection.setUpdateStream(this.updateStream);
  }
}
