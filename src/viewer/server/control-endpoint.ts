import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { getErrorMessage } from '../../util/errors.ts';

const TOKEN_BYTES = 24;
/** A command is parsed between two ticks, so its size is limited. */
const MAX_BODY_BYTES = 16_384;

/** Returns a JSON value, or throws an error whose message is for the user. */
export type CommandHandler = (command: unknown) => unknown;

export interface ControlResponse {
  readonly statusCode: number;
  readonly body: unknown;
}

function createErrorResponse(statusCode: number, error: string): ControlResponse {
  return { statusCode, body: { error } };
}

/** Compares digests, because `timingSafeEqual` requires equal lengths. */
function isEqualInConstantTime(left: string, right: string): boolean {
  return timingSafeEqual(hash('sha256', left, 'buffer'), hash('sha256', right, 'buffer'));
}

/** Passes the debugger's commands from requests that have its random token to a handler. */
export class ControlEndpoint {
  private readonly token = randomBytes(TOKEN_BYTES).toHex();
  private readonly handleCommand: CommandHandler;

  constructor(handleCommand: CommandHandler) {
    this.handleCommand = handleCommand;
  }

  /** A browser sends a URL's fragment in no request and in no Referer header. */
  get urlFragment(): string {
    return `#token=${this.token}`;
  }

  /** The caller must have checked the Host and Origin headers. It never rejects. */
  async handleRequest(request: IncomingMessage): Promise<ControlResponse> {
    const { authorization = '', 'content-length': contentLength } = request.headers;
    if (!isEqualInConstantTime(authorization, `Bearer ${this.token}`))
      return createErrorResponse(401, 'The token is missing or incorrect. Open the address that the executor printed.');
    if (contentLength === undefined) return createErrorResponse(411, 'A command requires a Content-Length header.');
    if (Number(contentLength) > MAX_BODY_BYTES)
      return createErrorResponse(413, `The command has ${contentLength} bytes, but the limit is ${MAX_BODY_BYTES}.`);
    try {
      return { statusCode: 200, body: this.handleCommand(await json(request)) };
    } catch (error) {
      return createErrorResponse(400, getErrorMessage(error));
    }
  }
}
