// The plan that the agent follows, its goals and its actions, with the overrides that steer them.
import { useEffect, useRef, useState } from 'react';
import type { ActionReport, GoalReport, Plan } from '../../rpc/methods';
import { Section } from '../../shared/controls';
import { brief, count, paramsText } from '../format';
import { AgentLink, Bar, Toggle, Unmet, Verdict } from '../parts';
import { useSession } from '../session';
import { conditionText } from './brain';
import type { Followed } from './followed';
import { setOverride } from './overrides';

function blockers(facts: string[] = []): string {
  return facts.length ? `No available action supplies ${facts.join(', ')}.` : 'No chain of actions reaches it.';
}

/** How a search ended, in words. */
export function outcomeText({ status, goal, steps, cost, expanded, blocked_by }: Plan): string {
  switch (status) {
    case 'found':
      return steps.length
        ? `${goal} costs ${brief(cost)}, found by expanding ${count(expanded)} ${expanded === 1 ? 'state' : 'states'}.`
        : `${goal} already holds.`;
    case 'impossible':
      return `${goal} has no plan. ${blockers(blocked_by)}`;
    case 'budget':
      return `The search for ${goal} gave up at its max_nodes.`;
    case 'searching':
      return `The search for ${goal} has not finished.`;
    default:
      return 'It pursues no goal.';
  }
}

/** Its height is fixed, so that the buttons beneath it hold still. */
function Steps({ plan }: { plan: Followed['plan'] }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const step = box.current?.querySelector<HTMLElement>('[aria-current=true]');
    box.current?.scrollTo({ top: step && plan.step ? step.offsetTop - 2 * step.offsetHeight : 0 });
  }, [plan.step, plan.goal]);
  const dearest = Math.max(...plan.steps.map(({ cost }) => cost));
  return (
    <Section title="Plan">
      <div className="plan" ref={box}>
        <p className={plan.status === 'impossible' || plan.status === 'budget' ? 'error' : 'muted'}>
          {outcomeText(plan)}
        </p>
        <ol className="steps">
          {plan.steps.map(({ action, cost, target, params }, index) => (
            <li
              key={index}
              className={index < (plan.step ?? 0) ? 'done' : undefined}
              aria-current={index === plan.step}
            >
              <span className="row">
                <b className="clip">{action}</b>
                {params && <code className="clip">{paramsText(params)}</code>}
                {target !== undefined && <AgentLink id={target} />}
              </span>
              <Bar share={cost / dearest} lit={index === plan.step} />
              <span>{brief(cost)}</span>
            </li>
          ))}
        </ol>
      </div>
    </Section>
  );
}

/** Why a forced goal that may be pursued is not. */
function hindrance({ why, brain }: Followed, goal: string): string {
  const options = why.options.filter(
    ({ utility, name }) =>
      brain.utilities?.[utility]?.options[name]?.run === goal &&
      why.utilities.some((each) => each.name === utility && each.active),
  );
  const [first] = options;
  if (!first) {
    return 'It starts once a state, utility or planner that runs it does.';
  }
  return options.some(({ verdict }) => verdict === 'chosen')
    ? 'It starts at the next think that may interrupt the action.'
    : `It waits, as the option ${first.name} is ruled out: see Mind.`;
}

function GoalNote({ goal, followed }: { goal: GoalReport; followed: Followed }) {
  const { name, verdict, forced, blocked_by, unmet } = goal;
  if (unmet) {
    return <Unmet clauses={unmet} />;
  }
  if (verdict === 'no_plan') {
    return <p className="note clip error">{blockers(blocked_by)}</p>;
  }
  if (forced && (verdict === 'eligible' || verdict === 'reached')) {
    const note =
      verdict === 'reached' ? 'Forced, but what it wants already holds.' : `Forced. ${hindrance(followed, name)}`;
    return <p className="note clip">{note}</p>;
  }
  return (
    <p className="note clip">
      wants <code>{conditionText(followed.brain.goals?.[name]?.wants)}</code>
    </p>
  );
}

/** Each row keeps its height, and their order holds while the pointer is on them, so a click hits what it was aimed at. */
function Goals({ followed }: { followed: Followed }) {
  const { rpc, world, act } = useSession();
  const { id } = followed.agent;
  const [held, hold] = useState<string[]>();
  const goals = [...followed.why.goals].sort((a, b) =>
    held ? held.indexOf(a.name) - held.indexOf(b.name) : b.priority - a.priority,
  );
  return (
    <Section title="Goals" aside={<span className="note">by priority</span>}>
      <div onPointerEnter={() => hold(goals.map(({ name }) => name))} onPointerLeave={() => hold(undefined)}>
        {goals.map((goal) => (
          <div className="goal" key={goal.name} role="group" aria-label={goal.name}>
            <span className="priority muted clip">{brief(goal.priority)}</span>
            <div className="grow">
              <b className="clip">{goal.name}</b>
              <GoalNote goal={goal} followed={followed} />
            </div>
            <Verdict verdict={goal.verdict} />
            <Toggle
              label="Force"
              subject={goal.name}
              title="Pursue this goal first"
              on={goal.forced}
              onClick={() =>
                void act(rpc.call('agent.override', { world, ids: [id], force_goal: goal.forced ? null : goal.name }))
              }
            />
            <Toggle
              label="Ban"
              subject={goal.name}
              title="Never pursue this goal"
              on={goal.banned}
              onClick={() => void act(setOverride(rpc, { world, id }, 'ban_goals', goal.name, !goal.banned))}
            />
          </div>
        ))}
      </div>
    </Section>
  );
}

function ActionNote({ action: { cost, distance, unmet, out_of_range } }: { action: ActionReport }) {
  if (unmet) {
    return <Unmet clauses={unmet} />;
  }
  return (
    <p className="note clip">
      {out_of_range === undefined ? `costs ${brief(cost)}` : `${out_of_range} would leave its range`}
      {distance !== undefined && `, ${brief(distance)} away`}
    </p>
  );
}

function Actions({ followed: { agent, why, brain } }: { followed: Followed }) {
  const { rpc, world, act } = useSession();
  return (
    <Section title="Actions">
      {why.actions.map((action) => {
        const { name, verdict, waived } = action;
        const channel = brain.actions?.[name]?.channel;
        return (
          <div className="action" key={name} role="group" aria-label={name}>
            <div className="grow">
              <p className="clip">
                {name} {action.params && <code>{paramsText(action.params)} </code>}
                {channel !== undefined && <span className="note">on {channel}</span>}
              </p>
              <ActionNote action={action} />
            </div>
            <Verdict verdict={verdict} />
            <Toggle
              label="Waive"
              subject={name}
              title="Treat its conditions as met"
              on={waived}
              onClick={() => void act(setOverride(rpc, { world, id: agent.id }, 'waive_requires', name, !waived))}
            />
          </div>
        );
      })}
    </Section>
  );
}

export function PlanView({ followed }: { followed: Followed }) {
  const plans = followed.why.goals.length > 0;
  return (
    <>
      {plans && <Steps plan={followed.plan} />}
      {plans && <Goals followed={followed} />}
      <Actions followed={followed} />
    </>
  );
}
