// The agent's recent state changes, choices, plans and actions, the newest first.
import { useCallback } from 'react';
import { usePoll } from '../../rpc/hooks';
import { Badge, Empty, Section, type Tone } from '../../shared/controls';
import { count } from '../format';
import { useSession } from '../session';
import { detailOf, entryText, subjectOf } from './historyText';

const HISTORY_MS = 1000;
const KINDS: Record<string, [Tone, string]> = {
  state: ['accent', 'state'],
  plan: ['good', 'plan'],
  'plan.failed': ['bad', 'no plan'],
};

export function History({ id, now, tickRate }: { id: string; now: number; tickRate: number }) {
  const { rpc, world } = useSession();
  const ask = useCallback(() => rpc.call('agent.history', { world, id }), [rpc, world, id]);
  const history = usePoll(rpc, ask, HISTORY_MS).value?.history;
  return (
    <Section title="History">
      {history?.length === 0 && <Empty>Nothing has happened to it yet.</Empty>}
      {[...(history ?? [])].reverse().map((entry, index) => (
        <div className="entry" key={index}>
          <span className="muted" title={`tick ${count(entry.tick)}`}>
            {(Math.max(now - entry.tick, 0) / tickRate).toFixed(1)} s ago
          </span>
          <Badge tone={KINDS[entry.type]?.[0]}>{KINDS[entry.type]?.[1] ?? entry.type}</Badge>
          <span className="clip" title={[entry.machine ?? entry.utility, entryText(entry)].filter(Boolean).join(': ')}>
            {entry.from && <span className="muted">{entry.from} → </span>}
            {subjectOf(entry)} {detailOf(entry) && <span className="note">({detailOf(entry)})</span>}
          </span>
        </div>
      ))}
    </Section>
  );
}
