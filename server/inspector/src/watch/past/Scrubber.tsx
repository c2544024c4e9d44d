// The live world's recent past, with what the followed agent did in it. A click goes there.
import './past.css';
import { useCallback, useEffect, useRef, useState } from 'react';
import { usePoll } from '../../rpc/hooks';
import type { WorldSummary } from '../../rpc/methods';
import { count } from '../format';
import { Palette } from '../map/colours';
import { useSession } from '../session';
import { lanesOf, type Lanes } from './lanes';
import type { Past } from './usePast';

const LANES_MS = 1000;
const SETTLE_MS = 150;
const KEPT_SECONDS = 60;
// The window of a running world moves on while the page asks.
const LEAD_SECONDS = 2;

const palette = new Palette();

interface Props {
  live: WorldSummary;
  past: Past;
  agent: string | null;
}

function useLanes(world: string, id: string | null, now: number): Lanes {
  const { rpc } = useSession();
  const read = useCallback(
    () =>
      rpc.together(() =>
        Promise.all([
          rpc.call('agent.history', { world, id: id ?? '' }),
          rpc.call('agent.get', { world, id: id ?? '', fields: ['actions'] }),
        ]),
      ),
    [rpc, world, id],
  );
  const { value, error } = usePoll(rpc, id === null ? null : read, LANES_MS);
  if (!value || error) {
    return new Map();
  }
  const [{ history }, { actions = [] }] = value;
  return lanesOf(history, actions, now);
}

function Lane({ name, lanes, first, last }: { name: string; lanes: Lanes; first: number; last: number }) {
  const share = (tick: number) => (100 * (Math.min(Math.max(tick, first), last) - first)) / (last - first || 1);
  const shown = lanes.get(name)?.filter(({ to }) => to >= first) ?? [];
  return (
    <>
      <span className="clip muted">{name}</span>
      <div className="lane" role="list" aria-label={`Lane ${name}`}>
        {shown.map(({ from, to, name, title, failed }, index) => (
          <span
            key={index}
            role="listitem"
            title={title}
            className={failed ? 'failed' : undefined}
            style={{
              left: `${share(from)}%`,
              width: `${share(to) - share(from)}%`,
              color: palette.colourOf(name.replace(/ ×\d+$/, '')),
            }}
          >
            {name}
          </span>
        ))}
      </div>
    </>
  );
}

function Timeline({ live, past, agent, first }: Props & { first: number }) {
  const { act, readOnly } = useSession();
  const [wanted, setWanted] = useState<number>();
  const lanes = useLanes(live.world, agent, live.tick);
  const timer = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  const choose = (near: number): void => {
    const tick = Math.min(Math.max(Math.round(near), first), live.tick);
    const done = () => setWanted((now) => (now === tick ? undefined : now));
    setWanted(tick);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => void act(past.go(tick)).finally(done), SETTLE_MS);
  };
  const shown = wanted ?? past.copy?.tick ?? live.tick;
  const ago = (live.tick - shown) / live.tick_rate;
  const place = Math.min(Math.max((shown - first) / (live.tick - first || 1), 0), 1);
  return (
    <section
      className="scrubber"
      aria-label="Past"
      onClick={({ target, clientX }) => {
        const lane = target instanceof Element ? target.closest('.lane')?.getBoundingClientRect() : undefined;
        if (lane && !readOnly) {
          choose(first + ((clientX - lane.left) / lane.width) * (live.tick - first));
        }
      }}
    >
      <span className={past.copy ? 'clip when' : 'clip muted'} title={`tick ${count(shown)}`}>
        {ago > 0 ? `${ago.toFixed(1)} s ago` : ago < 0 ? `${(-ago).toFixed(1)} s ahead` : 'now'}
      </span>
      <input
        type="range"
        aria-label="Tick"
        title={
          readOnly ? 'Going back makes a copy of the world, which the read token cannot' : 'Drag to go back in time'
        }
        disabled={readOnly}
        min={first}
        max={live.tick}
        value={shown}
        onChange={(event) => choose(event.target.valueAsNumber)}
      />
      {[...lanes.keys()].map((name) => (
        <Lane key={name} name={name} lanes={lanes} first={first} last={live.tick} />
      ))}
      {lanes.size > 0 && <i className="needle" style={{ left: `calc(var(--start) + ${place} * var(--span))` }} />}
    </section>
  );
}

export function Scrubber(props: Props) {
  const { rpc, act, readOnly } = useSession();
  const { world, rewind_from: from, tick, tick_rate, paused, clock } = props.live;
  if (from !== undefined) {
    const slides = from > 0 && !paused && clock === 'realtime';
    const first = Math.min(from + (slides ? Math.ceil(LEAD_SECONDS * tick_rate) : 0), tick);
    return <Timeline {...props} first={first} />;
  }
  return (
    !readOnly && (
      <section className="scrubber off row muted">
        This world keeps no past.
        <button
          className="small"
          onClick={() => void act(rpc.call('world.set', { world, rewind_seconds: KEPT_SECONDS }))}
        >
          Keep {KEPT_SECONDS} s
        </button>
      </section>
    )
  );
}
