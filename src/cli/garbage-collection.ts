import { setFlagsFromString } from 'node:v8';

/**
 * Keeps V8's young generation at its current size of a few megabytes. The pause of a minor garbage collection is
 * proportional to the surviving bytes, and at the default maximum it is 10 to 20 ms while a large tree loads.
 *
 * Also keeps most of a collection on the main thread: on a busy computer, a pause would wait for the helper threads.
 * The old generation keeps V8's default growth. A lower limit saves memory, but its additional collections delay a guard.
 *
 * Call it after the command's modules have been loaded, because a flag change invalidates V8's code caches. The flags
 * apply to the whole process, so the library API does not set them.
 */
export function shortenCollectionPauses(): void {
  // V8 reads --max-semi-space-size only at start-up.
  setFlagsFromString('--semi-space-growth-factor=1');
  for (const phase of ['concurrent-marking', 'parallel-scavenge', 'parallel-compaction', 'parallel-pointer-update'])
    setFlagsFromString(`--no-${phase}`);
}
