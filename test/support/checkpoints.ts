import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { CheckpointFile } from '../../src/runtime/checkpoint/file.ts';
import { startServiceCall } from './services.ts';
import { createTempDirectory } from './trees.ts';

/** The node of `serve` on a TestNetwork, with its own `checkpoint_dir`. Disk writes progress only while a test awaits. */
export class CheckpointedExecutor {
  /** @param checkpointBytes the initial contents of the checkpoint */
  constructor(network, checkpointBytes = undefined, parameters = {}) {
    const directory = parameters.checkpoint_dir ?? createTempDirectory();
    this.network = network;
    this.path = join(directory, 'bt_executor.checkpoint');
    if (checkpointBytes) writeFileSync(this.path, checkpointBytes);
    using readState = jest.spyOn(CheckpointFile.prototype, 'readState');
    Object.assign(this, network.startExecutor({ checkpoint_dir: directory, ...parameters }));
    this.file = readState.mock.contexts[0];
  }

  readBytes() {
    return existsSync(this.path) ? readFileSync(this.path) : undefined;
  }

  /** Waits for the pending writes, and for those that they cause. */
  async flushWrites() {
    for (let index = 0; index < 2; index++) await this.file.enqueueJob(() => {});
  }

  async advance(durationMs) {
    for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 10) {
      this.network.advance(10);
      await this.flushWrites();
    }
  }

  async advanceUntil(isDone) {
    for (let stepCount = 0; !isDone(); stepCount++) {
      if (stepCount === 10_000) throw new Error(`The condition is still false. Log:\n${this.network.logs.join('\n')}`);
      await this.advance(10);
    }
  }

  async callService(name, typeName = undefined, request = undefined) {
    const call = startServiceCall(this.network, `/bt_executor/${name}`, typeName, request);
    await this.advanceUntil(() => call.response);
    return call.response;
  }

  /** Returns the checkpoint as a SIGKILL would leave it, and releases the file. The network must not advance again. */
  async kill() {
    const bytes = this.readBytes();
    await this.flushWrites();
    await this.file[Symbol.asyncDispose]();
    return bytes;
  }
}
