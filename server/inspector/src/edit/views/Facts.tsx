// The brain's facts, as tables.
import { Section } from '../../shared/controls';
import { nameField, useEditing } from '../editing';
import { AddButton, MoveButtons, RemoveButton } from '../fields/buttons';
import { Findings } from '../fields/Findings';
import { ChoiceInput, NameInput, TextInput } from '../fields/inputs';
import { choicesOf, schemaAt, valueOfText } from '../fields/schema';
import type { Change } from '../model/change';
import { FACT_SECTIONS, initialValue, isCollection, longForm, setFactKey, setFactType, typeOf } from '../model/facts';
import { taskNames } from '../model/rename';
import { freshName, listAt, namesAt, spell, valueAt, type Members, type Path, type Value } from '../model/value';

function inputOf(path: Path, fact: Members, key: string) {
  return {
    path: [...path, key],
    label: key,
    value: fact.get(key),
    quiet: true,
    placeholder: '',
    write: (change: Change, value: Value | undefined) => setFactKey(change, path, key, value),
  };
}

/** An enum's values or a map's keys, typed with commas between them. */
function Labels({ path, fact, name }: { path: Path; fact: Members; name: string }) {
  return (
    <TextInput
      {...inputOf(path, fact, name)}
      value={listAt(fact, name).map(spell).join(', ')}
      placeholder={name}
      read={(text) =>
        text
          .split(',')
          .map((label) => label.trim())
          .filter(Boolean)
          .join(', ')
      }
      write={(change, text) => setFactKey(change, path, name, text === undefined ? [] : spell(text).split(', '))}
    />
  );
}

/** The cells of the type, the default and the range: of a fact, or of each entry of a list or a map. */
function Declaration({ path, plain }: { path: Path; plain: boolean }) {
  const { brain, schema } = useEditing();
  const fact = longForm(valueAt(brain, path));
  const type = typeOf(fact);
  const input = (key: string) => inputOf(path, fact, key);
  const start = {
    ...input('default'),
    placeholder: spell(initialValue(new Map([...fact].filter(([key]) => key !== 'default')))),
  };
  return (
    <>
      <ChoiceInput
        {...input('type')}
        choices={choicesOf(schemaAt(schema, [...path, 'type']))?.filter((each) => !plain || !isCollection(spell(each)))}
        required
        write={(change, value) => setFactType(change, path, spell(value))}
      />
      {type === 'bool' || type === 'enum' ? (
        <ChoiceInput {...start} choices={type === 'bool' ? [false, true] : listAt(fact, 'values')} />
      ) : (
        <TextInput {...start} read={isCollection(type) ? (text) => valueOfText({}, text) : undefined} />
      )}
      <div className="range">
        {(type === 'int' || type === 'number') &&
          ['min', 'max'].map((key) => <TextInput key={key} {...input(key)} placeholder={key} />)}
        {isCollection(type) && <span className="key">{type === 'list' ? 'at most' : 'keys'}</span>}
        {type === 'list' && <TextInput {...input('max')} placeholder="16" />}
        {(type === 'enum' || type === 'map') && (
          <Labels path={path} fact={fact} name={type === 'map' ? 'keys' : 'values'} />
        )}
      </div>
    </>
  );
}

function FactRow({ path }: { path: Path }) {
  const { brain, edit } = useEditing();
  const name = String(path[1]);
  const fact = longForm(valueAt(brain, path));
  return (
    <div className="fact" role="group" aria-label={name}>
      <NameInput path={path} label={`Name of ${name}`} />
      <Declaration path={path} plain={path[0] === 'pair_facts'} />
      <input
        type="checkbox"
        aria-label="observed"
        checked={fact.get('observed') === true}
        onChange={({ target }) => edit((change) => setFactKey(change, path, 'observed', target.checked || undefined))}
      />
      <TextInput {...inputOf(path, fact, 'description')} prose />
      <span className="tools">
        <MoveButtons path={path} what={name} />
        <RemoveButton path={path} what={name} />
      </span>
      {isCollection(typeOf(fact)) && (
        <div className="entries" role="group" aria-label={`Each entry of ${name}`}>
          <span className="muted">each {typeOf(fact) === 'list' ? 'item' : 'entry'}</span>
          <Declaration path={[...path, 'of']} plain />
        </div>
      )}
      <Findings path={path} deep />
    </div>
  );
}

export function Facts() {
  const { brain, editAndSelect } = useEditing();
  const fresh = freshName('fact', taskNames(brain, [...FACT_SECTIONS.map(({ key }) => key), 'define', 'queries']));
  return (
    <div className="sheet">
      {FACT_SECTIONS.map(({ key, title }) => (
        <Section
          key={key}
          title={title}
          aside={
            <AddButton
              what="fact"
              onClick={() => editAndSelect((change) => nameField(change.set([key, fresh], false)))}
            />
          }
        >
          <Findings path={[key]} />
          {namesAt(brain, key).length > 0 && (
            <div className="fact muted" aria-hidden>
              <span>name</span>
              <span>type</span>
              <span>starts as</span>
              <span>range</span>
              <span title="The game or a sensor keeps it: effects on it are predictions">observed</span>
              <span>description</span>
            </div>
          )}
          {namesAt(brain, key).map((name, index) => (
            <FactRow key={index} path={[key, name]} />
          ))}
        </Section>
      ))}
    </div>
  );
}
