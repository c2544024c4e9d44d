// A behaviour tree as an outline, in which nodes are added, dragged and wrapped.
import { useEffect, useId, useRef, useState, type DragEvent, type KeyboardEvent, type ReactNode } from 'react';
import type { NodeReport } from '../../rpc/methods';
import { firstClick } from '../../shared/controls';
import { useEditing } from '../editing';
import { childrenOf, kindOf, NODE_KINDS, parentOf } from '../model/nodes';
import { taskPath } from '../model/rename';
import { canMove, holdsChildren, type Place } from '../model/trees';
import { pathKey, pathText, samePath, startsWith, textAt, valueAt, type Members, type Path } from '../model/value';
import { useTreeCommands, type Dragged, type TreeCommands } from './commands';
import { labelOf, NodeRow } from './NodeRow';
import { Palette } from './Palette';

function Tools({ commands }: { commands: TreeCommands }) {
  const button = (label: string, title: string, command: (() => void) | undefined, once?: boolean) => (
    <button title={title} disabled={!command} onClick={once && command ? firstClick(command) : command}>
      {label}
    </button>
  );
  return (
    <div className="tree-tools row" role="toolbar" aria-label="The selected node">
      <select
        aria-label="Wrap in"
        value=""
        onChange={({ target }) => commands.wrap(NODE_KINDS.find((kind) => kind === target.value) ?? 'sequence')}
      >
        <option value="">Wrap in…</option>
        {NODE_KINDS.filter(holdsChildren).map((kind) => (
          <option key={kind}>{kind}</option>
        ))}
      </select>
      {button('Unwrap', 'Put its children in its place', commands.unwrap, true)}
      <span className="divider" />
      {button('Up', 'Alt+↑', commands.up)}
      {button('Down', 'Alt+↓', commands.down)}
      {button('Out', 'Out of its parent: Alt+←', commands.outdent)}
      {button('In', 'Into the node above it: Alt+→', commands.indent)}
      <span className="divider" />
      {button('Duplicate', 'Ctrl+D', commands.duplicate)}
      {button('Remove', 'Delete', commands.remove, true)}
    </div>
  );
}

/** Where a drop on this part of a node's row would go. Just below a parent is before its first child. */
function placeOf(brain: Members, node: Path, open: boolean, { currentTarget, clientY }: DragEvent): Place {
  const { top, height } = currentTarget.getBoundingClientRect();
  const share = (clientY - top) / height;
  const [first] = open ? childrenOf(brain, node) : [];
  const isRoot = parentOf(node) === undefined;
  if (!holdsChildren(kindOf(valueAt(brain, node)))) {
    return { node, where: share < 0.5 ? 'before' : 'after' };
  }
  if (share > 0.75 && first) {
    return { node: first, where: 'before' };
  }
  return { node, where: isRoot || (share >= 0.25 && share <= 0.75) ? 'inside' : share < 0.25 ? 'before' : 'after' };
}

function useDragging(drop: TreeCommands['drop']) {
  const dragged = useRef<Dragged>(undefined);
  const [target, setTarget] = useState<Place>();
  const allows = (place: Place): boolean =>
    dragged.current !== undefined && (!('node' in dragged.current) || canMove(dragged.current.node, place));
  const end = (): void => {
    dragged.current = undefined;
    setTarget(undefined);
  };
  return {
    target,
    end,
    start(event: DragEvent, what: Dragged): void {
      event.dataTransfer.setData('application/x-clockwork-node', '');
      dragged.current = what;
    },
    /** The handlers of an element that takes drops. */
    zone: (find: (event: DragEvent) => Place) => ({
      onDragEnter: (event: DragEvent) => allows(find(event)) && event.preventDefault(),
      onDragOver(event: DragEvent): void {
        const place = allows(find(event)) ? find(event) : undefined;
        if (place) {
          event.preventDefault();
        }
        setTarget((last) => (JSON.stringify(last) === JSON.stringify(place) ? last : place));
      },
      onDrop(event: DragEvent): void {
        if (dragged.current && allows(find(event))) {
          event.preventDefault();
          drop(dragged.current, find(event));
        }
        end();
      },
    }),
  };
}

/** The live agent's nodes, by path, if its version of the tree has the shape of the draft's. */
function useReports(tree: Path): Map<string, NodeReport> {
  const { brain, live } = useEditing();
  const nodes = live?.trees.find(({ name }) => name === tree[1])?.nodes ?? [];
  const reports = new Map(nodes.map((node) => [node.path, node]));
  const agrees = (path: Path): number => {
    const same = reports.get(pathText(path.slice(2)))?.kind === kindOf(valueAt(brain, path));
    return childrenOf(brain, path).reduce((sum, child) => sum + agrees(child), same ? 1 : NaN);
  };
  return agrees(tree) === nodes.length ? reports : new Map();
}

export function TreeEditor({ path }: { path: Path }) {
  const { brain, own, selection, select, originOf } = useEditing();
  const commands = useTreeCommands(path);
  const dragging = useDragging(commands.drop);
  const reports = useReports(path);
  const [folded, setFolded] = useState<string[]>([]);
  const chosenId = useId();
  useEffect(() => {
    document.getElementById(chosenId)?.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }, [chosenId, selection]);

  const { node: chosen } = commands;
  const isOpen = (node: Path): boolean =>
    !folded.includes(pathKey(node)) || (startsWith(chosen, node) && !samePath(chosen, node));
  const fold = (node: Path, shut: boolean): void => {
    setFolded([...folded.filter((each) => each !== pathKey(node)), ...(shut ? [pathKey(node)] : [])]);
    select(node);
  };
  const shownFrom = (node: Path): Path[] => [node, ...(isOpen(node) ? childrenOf(brain, node).flatMap(shownFrom) : [])];
  const step = (way: number): void => {
    const shown = shownFrom(path);
    select(shown[shown.findIndex((each) => samePath(each, chosen)) + way] ?? chosen);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const unfolded = isOpen(chosen) && childrenOf(brain, chosen).length > 0;
    const keys: Record<string, (() => void) | undefined> = {
      ArrowUp: event.altKey ? commands.up : () => step(-1),
      ArrowDown: event.altKey ? commands.down : () => step(1),
      ArrowLeft: event.altKey
        ? commands.outdent
        : () => (unfolded ? fold(chosen, true) : select(parentOf(chosen) ?? chosen)),
      ArrowRight: event.altKey ? commands.indent : () => fold(chosen, false),
      Delete: event.repeat ? undefined : commands.remove,
      Backspace: event.repeat ? undefined : commands.remove,
      ...(event.ctrlKey || event.metaKey ? { d: commands.duplicate } : {}),
    };
    if (Object.hasOwn(keys, event.key)) {
      event.preventDefault();
      keys[event.key]?.();
    }
  };
  // A double click leads to the task that a node runs, or else to its field.
  const enter = (node: Path): void => {
    const task = taskPath(brain, textAt(brain, ...node) ?? textAt(brain, ...node, 'run') ?? '');
    select(task ?? [...node, kindOf(valueAt(brain, node)) ?? '']);
  };

  const branch = (node: Path, key: number): ReactNode => {
    const children = childrenOf(brain, node);
    const report = reports.get(pathText(node.slice(2)));
    const selected = samePath(node, chosen);
    const drop = dragging.target && samePath(dragging.target.node, node) ? `drop-${dragging.target.where}` : '';
    return (
      <li
        key={key}
        id={selected ? chosenId : undefined}
        role="treeitem"
        aria-label={labelOf(valueAt(brain, node))}
        aria-selected={selected}
        aria-expanded={children.length ? isOpen(node) : undefined}
        className={report?.status === 'running' ? 'running' : undefined}
      >
        <div
          className={`node ${drop}`}
          title={textAt(brain, ...node, 'description')}
          draggable={parentOf(node) !== undefined}
          onClick={() => select(node)}
          onDoubleClick={() => enter(node)}
          onDragStart={(event) => dragging.start(event, { node })}
          {...dragging.zone((event) => placeOf(brain, node, isOpen(node), event))}
        >
          <NodeRow path={node} report={report} />
          {children.length > 0 && (
            <span
              className="fold muted"
              title={isOpen(node) ? 'Fold' : 'Unfold'}
              onClick={() => fold(node, isOpen(node))}
              onDoubleClick={(event) => event.stopPropagation()}
            >
              {isOpen(node) ? '▾' : '▸'}
            </span>
          )}
        </div>
        {children.length > 0 && isOpen(node) && <ul role="group">{children.map(branch)}</ul>}
      </li>
    );
  };
  const end: Place = { node: path, where: holdsChildren(kindOf(valueAt(brain, path))) ? 'inside' : 'after' };
  const origin = valueAt(own, path) === undefined ? originOf(path) : undefined;
  return (
    <div className="tree-editor" onDragEnd={dragging.end}>
      <Palette tree={path} onAdd={commands.add} onDrag={dragging.start} />
      <div className="tree-stage">
        <Tools commands={commands} />
        <div className="tree-scroll">
          <ul
            className="outline"
            role="tree"
            aria-label={String(path[1])}
            aria-activedescendant={chosenId}
            tabIndex={0}
            onKeyDown={onKeyDown}
          >
            {branch(path, 0)}
          </ul>
          <div className="tree-end" {...dragging.zone(() => end)} />
        </div>
        <p className="hint muted clip">
          {origin === undefined
            ? 'Drag nodes into place, from the tree or from the left. A click there adds one at the selected node.'
            : `This tree comes from '${origin}'. A change copies all of it into this brain.`}
        </p>
      </div>
    </div>
  );
}
