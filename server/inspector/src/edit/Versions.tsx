// The versions of a brain that the daemon keeps, and the way back to one.
import { useCallback, useState } from 'react';
import { usePoll } from '../rpc/hooks';
import { Badge } from '../shared/controls';
import { showModal } from '../shared/Question';
import type { Desk } from './desk/desk';
import { fetchBrain, type Held } from './desk/library';
import { changeLines } from './model/differences';

const VERSION_MS = 5000;
const MOST_WORLDS = 3;

interface Props {
  desk: Desk;
  name: string;
  held: Held;
  /** The chosen world, if it has the brain. */
  world: string | null;
  /** Why the library, and why a world, cannot be changed. */
  refusals: { library?: string; world?: string };
  onOpen: (version: Held) => void;
  onRollOut: (version: Held, asDefault: boolean) => void;
  onClose: () => void;
}

function worldsText(worlds: string[]): string {
  const more = worlds.length > MOST_WORLDS ? ` and ${worlds.length - MOST_WORLDS} more` : '';
  return worlds.length ? `runs in ${worlds.slice(0, MOST_WORLDS).join(', ')}${more}` : '';
}

function Changes({ held, chosen }: { held: Held; chosen: Held }) {
  if (chosen.version === held.version) {
    return <p className="muted">This is the default version, which a world gets when it first spawns the brain.</p>;
  }
  return (
    <>
      <p className="muted">
        Going from version {held.version} to {chosen.version} makes these changes.
      </p>
      <pre className="mono">{changeLines(held.brain, chosen.brain).join('\n') || 'Only what it includes differs.'}</pre>
    </>
  );
}

export function Versions({ desk, name, held, world, refusals, onOpen, onRollOut, onClose }: Props) {
  const { versions } = held;
  const [number, choose] = useState((versions.find(({ version }) => version < (held.version ?? 0)) ?? held).version);
  const read = useCallback(() => fetchBrain(desk.rpc, name, { version: number }), [desk, name, number]);
  const chosen = usePoll(desk.rpc, read, VERSION_MS).value;
  const runsThere = versions.some(
    ({ version, worlds }) => version === number && world !== null && worlds.includes(world),
  );
  const isDefault = number === held.version;
  const act = (what: (version: Held) => void) => (): void => {
    onClose();
    if (chosen) {
      what(chosen);
    }
  };
  return (
    <dialog className="question versions" ref={showModal} aria-label="Versions" onCancel={onClose}>
      <h2>Versions of ‘{name}’</h2>
      <div className="panes">
        <div role="radiogroup" aria-label="Version">
          {versions.map(({ version, worlds }) => (
            <label key={version} className="row">
              <input type="radio" name="version" checked={version === number} onChange={() => choose(version)} />
              <b>version {version}</b>
              {version === held.version && <Badge tone="good">default</Badge>}
              <span className="muted clip">{worldsText(worlds)}</span>
            </label>
          ))}
        </div>
        <div>{chosen && <Changes held={held} chosen={chosen} />}</div>
      </div>
      <footer className="row">
        <button onClick={onClose}>Close</button>
        <span className="grow" />
        <button disabled={!chosen} title="Edit it; the daemon stays as it is" onClick={act(onOpen)}>
          Open as the draft
        </button>
        {world !== null && (
          <button
            className="clip"
            disabled={!chosen || runsThere || refusals.world !== undefined}
            title={refusals.world ?? 'The default version stays as it is'}
            onClick={act((version) => onRollOut(version, false))}
          >
            Run only in {world}
          </button>
        )}
        <button
          className="primary"
          disabled={!chosen || isDefault || refusals.library !== undefined}
          title={
            refusals.library ?? `Make it the default${world === null ? '' : `, and run it in the world '${world}'`}`
          }
          onClick={act((version) => onRollOut(version, true))}
        >
          {(number ?? 0) > (held.version ?? 0) ? 'Roll out' : 'Roll back'}
        </button>
      </footer>
    </dialog>
  );
}
