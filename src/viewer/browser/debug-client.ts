import type { DebugCommand, DebugState } from '../../debugger/commands.ts';

const TOKEN_KEY = 'token';

/** Moves the token from the URL to the tab's storage, so that a copied link does not grant control. */
export function takeToken(): string | undefined {
  const token = new URLSearchParams(location.hash.slice(1)).get(TOKEN_KEY);
  if (location.protocol !== 'http:') return undefined;
  if (token !== null) {
    sessionStorage.setItem(TOKEN_KEY, token);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return sessionStorage.getItem(TOKEN_KEY) ?? undefined;
}

/** Rejects with the server's message if the command is refused. */
export async function sendCommand(token: string, command: DebugCommand): Promise<DebugState> {
  const request = { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(command) };
  const response = await fetch('debug', request).catch((cause: unknown) => {
    throw new Error('The executor is not reachable.', { cause });
  });
  if (response.status === 405) throw new Error('The debugger is not enabled.');
  const body: unknown = await response.json();
  if (!response.ok) throw new Error((body as { error: string }).error);
  return body as DebugState;
}
