// Adds agents where the map is clicked.
import { useState, type FormEvent } from 'react';
import type { Methods } from '../rpc/methods';
import { count } from './format';
import type { Place } from './map/camera';
import type { AskPlace } from './placing';
import { useSession } from './session';

const MOST_AT_ONCE = 10_000;

/** Several are scattered over a square with room for them all. */
function around({ x, z }: Place, agents: number): Pick<Methods['agent.spawn'][0], 'area' | 'facts'> {
  const reach = Math.sqrt(agents);
  return agents === 1
    ? { facts: { position: [x, 0, z] } }
    : { area: { min: [x - reach, 0, z - reach], max: [x + reach, 0, z + reach] } };
}

export function Spawner({ brains, askPlace }: { brains: string[]; askPlace: AskPlace }) {
  const { rpc, world, act, follow } = useSession();
  const [form, setForm] = useState({ brain: '', id: '', agents: '1', tags: '' });
  const bind = (key: keyof typeof form) => ({
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [key]: target.value }),
  });
  const { brain } = form;
  const id = form.id.trim();
  const agents = id === '' ? Number(form.agents) : 1;
  const spawn = async (place: Place): Promise<void> => {
    const who = id === '' ? { count: agents } : { ids: [id] };
    const tags = form.tags.split(/[\s,]+/).filter(Boolean);
    const { ids } = await rpc.call('agent.spawn', { world, brain, ...who, tags, ...around(place, agents) });
    setForm((last) => ({ ...last, id: '' }));
    follow(ids[0] ?? null);
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    const what = agents === 1 ? id || `a new ${brain}` : `${count(agents)} of ${brain}`;
    askPlace({ prompt: `Click where ${what} should start`, onPlace: (place) => void act(spawn(place)) });
  };
  return (
    <form className="filters spawner" onSubmit={submit}>
      <select aria-label="Brain to spawn" required {...bind('brain')}>
        <option value="">Spawn…</option>
        {brains.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      {brain !== '' && (
        <>
          <div className="row">
            <input className="grow" aria-label="New id" placeholder="Id, if any" spellCheck={false} {...bind('id')} />
            <input
              type="number"
              aria-label="How many"
              title="How many"
              min={1}
              max={MOST_AT_ONCE}
              required
              disabled={id !== ''}
              {...bind('agents')}
            />
          </div>
          <input aria-label="New tags" placeholder="Tags" spellCheck={false} {...bind('tags')} />
          <button>Place on the map…</button>
        </>
      )}
    </form>
  );
}
