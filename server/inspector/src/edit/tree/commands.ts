// What the buttons, the keys and dragging do to a tree.
import { useEditing } from '../editing';
import type { Change } from '../model/change';
import { childrenOf, kindOf, nodeAround, parentOf, type NodeKind } from '../model/nodes';
import {
  canUnwrap,
  duplicateNode,
  holdsChildren,
  insertNode,
  moveNode,
  removeNode,
  unwrapNode,
  wrapNode,
  type Place,
} from '../model/trees';
import { samePath, startsWith, valueAt, type Members, type Path } from '../model/value';
import { blankNode, blankParent } from './blanks';

/** What is being dragged: a node of the tree, a new one of some kind, or one that runs a task. */
export type Dragged = { node: Path } | { kind: NodeKind } | { task: string };

/** Each is undefined where it does not apply to the selected node. */
type Command = (() => void) | undefined;

/** The node of the tree that is selected, or else the nearest above that which exists. */
export function selectedNode(brain: Members, tree: Path, selection: Path): Path {
  let node = startsWith(selection, tree) ? nodeAround(selection) : undefined;
  while (node && valueAt(brain, node) === undefined) {
    node = parentOf(node);
  }
  return node ?? tree;
}

/** Returns what to select: for a new leaf, the field that needs filling in. */
function place(change: Change, what: Dragged, to: Place): Path {
  if ('node' in what) {
    return moveNode(change, what.node, to);
  }
  if ('task' in what) {
    return insertNode(change, to, what.task);
  }
  const node = insertNode(change, to, blankNode(change, what.kind));
  return holdsChildren(what.kind) ? node : [...node, what.kind, ...(what.kind === 'do' ? [0] : [])];
}

export function useTreeCommands(tree: Path) {
  const { brain, selection, editAndSelect } = useEditing();
  const node = selectedNode(brain, tree, selection);
  const parent = parentOf(node);
  const siblings = parent ? childrenOf(brain, parent) : [];
  const index = siblings.findIndex((each) => samePath(each, node));
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  const isParent = (path: Path | undefined): boolean => !!path && holdsChildren(kindOf(valueAt(brain, path)));
  const drop = (what: Dragged, to: Place): void => editAndSelect((change) => place(change, what, to));
  const move = (beside: Path | undefined, where: Place['where']): Command =>
    beside && (() => drop({ node }, { node: beside, where }));
  const command = (applies: boolean, make: (change: Change, node: Path) => Path): Command =>
    applies ? () => editAndSelect((change) => make(change, node)) : undefined;
  return {
    node,
    drop,
    add: (what: Dragged): void => drop(what, { node, where: isParent(node) ? 'inside' : 'after' }),
    wrap: (kind: NodeKind): void =>
      editAndSelect((change) => parentOf(wrapNode(change, node, blankParent(brain, kind))) ?? node),
    up: move(previous, 'before'),
    down: move(next, 'after'),
    indent: move(isParent(previous) ? previous : undefined, 'inside'),
    outdent: move(parent && parentOf(parent) && parent, 'after'),
    unwrap: command(canUnwrap(brain, node), unwrapNode),
    duplicate: command(parent !== undefined, duplicateNode),
    remove: command(parent !== undefined, removeNode),
  };
}

export type TreeCommands = ReturnType<typeof useTreeCommands>;
