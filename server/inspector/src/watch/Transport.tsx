// Pause, step and resume.
import { useRef } from 'react';
import type { WorldSummary } from '../rpc/methods';
import { isPast } from '../rpc/worlds';
import { count } from './format';
import { useSession } from './session';

const WARNING =
  'A game steps this world and carries out its actions. Unless it subscribes to events, it will miss those of ' +
  'the ticks that you run here, and agents may wait for actions that it never heard of. Step anyway?';

function Icon({ path }: { path: string }) {
  return (
    <svg width="10" height="10" fill="currentColor" aria-hidden>
      <path d={path} />
    </svg>
  );
}

export function Transport({ summary }: { summary: WorldSummary }) {
  const { rpc, world, readOnly, act } = useSession();
  const { paused, clock, tick, tick_rate } = summary;
  const cannotStep = readOnly || (clock === 'realtime' && !paused);
  const warned = useRef(false);
  // A game that steps its own world reads each tick's events from the answer to its world.step.
  const mayStep = async () => {
    const played =
      clock === 'manual' &&
      !isPast(world) &&
      (await rpc.call('world.get', { world, hash: false })).actions === 'external';
    warned.current ||= played && confirm(WARNING);
    return !played || warned.current;
  };
  const step = (ticks: number) =>
    void act(mayStep().then((may) => (may ? rpc.call('world.step', { world, ticks, events: false }) : undefined)));
  return (
    <div className="transport row">
      {clock === 'realtime' && (
        <button
          className={paused ? 'primary' : undefined}
          disabled={readOnly}
          onClick={() => void act(rpc.call(paused ? 'world.resume' : 'world.pause', { world }))}
        >
          <Icon path={paused ? 'M1,0 L10,5 L1,10Z' : 'M1,0h3v10h-3Z M6,0h3v10h-3Z'} /> {paused ? 'Resume' : 'Pause'}
        </button>
      )}
      <button disabled={cannotStep} title="Run one tick" onClick={() => step(1)}>
        <Icon path="M0,0 L7,5 L0,10Z M7,0h2v10h-2Z" /> Step
      </button>
      <button disabled={cannotStep} title="Run a second's ticks" onClick={() => step(Math.ceil(tick_rate))}>
        +1 s
      </button>
      <span className="muted clip">
        tick {count(tick)}
        {clock === 'manual' && ' · manual clock'}
      </span>
    </div>
  );
}
