// The Watch tab: what to show on the left, the map and the charts, and the followed agent.
import './watch.css';
import { useCallback, useState } from 'react';
import { usePoll } from '../rpc/hooks';
import type { WorldSummary } from '../rpc/methods';
import { Charts } from './Charts';
import { Filters } from './Filters';
import { Finder } from './Finder';
import { Legend } from './Legend';
import { Spawner } from './Spawner';
import { Splitter } from './Splitter';
import { AgentPanel } from './agent/AgentPanel';
import { useFollowed } from './agent/followed';
import { useBrainNames } from './brains';
import { WorldFacts } from './facts/WorldFacts';
import { MapView } from './map/MapView';
import type { Sample, Selection } from './map/feed';
import { Scrubber } from './past/Scrubber';
import type { Past } from './past/usePast';
import type { Placing } from './placing';
import { useSession } from './session';

const WORLD_MS = 1000;

interface Props {
  /** The one that is shown: the live world, or a copy of its past. */
  summary: WorldSummary;
  live: WorldSummary;
  past: Past;
  agent: string | null;
  visible: boolean;
}

export function Watch({ summary, live, past, agent, visible }: Props) {
  const { rpc, world, readOnly } = useSession();
  const [selection, setSelection] = useState<Selection>({ by: 'action' });
  const [sample, setSample] = useState<Sample>({});
  const [width, setWidth] = useState<number>();
  const [placing, askPlace] = useState<Placing>();
  const followed = useFollowed(visible ? agent : null);
  const getWorld = useCallback(() => rpc.call('world.get', { world, hash: false }), [rpc, world]);
  const { brains = {} } = usePoll(rpc, visible ? getWorld : null, WORLD_MS).value ?? {};
  const brainNames = useBrainNames(Object.keys(brains), visible);
  return (
    <div className="watch">
      <aside className="side">
        <Finder />
        {!readOnly && <Spawner brains={brainNames} askPlace={askPlace} />}
        <Legend sample={sample} selection={selection} onChange={setSelection} />
        <Filters brains={brains} sample={sample} selection={selection} onChange={setSelection} />
      </aside>
      <div className="stage">
        <MapView
          hasLevel={summary.level !== undefined}
          selection={selection}
          view={sample.view}
          followed={followed.error ? undefined : followed.value}
          visible={visible}
          placing={placing}
          askPlace={askPlace}
          onSample={setSample}
        />
        {visible && <Scrubber live={live} past={past} agent={agent} />}
      </div>
      <Charts key={world} visible={visible} />
      <aside className="panel" style={{ width }}>
        <Splitter onResize={setWidth} />
        {agent === null ? (
          <div className="scroll">
            <div className="invitation">
              <h2>Follow an agent</h2>
              <p className="muted">Click one on the map, or find it by its id, to see what it thinks and why.</p>
            </div>
            {visible && <WorldFacts />}
          </div>
        ) : (
          <AgentPanel
            id={agent}
            followed={followed}
            tickRate={summary.tick_rate}
            brains={brainNames}
            askPlace={askPlace}
          />
        )}
      </aside>
    </div>
  );
}
