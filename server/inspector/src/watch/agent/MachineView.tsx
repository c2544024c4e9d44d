// One machine: its graph, the verdict of each way out of the current state, and a way to force one.
import { useState } from 'react';
import type { MachineReport } from '../../rpc/methods';
import { Section } from '../../shared/controls';
import { Unmet, Verdict } from '../parts';
import { useSession } from '../session';
import { MachineGraph } from './MachineGraph';
import { named, triggerText, type Machine } from './brain';

export function MachineView({ id, report, machine }: { id: string; report: MachineReport; machine?: Machine }) {
  const { rpc, world, readOnly, act } = useSession();
  const [to, setTo] = useState('');
  if (!machine) {
    return null;
  }
  const { name, state, state_time } = report;
  const written = [...(machine.any ?? []), ...(machine.states[state ?? '']?.transitions ?? [])];
  const force = () => act(rpc.call('agent.transition', { world, id, machine: name, to })).then(() => setTo(''));
  const standing = state === null ? 'not running' : `${state} for ${state_time.toFixed(1)} s`;
  return (
    <Section title={`Machine · ${name}`} aside={<span className="muted clip">{standing}</span>}>
      <MachineGraph machine={machine} report={report} chosen={to} onChoose={setTo} />
      {report.transitions.map((transition, index) => {
        const trigger = triggerText(written[index] ?? {});
        return (
          <div key={index}>
            <div className="line">
              <span className="grow clip">
                {transition.any && <span className="muted">any: </span>}
                <code>{trigger}</code> <span className="muted">→</span>{' '}
                {written[index]?.internal ? 'internal' : (transition.to ?? 'remain')}
                {transition.else !== null && <span className="muted">, else {transition.else}</span>}
              </span>
              <Verdict verdict={transition.verdict} />
            </div>
            {transition.on.length === 0 && written[index]?.when !== undefined && (
              <Unmet clauses={transition.unmet ?? []} />
            )}
          </div>
        );
      })}
      {state !== null && !readOnly && (
        <div className="line">
          <select
            className="grow"
            aria-label={`State of ${name}`}
            value={to}
            onChange={(event) => setTo(event.target.value)}
          >
            <option value="">Force a transition to…</option>
            {named(machine.states).map(([state]) => (
              <option key={state}>{state}</option>
            ))}
          </select>
          <button disabled={to === ''} onClick={() => void force()}>
            Force
          </button>
        </div>
      )}
    </Section>
  );
}
