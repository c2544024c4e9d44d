// The followed agent: what it is doing, above tabs that say why.
import './agent.css';
import { Fragment, useState } from 'react';
import type { Polled } from '../../rpc/hooks';
import type { Agent } from '../../rpc/methods';
import { Badge, Empty, Section, Segmented } from '../../shared/controls';
import { FactList } from '../facts/FactList';
import { WorldFacts } from '../facts/WorldFacts';
import { AgentLink } from '../parts';
import type { AskPlace } from '../placing';
import { useSession } from '../session';
import { AgentTools } from './AgentTools';
import { EventForm } from './EventForm';
import { History } from './History';
import { MachineView } from './MachineView';
import { Perceptions } from './Perceptions';
import { PlanView } from './PlanView';
import { SearchTree } from './SearchTree';
import { TreeView } from './TreeView';
import { UtilityView } from './UtilityView';
import type { Followed } from './followed';

type Tab = 'Mind' | 'Plan' | 'Actions' | 'Search' | 'Senses' | 'Facts' | 'History';

function tabsFor({ agent, why }: Followed): Tab[] {
  const applies: Record<Tab, boolean> = {
    Mind: why.machines.length + why.trees.length + why.utilities.length > 0,
    Plan: why.goals.length > 0,
    Actions: why.goals.length === 0 && why.actions.length > 0,
    Search: why.goals.length > 0,
    Senses: agent.perceptions !== undefined,
    Facts: true,
    History: true,
  };
  return (Object.keys(applies) as Tab[]).filter((tab) => applies[tab]);
}

function Doing({ agent: { states, trees = {}, choices, goal, action, actions = [] } }: { agent: Agent }) {
  const chain = [
    ...Object.entries(states).map(([machine, state]) => [`The state of ${machine}`, state]),
    ...Object.keys(trees).map((tree) => [`The running tree ${tree}`, tree]),
    ...Object.entries(choices).map(([utility, option]) => [`The choice of ${utility}`, option]),
    ...(goal === null ? [] : [['Its goal', goal]]),
  ];
  const others = actions.filter(({ channel = 'main' }) => channel !== 'main');
  return (
    <p className="doing row" role="group" aria-label="Doing">
      {chain.map(([title, name]) => (
        <Fragment key={title}>
          <span className="clip" title={title}>
            {name}
          </span>
          <span className="muted">›</span>
        </Fragment>
      ))}
      {action ? (
        <Badge tone="accent">{action.name}</Badge>
      ) : (
        others.length === 0 && <span className="muted">no action</span>
      )}
      {action?.target !== undefined && <AgentLink id={action.target} />}
      {others.map(({ channel, name, target }) => (
        <Fragment key={channel}>
          <Badge tone="accent" title={`On the channel ${channel}`}>
            {channel}: {name}
          </Badge>
          {target !== undefined && <AgentLink id={target} />}
        </Fragment>
      ))}
    </p>
  );
}

function Pace({ think }: { think: Agent['think'] }) {
  if (think?.suspended || think?.asleep) {
    return <Badge tone="warn">{think.suspended ? 'suspended' : 'asleep'}</Badge>;
  }
  return think?.tier !== undefined && <Badge title="Its think tier">tier {think.tier}</Badge>;
}

interface Props {
  id: string;
  followed: Polled<Followed>;
  tickRate: number;
  brains: string[];
  askPlace: AskPlace;
}

export function AgentPanel({ id, followed: { value, error }, tickRate, brains, askPlace }: Props) {
  const { rpc, world, act, follow } = useSession();
  const [chosen, setChosen] = useState<Tab>('Mind');
  const followed = error ? undefined : value;
  const tabs = followed ? tabsFor(followed) : [];
  const tab = tabs.includes(chosen) ? chosen : tabs[0];
  return (
    <>
      <header className="subject">
        <div className="row">
          <h2 className="clip">{id}</h2>
          <Pace think={followed?.agent.think} />
          <span className="grow" />
          {followed && <AgentTools agent={followed.agent} brains={brains} askPlace={askPlace} />}
          <button
            className="quiet small"
            aria-label="Stop following"
            title="Stop following"
            onClick={() => follow(null)}
          >
            ✕
          </button>
        </div>
        {followed && <Doing agent={followed.agent} />}
        {tab && <Segmented label="About the agent" options={tabs} value={tab} onChange={setChosen} />}
      </header>
      {error && <Empty>{error.message}</Empty>}
      {followed && (
        <div className="scroll" key={`${id} ${tab}`}>
          {tab === 'Mind' && (
            <>
              {followed.why.machines.map((report) => (
                <MachineView
                  key={report.name}
                  id={id}
                  report={report}
                  machine={followed.brain.machines?.[report.name]}
                />
              ))}
              {followed.why.trees.map((report) => (
                <TreeView key={report.name} report={report} written={followed.brain.trees?.[report.name]} />
              ))}
              <EventForm id={id} brain={followed.brain} />
              {followed.why.utilities.map(({ name, active }) => (
                <UtilityView key={name} name={name} active={active} followed={followed} />
              ))}
            </>
          )}
          {(tab === 'Plan' || tab === 'Actions') && <PlanView followed={followed} />}
          {tab === 'Search' && <SearchTree id={id} goals={followed.why.goals.map(({ name }) => name)} />}
          {tab === 'Senses' && <Perceptions agent={followed.agent} />}
          {tab === 'Facts' && (
            <>
              <Section title="Facts">
                <FactList
                  facts={followed.agent.facts}
                  declared={followed.brain.facts}
                  onChange={(facts) => act(rpc.call('agent.set', { world, agents: [{ id, facts }] }))}
                />
              </Section>
              {followed.agent.tags.length > 0 && (
                <Section title="Tags">
                  <p className="matches">
                    {followed.agent.tags.map((tag) => (
                      <Badge key={tag}>{tag}</Badge>
                    ))}
                  </p>
                </Section>
              )}
              <WorldFacts />
            </>
          )}
          {tab === 'History' && <History id={id} now={followed.why.tick} tickRate={tickRate} />}
        </div>
      )}
    </>
  );
}
