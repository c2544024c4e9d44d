// A form for any part of a brain, made from the daemon's description of the format.
import { useState, type ReactNode } from 'react';
import { nameField, useEditing } from '../editing';
import { iterableNames, taskNames } from '../model/rename';
import { freshName, lastStep, listAt, namesAt, textAt, valueAt, type Members, type Path } from '../model/value';
import { AddButton, MoveButtons, RemoveButton } from './buttons';
import { Findings } from './Findings';
import { ChoiceInput, NameInput, TextInput } from './inputs';
import { allows, blankOf, choicesOf, schemaAt } from './schema';

const LABELS: Record<string, string> = { on: 'on event' };

/** The names that a key chooses among. */
function namesFor(brain: Members, path: Path): string[] | undefined {
  const key = path.filter((step) => typeof step === 'string').at(-1);
  if (path[0] === 'machines' && ['to', 'else', 'next', 'initial'].includes(key ?? '')) {
    return [...namesAt(brain, ...path.slice(0, 2), 'states'), ...(key === 'to' || key === 'else' ? ['remain'] : [])];
  }
  if (path[0] === 'planners' && (key === 'goals' || key === 'actions')) {
    return namesAt(brain, key);
  }
  if (path.length > 3 && path.at(-2) === 'for') {
    return iterableNames(brain);
  }
  if (path[0] === 'senses' && key === 'query') {
    return namesAt(brain, 'queries');
  }
  return key === 'run' && (path.length === 5 || (path[0] === 'run' && path.length === 2))
    ? taskNames(brain).filter((name) => name !== path[1])
    : undefined;
}

/** For keys that take any name, or a list of them typed as JSON. */
function suggestionsFor(brain: Members, path: Path): string[] | undefined {
  if (path[0] === 'run') {
    return taskNames(brain);
  }
  if (path[0] === 'actions' && path.length === 3 && path[2] === 'channel') {
    const named = namesAt(brain, 'actions').flatMap((name) => textAt(brain, 'actions', name, 'channel') ?? []);
    return [...new Set(['main', ...named])];
  }
  if (path[0] === 'trees' && (lastStep(path) === 'wait_for' || lastStep(path) === 'repeat')) {
    return lastStep(path) === 'repeat' ? ['forever'] : namesAt(brain, 'events');
  }
  return path[0] === 'machines' && lastStep(path) === 'on'
    ? ['done', 'failed', ...namesAt(brain, 'events')]
    : undefined;
}

function ListField({ path, label }: { path: Path; label: string }) {
  const { brain, schema, editAndSelect } = useEditing();
  const item = schemaAt(schema, [...path, 0]);
  const items = listAt(brain, ...path);
  const add = (): void => editAndSelect((change) => change.append(path, blankOf(item)));
  return (
    <div className="list">
      <Findings path={path} />
      {items.map((_, index) => (
        <div key={index} className="item">
          <Field path={[...path, index]} label={`${label} ${index + 1}`} />
          <span className="tools">
            {items.length > 1 && <MoveButtons path={[...path, index]} what={`${label} ${index + 1}`} />}
            <RemoveButton path={[...path, index]} what={`${label} ${index + 1}`} />
          </span>
        </div>
      ))}
      <button className="quiet small add" aria-label={`Add to ${label}`} onClick={add}>
        + add
      </button>
    </div>
  );
}

export function MapField({ path, what = 'entry' }: { path: Path; what?: string }) {
  const { brain, schema, editAndSelect } = useEditing();
  const names = namesAt(brain, ...path);
  const taken = path.length === 1 ? [...names, ...taskNames(brain)] : names;
  const fresh = [...path, lastStep(path) === 'group_choice' ? '100' : freshName(`new_${what}`, taken)];
  return (
    <div className="list">
      <Findings path={path} />
      {names.map((name, index) => (
        <div key={index} className="entry" role="group" aria-label={name}>
          <NameInput path={[...path, name]} label={`Name of ${name}`} />
          <Field path={[...path, name]} label={name} />
          <RemoveButton path={[...path, name]} what={name} />
        </div>
      ))}
      {valueAt(brain, fresh) === undefined && (
        <AddButton
          what={what}
          onClick={() => editAndSelect((change) => nameField(change.set(fresh, blankOf(schemaAt(schema, fresh)))))}
        />
      )}
    </div>
  );
}

/** The control that suits the key, and the value that it has now. */
export function Field({ path, label }: { path: Path; label: string }) {
  const editing = useEditing();
  const schema = schemaAt(editing.schema, path);
  const value = valueAt(editing.brain, path);
  const holds = (type: string, fits: boolean): boolean =>
    allows(schema, type) && (value === undefined ? schema.type === type : fits);
  if (holds('object', value instanceof Map)) {
    return schema.additionalProperties ? <MapField path={path} /> : <Form path={path} />;
  }
  if (holds('array', Array.isArray(value)) && schema.items?.type !== 'number') {
    return <ListField path={path} label={label} />;
  }
  const choices = namesFor(editing.brain, path) ?? choicesOf(schema);
  if (choices) {
    return <ChoiceInput path={path} label={label} choices={choices} />;
  }
  return (
    <TextInput
      path={path}
      label={label}
      prose={lastStep(path) === 'description'}
      suggestions={suggestionsFor(editing.brain, path)}
    />
  );
}

export function Labelled({ path, children }: { path: Path; children: ReactNode }) {
  const { schema, own, originOf } = useEditing();
  const key = String(lastStep(path));
  const described = schemaAt(schema, path);
  const origin = valueAt(own, path) === undefined ? originOf(path) : undefined;
  const help = [described.description?.replaceAll('`', ''), origin && `From '${origin}'; a change here overrides it`];
  const tall = described.type === 'array' || described.type === 'object';
  return (
    <div className={`field ${tall ? 'tall' : ''} ${origin ? 'inherited' : ''}`}>
      <span className="key" title={help.filter(Boolean).join('\n')}>
        {(Object.hasOwn(LABELS, key) ? LABELS[key] : undefined) ?? key.replaceAll('_', ' ')}
      </span>
      {children}
    </div>
  );
}

interface FormProps {
  path: Path;
  /** The keys that are shown, in this order, even when they are absent. */
  first?: readonly string[];
  /** The keys that something else edits. */
  except?: readonly string[];
  /** Fields of the caller's own, which come first. */
  children?: ReactNode;
}

/** An object with fixed keys. The absent ones wait in a menu. */
export function Form({ path, first = [], except = [], children }: FormProps) {
  const editing = useEditing();
  const [added, setAdded] = useState<string[]>([]);
  const schema = schemaAt(editing.schema, path);
  const value = valueAt(editing.brain, path);
  const known = Object.keys(schema.properties ?? {}).filter((key) => !except.includes(key));
  const present = value instanceof Map ? [...value.keys()].filter((key) => !except.includes(key)) : [];
  const wanted = [...present, ...added, ...(value === undefined ? [] : (schema.required ?? []))];
  const shown = [...new Set([...first, ...known.filter((key) => wanted.includes(key)), ...present])];
  const rest = known.filter((key) => !shown.includes(key));
  const add = (key: string): void => {
    setAdded([...added, key]);
    editing.select([...path, key]);
  };
  return (
    <div className="form">
      {path.length > 0 && <Findings path={path} />}
      {children}
      {shown.map((key) => (
        <Labelled key={key} path={[...path, key]}>
          <Field path={[...path, key]} label={key} />
        </Labelled>
      ))}
      {rest.length > 0 && (
        <select className="more" aria-label="Add a key" value="" onChange={({ target }) => add(target.value)}>
          <option value="">+ more</option>
          {rest.map((key) => (
            <option key={key} value={key}>
              {key}:{' '}
              {schemaAt(schema, [key])
                .description?.replaceAll('`', '')
                .replace(/\. Default.*/, '') ?? 'A note for people'}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
