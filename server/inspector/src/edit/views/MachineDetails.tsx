// The details of a machine, or of the state or transition that is selected in it.
import { Badge, Section } from '../../shared/controls';
import { nameField, useEditing } from '../editing';
import { AddButton } from '../fields/buttons';
import { Findings } from '../fields/Findings';
import { Form } from '../fields/Form';
import { addTransition, initialState } from '../model/machines';
import { listAt, namesAt, pathKey, textAt, valueAt, type Path, type Value } from '../model/value';
import { formKey, LinkRow, Title } from './Details';
import { addState, triggerOf } from './MachineGraph';

function endsOf(transition: Value): string {
  const ends = [textAt(transition, 'to') ?? 'remain', textAt(transition, 'else') ?? []].flat();
  return valueAt(transition, ['internal']) === true ? 'internal' : `→ ${ends.join(' / ')}`;
}

function Transitions({ list, title }: { list: Path; title: string }) {
  const { brain, editAndSelect } = useEditing();
  const add = (): void =>
    editAndSelect((change) => [
      ...addTransition(change, list, initialState(brain, list.slice(0, 2)) ?? 'remain'),
      'when',
    ]);
  return (
    <Section title={title} aside={<AddButton what="transition" onClick={add} />}>
      <Findings path={list} />
      <div className="list">
        {listAt(brain, ...list).map((transition, index) => (
          <LinkRow key={index} path={[...list, index]} what={`transition ${index + 1}`}>
            <code className="clip grow">{triggerOf(transition).join(' ')}</code>
            <span className="muted clip">{endsOf(transition)}</span>
          </LinkRow>
        ))}
      </div>
    </Section>
  );
}

function Transition({ path }: { path: Path }) {
  const { brain } = useEditing();
  const any = path[2] === 'any';
  const from = any ? 'any state' : String(path[3]);
  return (
    <>
      <Title path={path} kind="transition" parent={[path.slice(0, any ? 2 : 4), any ? String(path[1]) : from]}>
        <h2 className="clip">
          {from} → {textAt(brain, ...path, 'to') ?? 'remain'}
        </h2>
      </Title>
      <Form path={path} first={['on', 'when', 'to', 'else', 'then']} />
      {valueAt(brain, [...path, 'when']) === false && (
        <p className="note muted">
          It is never taken while <code>when</code> is false. Type a condition, or clear it.
        </p>
      )}
    </>
  );
}

function State({ path }: { path: Path }) {
  const { brain, edit } = useEditing();
  const machine = path.slice(0, 2);
  const initial = initialState(brain, machine) === path[3];
  return (
    <>
      <Title path={path} kind="state" parent={[machine, String(path[1])]} />
      <label className="note row">
        <input
          type="checkbox"
          checked={initial}
          disabled={initial}
          onChange={() => edit((change) => change.set([...machine, 'initial'], String(path[3])))}
        />
        The machine starts here
      </label>
      <Form path={path} first={['run', 'next', 'on_enter', 'on_think', 'on_leave']} except={['transitions']} />
      <Transitions list={[...path, 'transitions']} title="Transitions, in order" />
    </>
  );
}

function Machine({ path }: { path: Path }) {
  const { brain, editAndSelect } = useEditing();
  return (
    <>
      <Title path={path} kind="machine" />
      <Form path={path} first={['initial']} except={['states', 'any']} />
      <Section
        title="States"
        aside={<AddButton what="state" onClick={() => editAndSelect((change) => nameField(addState(change, path)))} />}
      >
        <Findings path={[...path, 'states']} />
        <div className="list">
          {namesAt(brain, ...path, 'states').map((name) => (
            <LinkRow key={name} path={[...path, 'states', name]} what={name}>
              <span className="clip grow">{name}</span>
              {initialState(brain, path) === name && <Badge tone="good">start</Badge>}
            </LinkRow>
          ))}
        </div>
      </Section>
      <Transitions list={[...path, 'any']} title="From any state" />
    </>
  );
}

export function MachineDetails({ path }: { path: Path }) {
  const { brain, selection } = useEditing();
  const upTo = (length: number): Path | undefined => {
    const start = selection.slice(0, length);
    return start.length === length && valueAt(brain, start) instanceof Map ? start : undefined;
  };
  const transition = selection[2] === 'any' ? upTo(4) : selection[4] === 'transitions' ? upTo(6) : undefined;
  const state = selection[2] === 'states' ? upTo(4) : undefined;
  if (transition) {
    return <Transition key={pathKey(transition)} path={transition} />;
  }
  return state ? <State key={formKey(brain, state)} path={state} /> : <Machine path={path} />;
}
