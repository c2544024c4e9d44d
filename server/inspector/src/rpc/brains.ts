// The names in the daemon's library.
import type { Rpc } from './client';

/** Each brain's version, by name. */
export async function listBrains(rpc: Rpc): Promise<Map<string, number>> {
  const versions = new Map<string, number>();
  let cursor: string | undefined;
  do {
    const page = await rpc.call('brain.list', { cursor });
    page.brains.forEach(({ name, version }) => versions.set(name, version));
    cursor = page.cursor ?? undefined;
  } while (cursor !== undefined);
  return versions;
}
