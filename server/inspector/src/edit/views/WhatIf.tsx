// Plans with the draft, from facts that the author supposes.
import { useState, type ReactNode } from 'react';
import { Badge } from '../../shared/controls';
import { messageOf, type Rpc } from '../../rpc/client';
import type { Id, Plan, Value as Fact } from '../../rpc/methods';
import { brief, precise, scoreText } from '../../shared/numbers';
import { useAnswer } from '../desk/hooks';
import { useEditing } from '../editing';
import { valueOfText } from '../fields/schema';
import { FACT_SECTIONS, initialValue, typeOf } from '../model/facts';
import { entriesAt, listAt, namesAt, spell, textAt, type Members, type Value } from '../model/value';

export interface Supposing {
  /** A goal, or a utility that chooses one. Empty leaves it to the goals' priorities; undefined, to the brain. */
  goal: string | undefined;
  /** As they were typed, by name. */
  facts: ReadonlyMap<string, string>;
}

interface WhatIf {
  supposing: Supposing;
  suppose: (supposing: Supposing) => void;
  plan: Plan | undefined;
  /** Why there is none. */
  obstacle: string | undefined;
}

function factsOf(brain: Members): [string, Value][] {
  return FACT_SECTIONS.flatMap(({ key, prefix }) =>
    prefix === null ? [] : entriesAt(brain, key).map(([name, fact]): [string, Value] => [prefix + name, fact]),
  );
}

function typed(value: Fact): string {
  if (typeof value === 'object') {
    return value === null ? '' : JSON.stringify(value).replaceAll(',', ', ');
  }
  return typeof value === 'number' ? precise(value) : String(value);
}

/** The utilities with an option that runs a goal. */
function choosers(brain: Members): string[] {
  const goals = namesAt(brain, 'goals');
  return namesAt(brain, 'utilities').filter((name) =>
    entriesAt(brain, 'utilities', name, 'options').some(([, option]) => goals.includes(textAt(option, 'run') ?? '')),
  );
}

/** A live agent's own facts and its world's, as one would type them. */
export async function factsOfAgent(rpc: Rpc, world: string, id: Id): Promise<Map<string, string>> {
  const own = (await rpc.call('agent.get', { world, id })).facts;
  const shared = (await rpc.call('world.get', { world, hash: false })).facts;
  const facts = [
    ...Object.entries(own),
    ...Object.entries(shared).map(([name, value]) => [`world.${name}`, value] as const),
  ];
  return new Map(facts.map(([name, value]) => [name, typed(value)]));
}

/** `draft` holds the parameters that give the brain; it is null while that has errors. */
export function useWhatIf(rpc: Rpc, brain: Members, draft: Record<string, Value> | null): WhatIf {
  const [chosen, suppose] = useState<Supposing>({ goal: undefined, facts: new Map() });
  const goals = namesAt(brain, 'goals');
  const utilities = choosers(brain);
  const goal = ['', ...goals, ...utilities].find((name) => name === chosen.goal) ?? utilities[0] ?? '';
  const supposing = { ...chosen, goal };
  const facts: Members = new Map();
  for (const [name, fact] of factsOf(brain)) {
    const text = supposing.facts.get(name)?.trim();
    if (text) {
      facts.set(name, typeOf(fact) === 'enum' || typeOf(fact) === 'agent' ? text : valueOfText({}, text));
    }
  }
  const params =
    draft && goals.length ? { ...draft, facts, [utilities.includes(goal) ? 'utility' : 'goal']: goal || null } : null;
  const { result, error } = useAnswer<Plan>(rpc, 'plan.solve', params);
  const obstacle = goals.length === 0 ? 'Add a goal to plan for.' : !draft ? 'Mend the errors to see a plan.' : error;
  return { supposing, suppose, plan: obstacle === undefined ? result : undefined, obstacle };
}

interface FactProps {
  name: string;
  fact: Value;
  text: string;
  /** There is no plan for the lack of it. */
  blocks: boolean;
  onChange: (text: string) => void;
}

function FactInput({ name, fact, text, blocks, onChange }: FactProps) {
  const initial = spell(initialValue(fact));
  const set = (chosen: string): void => onChange(chosen === initial ? '' : chosen);
  let control: ReactNode = (
    <input className="mono" value={text} placeholder={initial} onChange={({ target }) => onChange(target.value)} />
  );
  if (typeOf(fact) === 'bool') {
    control = (
      <input
        type="checkbox"
        checked={(text || initial) === 'true'}
        onChange={({ target }) => set(String(target.checked))}
      />
    );
  } else if (typeOf(fact) === 'enum') {
    control = (
      <select value={text || initial} onChange={({ target }) => set(target.value)}>
        {listAt(fact, 'values').map((label, index) => (
          <option key={index}>{spell(label)}</option>
        ))}
      </select>
    );
  }
  return (
    <label className={`row ${blocks ? 'blocks' : text && text !== initial ? 'supposed' : ''}`}>
      {control}
      <span className="clip grow">{name}</span>
    </label>
  );
}

/** The option that the utility would choose: the best that runs no goal, or runs the one with a plan. */
function chosenOption(brain: Members, plan: Plan) {
  const goals = namesAt(brain, 'goals');
  return plan.options?.find(({ run }) => !goals.includes(run) || (run === plan.goal && plan.status === 'found'));
}

/** The plan, unless the utility would run something else. */
export function pursued(brain: Members, plan: Plan | undefined): Plan | undefined {
  return !plan?.options || chosenOption(brain, plan)?.run === plan.goal ? plan : undefined;
}

function Choice({ plan }: { plan: Plan }) {
  const chosen = chosenOption(useEditing().brain, plan);
  const passed = plan.options?.slice(0, chosen && plan.options.indexOf(chosen)).map(({ name }) => name) ?? [];
  return (
    <>
      <p className="muted">
        {chosen
          ? `It chooses ${chosen.name} (${scoreText(chosen.score)}), which runs ${chosen.run}.`
          : 'It has no option to choose.'}
        {passed.length > 0 && ` It passes over ${passed.join(', ')}, for want of a plan.`}
      </p>
      {(chosen ? chosen.run === plan.goal : passed.length > 0) && <Outcome plan={plan} />}
    </>
  );
}

function Outcome({ plan }: { plan: Plan }) {
  const { select } = useEditing();
  if (plan.status !== 'found') {
    const blocked = plan.blocked_by?.length
      ? ` No action supplies ${plan.blocked_by.join(', ')}: suppose another value, or add an effect.`
      : '';
    return (
      <p>
        <Badge tone="bad">no plan</Badge>{' '}
        {plan.status === 'budget'
          ? `The search for ${plan.goal} ran out of nodes.`
          : `Nothing reaches ${plan.goal}.${blocked}`}
      </p>
    );
  }
  return (
    <>
      <p>
        <Badge tone="good">{plan.steps.length ? `cost ${brief(plan.cost)}` : 'reached'}</Badge> {plan.goal}
        {plan.steps.length === 0 && (
          <span className="muted"> holds already. Choose another goal, or change a fact.</span>
        )}
      </p>
      <ol aria-label="Steps">
        {plan.steps.map(({ action, cost, params = {} }, index) => (
          <li key={index}>
            <button className="small" title={`cost ${brief(cost)}`} onClick={() => select(['actions', action])}>
              {[action, ...Object.values(params).map(typed)].join(' ')}
            </button>
          </li>
        ))}
      </ol>
    </>
  );
}

interface PanelProps extends WhatIf {
  /** Reads the live agent's facts, if there is one. */
  copy: (() => Promise<Map<string, string>>) | undefined;
  onError: (message: string) => void;
}

export function WhatIfPanel({ supposing, suppose, plan, obstacle, copy, onError }: PanelProps) {
  const { brain, live } = useEditing();
  const take = (facts: Map<string, string>): void =>
    suppose({ ...supposing, facts: new Map([...supposing.facts, ...facts]) });
  return (
    <section className="what-if" aria-label="What if">
      <div className="section">
        <header>
          <h3 className="grow">What if</h3>
          {copy && (
            <button
              className="quiet small clip"
              onClick={() => void copy().then(take, (error) => onError(messageOf(error)))}
            >
              Copy from agent {live?.id}
            </button>
          )}
          <button
            className="quiet small"
            disabled={![...supposing.facts.values()].some(Boolean)}
            onClick={() => suppose({ ...supposing, facts: new Map() })}
          >
            Reset
          </button>
        </header>
        <div className="suppositions">
          {factsOf(brain).map(([name, fact]) => (
            <FactInput
              key={name}
              name={name}
              fact={fact}
              blocks={plan?.blocked_by?.includes(name) === true}
              text={supposing.facts.get(name) ?? ''}
              onChange={(text) => suppose({ ...supposing, facts: new Map(supposing.facts).set(name, text) })}
            />
          ))}
        </div>
      </div>
      <div className="section">
        <header>
          <h3>Plan</h3>
          <select
            aria-label="Goal"
            value={supposing.goal}
            onChange={({ target }) => suppose({ ...supposing, goal: target.value })}
          >
            {choosers(brain).map((name) => (
              <option key={name} value={name}>
                the goal that {name} chooses
              </option>
            ))}
            <option value="">the goal of highest priority</option>
            {namesAt(brain, 'goals').map((goal) => (
              <option key={goal} value={goal}>
                {goal}
              </option>
            ))}
          </select>
        </header>
        <div className="outcome">
          {plan && (plan.options ? <Choice plan={plan} /> : <Outcome plan={plan} />)}
          {!plan && <p className="muted">{obstacle}</p>}
        </div>
      </div>
    </section>
  );
}
