// The entry point of the worker thread that parses large inputs. An exception ends the thread, and fails its job.
import { parentPort } from 'node:worker_threads';
import { encodeChunks } from '../util/chunked-clone.ts';
import { getCloneContext, runParser, type ParsedFile, type ParseRequest } from './parsers.ts';

parentPort?.on('message', (request: ParseRequest) => {
  const result = runParser(request);
  // The line offsets are computed on first use, which must not be on the main thread.
  if (request.kind === 'tree') (result as ParsedFile).source?.getLineAndColumn(0);
  const bytes = encodeChunks(result, getCloneContext(request));
  parentPort?.postMessage(bytes, [bytes.buffer as ArrayBuffer]);
});
