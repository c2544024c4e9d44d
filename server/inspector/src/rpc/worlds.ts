// The daemon's worlds, or a fleet's.
import type { Rpc } from './client';
import type { WorldSummary } from './methods';

const PAST = /~past-[0-9a-z]+$/;

export interface Worlds {
  all: WorldSummary[];
  /** This daemon's address, if it is a node of a fleet. */
  node?: string;
}

export async function listWorlds(rpc: Rpc): Promise<Worlds> {
  const [{ node }, first] = await rpc.together(() =>
    Promise.all([rpc.call('server.info', {}), rpc.call('world.list', {})]),
  );
  const all = first.worlds;
  for (let { cursor } = first; cursor !== null;) {
    const page = await rpc.call('world.list', { cursor });
    all.push(...page.worlds);
    cursor = page.cursor;
  }
  return { all, node };
}

/** The page of the node that has the world, if that serves one. */
export function linkTo({ world, http }: WorldSummary): string | undefined {
  return http && /^https?:\/\//.test(http) ? `${http}#${new URLSearchParams({ world })}` : undefined;
}

/** It starts as its original's does, so that a token for a prefix allows it. */
export function nameForPast(world: string): string {
  return `${world}~past-${Math.random().toString(36).slice(2, 10)}`;
}

/** Whether it is a copy that some page has made. */
export function isPast(world: string): boolean {
  return PAST.test(world);
}
