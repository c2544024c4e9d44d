// The nodes that can be added to a tree: each kind, and each task of the brain.
import { useState, type DragEvent, type KeyboardEvent } from 'react';
import { NodeIcon } from '../../shared/NodeIcon';
import { useEditing } from '../editing';
import { NODE_KINDS } from '../model/nodes';
import { TASK_KINDS, TASK_SECTIONS } from '../model/rename';
import { holdsChildren } from '../model/trees';
import { namesAt, type Path } from '../model/value';
import { MEANINGS } from './blanks';
import type { Dragged } from './commands';

const MOST_UNFILTERED = 8;

interface Props {
  tree: Path;
  onAdd: (what: Dragged) => void;
  onDrag: (event: DragEvent, what: Dragged) => void;
}

export function Palette({ tree, onAdd, onDrag }: Props) {
  const { brain } = useEditing();
  const [filter, setFilter] = useState('');
  const tasks = [...TASK_SECTIONS]
    .reverse()
    .flatMap((section) => namesAt(brain, section).map((name) => ({ name, kind: TASK_KINDS[section] })))
    .filter(({ name }) => name !== tree[1]);
  // Not a <button>, which some versions of Firefox will not drag.
  const offer = (what: Dragged) => ({
    role: 'button',
    tabIndex: 0,
    className: 'row',
    draggable: true,
    onClick: () => onAdd(what),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key === 'Enter' || event.key === ' ') {
        event.preventDefault();
        onAdd(what);
      }
    },
    onDragStart: (event: DragEvent) => onDrag(event, what),
  });
  const kinds = (parents: boolean) =>
    NODE_KINDS.filter((kind) => holdsChildren(kind) === parents).map((kind) => (
      <div key={kind} {...offer({ kind })} aria-label={`Add ${kind}`} title={MEANINGS[kind]}>
        <NodeIcon kind={kind} /> {kind.replace('_', ' ')}
      </div>
    ));
  return (
    <div className="palette section" role="group" aria-label="Nodes">
      <h3>Composites</h3>
      {kinds(true)}
      <h3>Leaves</h3>
      {kinds(false)}
      {tasks.length > 0 && <h3>Tasks</h3>}
      {tasks.length > MOST_UNFILTERED && (
        <input
          type="search"
          aria-label="Find a task"
          placeholder="Find"
          data-pending
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      {tasks
        .filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
        .map(({ name, kind }) => (
          <div key={name} {...offer({ task: name })} aria-label={`Add ${kind} ${name}`}>
            <NodeIcon kind="run" /> <span className="clip grow">{name}</span>
            {kind !== 'action' && <span className={`kind ${kind}`}>{kind}</span>}
          </div>
        ))}
    </div>
  );
}
