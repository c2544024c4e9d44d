// Looking for agents in a world of any size.
import { isNotFound, type Rpc } from './client';
import type { Agent, Id, Methods } from './methods';

export function hasAgent(rpc: Rpc, world: string, id: Id): Promise<boolean> {
  return rpc.call('agent.get', { world, id, fields: [] }).then(
    () => true,
    (error: unknown) => (isNotFound(error) ? false : Promise.reject(error)),
  );
}

/** The first `limit` that match. In a large world, a page of agent.list can end before it finds any. */
export async function findAgents(rpc: Rpc, query: Methods['agent.list'][0] & { limit: number }): Promise<Agent[]> {
  const found: Agent[] = [];
  let cursor: string | undefined;
  do {
    const page = await rpc.call('agent.list', { ...query, limit: query.limit - found.length, cursor });
    found.push(...page.agents);
    cursor = page.cursor ?? undefined;
  } while (cursor !== undefined && found.length < query.limit);
  return found;
}
