// Switches one override on or off. `agent.override` replaces a whole list, so each change waits for
// the last and starts from what the daemon then says.
import type { Rpc } from '../../rpc/client';
import type { Explanation, Id } from '../../rpc/methods';

const LISTS = {
  ban_goals: ({ goals }: Explanation) => goals.filter(({ banned }) => banned),
  waive_requires: ({ actions }: Explanation) => actions.filter(({ waived }) => waived),
};

let last: Promise<unknown> = Promise.resolve();

export function setOverride(
  rpc: Rpc,
  { world, id }: { world: string; id: Id },
  list: keyof typeof LISTS,
  name: string,
  on: boolean,
): Promise<unknown> {
  const change = async (): Promise<unknown> => {
    const now = LISTS[list](await rpc.call('agent.explain', { world, id, tree_nodes: 0 }));
    const others = now.map((each) => each.name).filter((each) => each !== name);
    return rpc.call('agent.override', { world, ids: [id], [list]: on ? [...others, name] : others });
  };
  return (last = last.then(change, change));
}
