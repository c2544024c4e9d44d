// Goals and actions, with an arrow from each effect to the conditions that it serves.
import { useState } from 'react';
import { Badge, Section } from '../../shared/controls';
import type { Link } from '../desk/library';
import { nameField, useEditing } from '../editing';
import { Form, MapField } from '../fields/Form';
import { Canvas } from '../graph/Canvas';
import { HEAD_HEIGHT, ROW_HEIGHT, widthFor, type Arrow, type Box } from '../graph/drawing';
import { Head, Port, Row } from '../graph/parts';
import { conditionKey, requireEffect, serveCondition } from '../model/planning';
import { taskNames, taskPath } from '../model/rename';
import {
  freshName,
  listAt,
  members,
  namesAt,
  samePath,
  spell,
  textAt,
  valueAt,
  type Members,
  type Path,
} from '../model/value';
import { formKey, LinkRow, Title } from './Details';

function conditionOf(brain: Members, task: Path): string | undefined {
  const condition = valueAt(brain, [...task, conditionKey(task)]);
  return condition === undefined ? undefined : `${task[0] === 'goals' ? 'wants' : 'if'} ${spell(condition)}`;
}

/** The middle of an effect's row, or without an index of the condition's. */
function portOf(brain: Members, task: Path, effect?: number): number {
  const row = effect === undefined ? 0 : effect + (conditionOf(brain, task) === undefined ? 0 : 1);
  return HEAD_HEIGHT + (row + 0.5) * ROW_HEIGHT;
}

function taskBox(brain: Members, path: Path, steps: number[] | undefined): Box {
  const [name, kind] = [String(path[1]), path[0] === 'goals' ? 'goal' : 'action'];
  const condition = conditionOf(brain, path);
  const effects = kind === 'action' ? listAt(brain, ...path, 'effects').map(spell) : [];
  const rows = [condition ?? [], effects].flat();
  const channel = textAt(brain, ...path, 'channel');
  return {
    path,
    name: `${kind} ${name}`,
    className: `${kind} ${steps ? 'planned' : ''}`,
    width: widthFor([`${name}     ${channel ?? ''}`, ...rows], 128, 240, 22),
    height: HEAD_HEIGHT + rows.length * ROW_HEIGHT + 4,
    content: (
      <>
        <Head name={name}>
          {channel !== undefined && <Badge title="Its channel">{channel}</Badge>}
          {steps?.length ? (
            <Badge tone="accent" title="Its steps in the what-if plan">
              {steps.slice(0, 3).join(', ') + (steps.length > 3 ? '…' : '')}
            </Badge>
          ) : null}
          {kind === 'action' && <Port id="new" title="Drag to a goal or an action for an effect that serves it" />}
        </Head>
        {condition !== undefined && <Row path={[...path, conditionKey(path)]} text={condition} kind="condition" />}
        {effects.map((effect, index) => (
          <Row key={index} path={[...path, 'effects', index]} text={effect}>
            <Port id={String(index)} title="Drag to a goal or an action to make it need this" />
          </Row>
        ))}
      </>
    ),
  };
}

function linkArrow(brain: Members, link: Link): Arrow[] {
  const [from, to] = [['actions', link.action], taskPath(brain, link.task)];
  const path = [...from, 'effects', link.effect];
  if (!to || valueAt(brain, path) === undefined) {
    return [];
  }
  return [
    {
      path,
      from,
      to,
      ports: [portOf(brain, from, link.effect), portOf(brain, to, link.index)],
      className: link.key === 'effects' ? 'faint' : '',
    },
  ];
}

/** An action with its neighbours, or a goal with all that leads to it. */
function around(task: Path, links: Link[]): Set<string> {
  const name = String(task[1]);
  const names = new Set([name]);
  for (const served of task[0] === 'goals' ? names : [name]) {
    links.filter((link) => link.task === served).forEach(({ action }) => names.add(action));
  }
  links.filter(({ action }) => action === name).forEach((link) => names.add(link.task));
  return names;
}

interface Props {
  links: Link[];
  truncated: boolean;
  /** The what-if plan's goal and actions. */
  plan?: { goal: string | null; steps: { action: string }[] };
}

export function PlanningGraph({ links, truncated, plan }: Props) {
  const { brain, selection, editAndSelect } = useEditing();
  const [focused, setFocused] = useState(false);
  const chosen = selection[0] !== 'planners' && taskPath(brain, String(selection[1]));
  const near = focused && chosen ? around(chosen, links) : undefined;
  const shown = (name: string): boolean => near?.has(name) ?? true;
  const arrows = links
    .filter(({ action, task }) => shown(action) && shown(task))
    .flatMap((link) => linkArrow(brain, link));
  const stepsOf = (name: string): number[] | undefined => {
    const steps = plan?.steps.flatMap(({ action }, index) => (action === name ? [index + 1] : []));
    return steps?.length || plan?.goal === name ? steps : undefined;
  };
  const boxes = ['actions', 'goals'].flatMap((section) =>
    namesAt(brain, section)
      .filter(shown)
      .map((name) => taskBox(brain, [section, name], stepsOf(name))),
  );
  const add = (section: string, stem: string, start: Members): void =>
    editAndSelect((change) => nameField(change.set([section, freshName(stem, taskNames(brain))], start)));
  const connect = (from: Path, port: string, to: Path | undefined): void => {
    if (to && !samePath(from, to)) {
      editAndSelect((change) =>
        port === 'new'
          ? serveCondition(change, from, to)
          : requireEffect(change, [...from, 'effects', Number(port)], to),
      );
    }
  };
  const hint = truncated
    ? 'There are too many arrows to draw them all.'
    : 'Drag from an effect to what should need it, or from an action’s name to what it should serve.';
  return (
    <Canvas boxes={boxes} arrows={arrows} direction="LR" home={['actions']} onConnect={connect} hint={hint}>
      <button onClick={() => add('actions', 'action', members())}>+ Action</button>
      <button onClick={() => add('goals', 'goal', members({ wants: false }))}>+ Goal</button>
      <button
        aria-pressed={focused}
        title="Show only the selected action and its neighbours, or all that leads to the selected goal"
        onClick={() => setFocused(!focused)}
      >
        Focus
      </button>
    </Canvas>
  );
}

export function PlanningDetails() {
  const { brain, selection } = useEditing();
  const path = selection.slice(0, 2);
  if (path.length === 2 && path[0] !== 'planners' && valueAt(brain, path) instanceof Map) {
    const goal = path[0] === 'goals';
    return (
      <div key={formKey(brain, path)}>
        <Title path={path} kind={goal ? 'goal' : 'action'} />
        <Form
          path={path}
          first={
            goal ? ['wants', 'priority', 'when'] : ['requires', 'effects', 'cost', 'target', 'duration', 'channel']
          }
        />
      </div>
    );
  }
  return (
    <>
      {['Goals', 'Actions'].map((title) => (
        <Section key={title} title={title}>
          <div className="list">
            {namesAt(brain, title.toLowerCase()).map((name) => (
              <LinkRow key={name} path={[title.toLowerCase(), name]} what={name}>
                <span className="clip">{name}</span>
              </LinkRow>
            ))}
          </div>
        </Section>
      ))}
      <Section title="Planners">
        <MapField path={['planners']} what="planner" />
      </Section>
    </>
  );
}
