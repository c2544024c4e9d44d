// A state machine: its states, and the transitions, successors and gotos between them.
import { Badge } from '../../shared/controls';
import { nameField, useEditing } from '../editing';
import { Canvas } from '../graph/Canvas';
import { HEAD_HEIGHT, ROW_HEIGHT, widthFor, type Arrow, type Box } from '../graph/drawing';
import { Head, Port, Row } from '../graph/parts';
import type { Change } from '../model/change';
import { addTransition, initialState, transitionLists } from '../model/machines';
import {
  freshName,
  listAt,
  members,
  namesAt,
  spell,
  textAt,
  valueAt,
  type Members,
  type Path,
  type Value,
} from '../model/value';

const HOOKS = ['on_enter', 'on_think', 'on_leave'];

/** Such as `["on hit", "hp < 10"]`. */
export function triggerOf(transition: Value | undefined): string[] {
  const [on, when] = [valueAt(transition, ['on']), valueAt(transition, ['when'])];
  const lines = [
    on !== undefined && `on ${[on].flat().map(spell).join(', ')}`,
    when !== undefined && (when === false ? 'never' : spell(when)),
  ];
  return on === undefined && when === undefined ? ['always'] : lines.filter((line) => line !== false);
}

export function addState(change: Change, machine: Path): Path {
  return change.set([...machine, 'states', freshName('state', namesAt(change.brain, ...machine, 'states'))], members());
}

function transitionArrows(brain: Members, list: Path): Arrow[] {
  const states = [...list.slice(0, 2), 'states'];
  const from = list[2] === 'any' ? list : list.slice(0, -1);
  return listAt(brain, ...list).flatMap((transition, index, all) => {
    const number = all.length > 1 ? `${index + 1}. ` : '';
    const trigger = triggerOf(transition);
    return ['to', 'else'].flatMap((key) => {
      const internal = key === 'to' && valueAt(transition, ['internal']) === true && list[2] !== 'any';
      const to = internal ? String(list[3]) : textAt(transition, key);
      const lines =
        key === 'to' ? trigger : trigger.map((line, at) => (at === trigger.length - 1 ? `unless ${line}` : line));
      const label = [textAt(transition, 'name') ?? [], lines, internal ? '(internal)' : []]
        .flat()
        .map((line, at) => (at ? line : number + line));
      const className = valueAt(transition, ['when']) === false || internal ? 'faint' : '';
      return to === undefined ? [] : [{ path: [...list, index], from, to: [...states, to], label, className }];
    });
  });
}

function jumpArrows(brain: Members, state: Path): Arrow[] {
  const arrow = (path: Path, to: string, label: string): Arrow => ({
    path,
    from: state,
    to: [...state.slice(0, 3), to],
    label: [label],
    className: 'faint',
  });
  const next = textAt(brain, ...state, 'next');
  const gotos = HOOKS.flatMap((hook) =>
    listAt(brain, ...state, hook).flatMap((statement, index) => {
      const to = /\bgoto\s*\(\s*'([^']*)'/.exec(spell(statement))?.[1];
      return to === undefined ? [] : [arrow([...state, hook, index], to, 'goto')];
    }),
  );
  return next === undefined ? gotos : [arrow([...state, 'next'], next, 'next'), ...gotos];
}

function stateBox(brain: Members, path: Path, current: boolean): Box {
  const name = String(path[3]);
  const initial = initialState(brain, path.slice(0, 2)) === name;
  const [run, final] = [textAt(brain, ...path, 'run'), textAt(brain, ...path, 'final')];
  const hooks = HOOKS.filter((hook) => listAt(brain, ...path, hook).length).map((hook) => hook.slice(3));
  const rows = [
    run !== undefined && `▸ ${run}`,
    hooks.length > 0 && `on ${hooks.join(', ')}`,
    final !== undefined && `■ ends as ${final}`,
  ].filter((row) => row !== false);
  return {
    path,
    name: `state ${name}`,
    className: `state ${current ? 'live' : ''}`,
    width: widthFor([name + ' '.repeat((initial ? 8 : 0) + name.length / 5), ...rows], 128, 256),
    height: HEAD_HEIGHT + rows.length * ROW_HEIGHT + (rows.length ? 8 : 4),
    content: (
      <>
        <Head name={name}>{initial && <Badge tone="good">start</Badge>}</Head>
        {rows.map((row, index) => (
          <Row key={index} text={row} kind={run !== undefined && index === 0 ? 'task' : 'aside'} />
        ))}
        <Port id="new" title="Drag to a state for a transition" below />
      </>
    ),
  };
}

export function MachineGraph({ path }: { path: Path }) {
  const { brain, live, editAndSelect } = useEditing();
  const current = live?.machines.find(({ name }) => name === path[1])?.state;
  const states = namesAt(brain, ...path, 'states').map((name) => [...path, 'states', name]);
  const any: Box = {
    path: [...path, 'any'],
    name: 'any state',
    className: 'any',
    width: 96,
    height: HEAD_HEIGHT + 2,
    content: (
      <>
        <Head name="any state" />
        <Port id="new" title="Drag to a state for a transition from every state" below />
      </>
    ),
  };
  const boxes = [...states.map((state) => stateBox(brain, state, state[3] === current)), any];
  const arrows = [
    ...transitionLists(brain, path).flatMap((list) => transitionArrows(brain, list)),
    ...states.flatMap((state) => jumpArrows(brain, state)),
  ];
  const connect = (from: Path, _: string, to: Path | undefined): void => {
    if (to?.[2] === 'any') {
      return;
    }
    editAndSelect((change) => {
      const state = to ?? addState(change, path);
      return [...addTransition(change, from[2] === 'any' ? from : [...from, 'transitions'], String(state[3])), 'when'];
    });
  };
  return (
    <Canvas
      boxes={boxes}
      arrows={arrows}
      direction="TB"
      home={path}
      onConnect={connect}
      hint="Drag from a dot to a state to connect them, or to an empty place for a new state."
    >
      <button onClick={() => editAndSelect((change) => nameField(addState(change, path)))}>+ State</button>
    </Canvas>
  );
}
