// Small pieces that several of the Watch tab's views show.
import type { Clause, Id } from '../rpc/methods';
import { Badge, type Tone } from '../shared/controls';
import { valueText } from './format';
import { useSession } from './session';

export function AgentLink({ id }: { id: Id }) {
  const { follow } = useSession();
  return (
    <button className="link clip" title="Follow this agent" onClick={() => follow(id)}>
      {id}
    </button>
  );
}

export function Bar({ share, lit }: { share: number; lit?: boolean }) {
  return (
    <span className={lit ? 'bar lit' : 'bar'}>
      <i style={{ width: `${100 * Math.min(Math.max(share || 0, 0), 1)}%` }} />
    </span>
  );
}

const VERDICTS = new Map<string, [Tone, string]>([
  ['active', ['accent', 'It pursues this goal']],
  ['chosen', ['accent', 'The best of the most urgent group']],
  ['running', ['accent', 'It is doing this']],
  ['fires', ['good', 'It will be taken at the next think']],
  ['ready', ['good', 'It could start now']],
  ['reached', ['good', 'What it wants already holds']],
  ['searching', ['warn', 'The planner is at work on it']],
  ['outranked', ['warn', 'It holds, but another transition comes first']],
  ['resting', ['warn', 'It failed, and waits for its retry_after']],
  ['would_fail', ['warn', 'It could start, but its effects would take an int out of its range']],
  ['when_false', ['plain', 'Its "when" does not hold']],
  ['while_false', ['plain', 'Its "while" does not hold']],
  ['requires_false', ['plain', 'Its "requires" does not hold']],
  ['no_plan', ['bad', 'No chain of actions reaches it']],
  ['banned', ['bad', 'Banned by an override']],
  ['disabled', ['bad', 'Disabled by an override']],
  ['cannot_start', ['bad', 'Its task cannot start']],
  ['no_target', ['warn', 'Its query finds nothing']],
  ['eligible', ['plain', 'It may be pursued, but is outranked or not selected']],
  ['candidate', ['plain', 'It could run, but another is chosen']],
  ['less_urgent', ['plain', 'A more urgent group has a candidate']],
  ['zero', ['plain', 'It scores nothing']],
  ['no_context', ['plain', 'A query in its "for" finds nothing']],
  ['tags', ['plain', 'The agent lacks a required tag, or has a blocking one']],
  ['remains', ['plain', 'Its condition leaves the machine in this state at present']],
  ['waits', ['plain', 'It waits for its event']],
  ['unbound', ['plain', 'It reads a name that only an option binds']],
]);

export function Verdict({ verdict }: { verdict: string }) {
  const [tone, meaning] = VERDICTS.get(verdict) ?? [];
  return (
    <Badge tone={tone} title={meaning}>
      {verdict.replace('_', ' ')}
    </Badge>
  );
}

function sidesOf({ left, right }: Clause): string {
  const sides = [left, right].filter((side) => side !== undefined).map((side) => valueText(side) || 'nobody');
  return sides.length ? ` (${sides.length === 1 ? 'it is ' : ''}${sides.join(' against ')})` : '';
}

/** The parts of a condition that fail. */
export function Unmet({ clauses }: { clauses: Clause[] }) {
  return (
    <p className="note unmet clip">
      {clauses.map((clause, index) => (
        <span key={index}>
          <span className="error" role="img" aria-label="false:">
            ✗
          </span>{' '}
          <code>{clause.text}</code>
          {sidesOf(clause)}{' '}
        </span>
      ))}
    </p>
  );
}

interface ToggleProps {
  label: string;
  subject: string;
  title: string;
  on: boolean;
  onClick: () => void;
}

export function Toggle({ label, subject, title, on, onClick }: ToggleProps) {
  const { readOnly } = useSession();
  return (
    <button
      className="small"
      aria-label={`${label} ${subject}`}
      aria-pressed={on}
      title={title}
      disabled={readOnly}
      onClick={onClick}
    >
      {label}
    </button>
  );
}
