// Which world the page shows.
import { useState } from 'react';
import { navigate } from './route';
import type { WorldSummary } from './rpc/methods';
import { isPast, linkTo, type Worlds } from './rpc/worlds';
import { Empty } from './shared/controls';

const originals = ({ all }: Worlds) => all.filter(({ world }) => !isPast(world));

/** No other world stands in for one that the address names, nor displaces the one in view. */
export function useChosenWorld(worlds: Worlds | undefined, named: string | undefined): WorldSummary | undefined {
  const [shown, setShown] = useState<string>();
  const own = worlds ? originals(worlds).filter(({ node }) => node === worlds.node) : [];
  const find = (name: string | undefined) => own.find(({ world }) => world === name);
  const summary = named === undefined ? (find(shown) ?? own[0]) : find(named);
  if (summary && summary.world !== shown) {
    setShown(summary.world);
  }
  return summary;
}

export function WorldMenu({ worlds, chosen }: { worlds: Worlds; chosen: string | undefined }) {
  const listed = originals(worlds);
  return (
    listed.length > 0 && (
      <select
        aria-label="World"
        title={chosen}
        value={chosen ?? ''}
        onChange={(event) => navigate({ world: event.target.value, agent: undefined })}
      >
        {chosen === undefined && <option value="">choose a world</option>}
        {listed.map(({ world, node }) => (
          <option key={world} value={world}>
            {node === worlds.node ? world : `${world} (on ${node ?? 'no node'})`}
          </option>
        ))}
      </select>
    )
  );
}

/** Why there is nothing to watch. */
export function NoWorld({ worlds, named }: { worlds: Worlds; named: string | undefined }) {
  const listed = originals(worlds);
  const elsewhere = named === undefined ? listed[0] : listed.find(({ world }) => world === named);
  if (elsewhere) {
    const link = linkTo(elsewhere);
    return (
      <Empty>
        The world “{elsewhere.world}” {elsewhere.node ? `is on the node ${elsewhere.node}` : 'is waiting for a node'}.{' '}
        {link && <a href={link}>Open it there</a>}
      </Empty>
    );
  }
  return listed.length ? (
    <Empty>The daemon has no world “{named}”. Choose another above, or wait for it to be created.</Empty>
  ) : (
    <Empty>
      There is no world yet. Start one with <code>clockwork serve SCENARIO</code> or <code>world.create</code>.
    </Empty>
  );
}
