// Changes to a behaviour tree. A node that moves takes its text, and so its comments, with it.
import type { Change } from './change';
import { childrenOf, isListKind, kindOf, nodesFrom, parentOf, type NodeKind } from './nodes';
import { lostComments } from './parse';
import { lastStep, members, samePath, startsWith, valueAt, type Members, type Path, type Value } from './value';

/** Where a node goes, by another. */
export interface Place {
  node: Path;
  where: 'before' | 'after' | 'inside';
}

/** The keys that only some kinds of node take. */
export const KIND_KEYS: Record<NodeKind, string[]> = {
  sequence: ['sequence', 'reactive', 'order'],
  selector: ['selector', 'reactive', 'order'],
  parallel: ['parallel', 'until'],
  for: ['for', 'each'],
  run: ['run', 'params'],
  if: ['if'],
  do: ['do'],
  wait: ['wait'],
  wait_for: ['wait_for', 'then'],
};

// These stand in for nodes while a change shifts paths about. No name holds a control character.
const SOURCE = '\u0001source';
const DESTINATION = '\u0001destination';

export function holdsChildren(kind: NodeKind | undefined): boolean {
  return isListKind(kind) || kind === 'for';
}

function find(change: Change, tree: Path, standIn: string): Path {
  const path = nodesFrom(change.brain, tree.slice(0, 2)).find((each) => valueAt(change.brain, each) === standIn);
  if (!path) {
    throw new Error('A node cannot go there.');
  }
  return path;
}

/** Puts a new parent, which has no children yet, in the node's place. Returns the node's new path. */
export function wrapNode(change: Change, node: Path, parent: Members): Path {
  const kind = kindOf(parent);
  const child = isListKind(kind) ? [...node, kind, 0] : [...node, 'each'];
  const resume = valueAt(change.brain, [...node, 'resume']);
  if (resume !== undefined) {
    change.remove([...node, 'resume']);
  }
  const copy = change.copy(node);
  const wrapper: Members = new Map([...(resume === undefined ? [] : members({ resume })), ...parent]);
  change.set(node, isListKind(kind) ? wrapper.set(kind, [copy.value]) : wrapper.set('each', copy.value));
  change.paste(child, copy);
  return child;
}

/** A root, or the one child of a `for`, is put into a sequence to give it a sibling. */
export function insertNode(change: Change, { node, where }: Place, value: Value): Path {
  if (where !== 'inside') {
    const sibling = typeof lastStep(node) === 'number' ? node : wrapNode(change, node, members({ sequence: [] }));
    return change.insert(sibling.slice(0, -1), Number(lastStep(sibling)) + Number(where === 'after'), value);
  }
  const kind = kindOf(valueAt(change.brain, node));
  if (isListKind(kind)) {
    return change.append([...node, kind], value);
  }
  const [child] = childrenOf(change.brain, node);
  if (!child) {
    return change.set([...node, 'each'], value);
  }
  const isSequence = kindOf(valueAt(change.brain, child)) === 'sequence';
  return insertNode(change, { node: child, where: isSequence ? 'inside' : 'after' }, value);
}

export function canMove(node: Path, to: Place): boolean {
  return !startsWith(to.node, node);
}

/** Returns its new path. */
export function moveNode(change: Change, node: Path, to: Place): Path {
  if (!canMove(node, to)) {
    throw new Error('A node cannot go inside itself.');
  }
  const list = node.slice(0, -1);
  if (to.where !== 'inside' && typeof lastStep(node) === 'number' && samePath(list, to.node.slice(0, -1))) {
    const gap = Number(lastStep(to.node)) + Number(to.where === 'after');
    return change.shift(node, gap - Number(gap > Number(lastStep(node))));
  }
  const before = change.text;
  const copy = change.copy(node);
  change.set(node, SOURCE);
  insertNode(change, to, DESTINATION);
  change.remove(find(change, node, SOURCE));
  const path = find(change, node, DESTINATION);
  change.paste(path, copy);
  change.annotate(path, lostComments(before, change.text));
  return path;
}

/** The copy has no name, since siblings' names must differ. */
export function duplicateNode(change: Change, node: Path): Path {
  const value = valueAt(change.brain, node) ?? null;
  const copy = value instanceof Map ? new Map([...value].filter(([key]) => key !== 'name' && key !== 'resume')) : value;
  return insertNode(change, { node, where: 'after' }, copy);
}

/** Several children need a list to go into. */
export function canUnwrap(brain: Members, node: Path): boolean {
  const count = childrenOf(brain, node).length;
  return count === 1 || (count > 1 && typeof lastStep(node) === 'number');
}

/** Puts its children in its place. Returns the path of the first. */
export function unwrapNode(change: Change, node: Path): Path {
  const before = change.text;
  const resume = valueAt(change.brain, [...node, 'resume']);
  const [first, ...others] = childrenOf(change.brain, node).map((child) => change.copy(child));
  if (first) {
    change.paste(node, first);
  }
  others.forEach((copy, index) =>
    change.paste(change.insert(node.slice(0, -1), Number(lastStep(node)) + 1 + index, null), copy),
  );
  if (resume !== undefined) {
    change.set([...node, 'resume'], resume);
  }
  change.annotate(node, lostComments(before, change.text));
  return node;
}

/** Turns one of the three kinds of list into another. */
export function setListKind(change: Change, node: Path, kind: NodeKind): void {
  const old = kindOf(valueAt(change.brain, node));
  if (old !== undefined && old !== kind) {
    change.rename([...node, old], kind);
    KIND_KEYS[old].filter((key) => !KIND_KEYS[kind].includes(key)).forEach((key) => change.remove([...node, key]));
  }
}

/** Returns what to select in its place. */
export function removeNode(change: Change, node: Path): Path {
  const parent = parentOf(node) ?? node;
  change.remove(node);
  const siblings = childrenOf(change.brain, parent);
  return siblings[Math.min(Number(lastStep(node)), siblings.length - 1)] ?? parent;
}
