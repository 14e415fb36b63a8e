import type { IndexedRun } from '../indexed-run.ts';
import { LiveRun } from '../live-run.ts';

/** The part of the page's state that the URL's fragment contains. */
export interface Address {
  readonly runId?: string;
  readonly offset?: number;
  readonly nodeIndex?: number;
}

/** A recording contains one run, which needs no ID. */
export function getRunId(run: IndexedRun): string | undefined {
  return run instanceof LiveRun ? run.id : undefined;
}

export function parseAddress(fragment: string): Address {
  const parameters = new URLSearchParams(fragment.slice(1));
  const parseInteger = (name: string): number | undefined =>
    /^\d+$/.test(parameters.get(name) ?? '') ? Number(parameters.get(name)) : undefined;
  return { runId: parameters.get('run') ?? undefined, offset: parseInteger('event'), nodeIndex: parseInteger('node') };
}

export function formatAddress({ runId, offset, nodeIndex }: Address): string {
  if (offset === undefined) return '';
  const parameters = Object.entries({ run: runId, event: offset, node: nodeIndex });
  return `#${parameters.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)).join('&')}`;
}
