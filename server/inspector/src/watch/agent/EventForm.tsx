// Sends one of the brain's events, with its data, to the agent or to everyone.
import { useState } from 'react';
import type { Facts, Id } from '../../rpc/methods';
import { Section } from '../../shared/controls';
import { FactList } from '../facts/FactList';
import { factShape, initialValue } from '../facts/shape';
import { count } from '../format';
import { useSession } from '../session';
import { eventsOf, named, type Brain } from './brain';

export function EventForm({ id, brain }: { id: string; brain: Brain }) {
  const { rpc, world, readOnly, act } = useSession();
  const [chosen, setChosen] = useState('');
  const [data, setData] = useState<Facts>({});
  const [delivered, setDelivered] = useState<number>();
  const events = eventsOf(brain);
  const event = events.includes(chosen) ? chosen : events[0];
  if (event === undefined || readOnly) {
    return null;
  }
  const declared = brain.events?.[event];
  const initial = Object.fromEntries(named(declared).map(([name, field]) => [name, initialValue(factShape(field))]));
  const send = (ids?: Id[]) =>
    void act(rpc.call('agent.event', { world, event, ids, data }).then(({ delivered }) => setDelivered(delivered)));
  const receipt = delivered !== undefined && <span className="muted">delivered to {count(delivered)}</span>;
  return (
    <Section title="Send an event" aside={receipt}>
      <div className="line">
        <select
          className="grow"
          aria-label="Event"
          value={event}
          onChange={({ target }) => {
            setChosen(target.value);
            setData({});
            setDelivered(undefined);
          }}
        >
          {events.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <button onClick={() => send([id])}>Send</button>
        <button onClick={() => send()}>To everyone</button>
      </div>
      <FactList
        key={event}
        facts={{ ...initial, ...data }}
        declared={declared}
        onChange={(changed) => setData({ ...data, ...changed })}
      />
    </Section>
  );
}
