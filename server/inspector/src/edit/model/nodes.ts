// The nodes of a behaviour tree, as its JSON holds them.
import { listAt, valueAt, type Path, type Value } from './value';

export const LIST_KINDS = ['sequence', 'selector', 'parallel'] as const;
export const NODE_KINDS = [...LIST_KINDS, 'for', 'run', 'if', 'do', 'wait', 'wait_for'] as const;
export type NodeKind = (typeof NODE_KINDS)[number];

export function isListKind(key: unknown): key is (typeof LIST_KINDS)[number] {
  return LIST_KINDS.some((kind) => kind === key);
}

/** Undefined for what is no node, or not yet one. */
export function kindOf(node: Value | undefined): NodeKind | undefined {
  if (!(node instanceof Map)) {
    return typeof node === 'string' ? 'run' : undefined;
  }
  return NODE_KINDS.find((kind) => node.has(kind)) ?? (node.has('each') ? 'for' : undefined);
}

/** The innermost node that a path lies in, whether or not that exists. */
export function nodeAround(path: Path): Path | undefined {
  if (path[0] !== 'trees' || path.length < 2) {
    return undefined;
  }
  let length = 2;
  while (path[length] === 'each' || (isListKind(path[length]) && typeof path[length + 1] === 'number')) {
    length += path[length] === 'each' ? 1 : 2;
  }
  return path.slice(0, length);
}

export function isNode(path: Path): boolean {
  return nodeAround(path)?.length === path.length;
}

/** Undefined for a root. */
export function parentOf(node: Path): Path | undefined {
  return node.length === 2 ? undefined : node.slice(0, node.at(-1) === 'each' ? -1 : -2);
}

export function childrenOf(brain: Value, node: Path): Path[] {
  const kind = kindOf(valueAt(brain, node));
  if (isListKind(kind)) {
    return listAt(brain, ...node, kind).map((_, index) => [...node, kind, index]);
  }
  return kind === 'for' && valueAt(brain, [...node, 'each']) !== undefined ? [[...node, 'each']] : [];
}

/** The node and all beneath it, parents first. */
export function nodesFrom(brain: Value, node: Path): Path[] {
  return [node, ...childrenOf(brain, node).flatMap((child) => nodesFrom(brain, child))];
}
