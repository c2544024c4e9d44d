// One change to a brain's text, made in steps. Paths are those of the merged brain: writing into
// something inherited first copies as much of it as an override needs.
import { oneLine } from './format';
import { merge, overrideDepth } from './includes';
import { indentAt, newlineOf, patched, startsLine, type Patch } from './lines';
import { isNode, nodeAround } from './nodes';
import { commentsOf, nodeAt, parse, spanOf } from './parse';
import type { Rename } from './renameLog';
import { fitsOnLine, removal, renaming, setting, swapping, type Source } from './splice';
import { lastStep, listAt, members, valueAt, type Members, type Path, type Value } from './value';

/** A value, with its text if that holds comments. The text's later lines have lost their common indent. */
export interface Copy {
  value: Value;
  text?: string;
}

export class Change {
  /** Those that it has made. */
  readonly renames: Rename[] = [];
  private source: Source & { value: Members };

  constructor(
    text: string,
    private readonly inherited: Members = new Map(),
  ) {
    this.source = Change.read(text);
  }

  private static read(text: string): Source & { value: Members } {
    const parsed = parse(text);
    if (parsed.flaw) {
      throw new Error(`The text would not be valid: ${parsed.flaw.message}.`);
    }
    return { text, ...parsed };
  }

  get text(): string {
    return this.source.text;
  }

  get own(): Members {
    return this.source.value;
  }

  get brain(): Members {
    return merge(this.inherited, this.own);
  }

  private patch(patches: Patch[]): void {
    this.source = Change.read(patched(this.text, patches));
  }

  private override(path: Path): void {
    const whole = path.slice(0, overrideDepth(path));
    const inherited = valueAt(this.inherited, whole);
    if (whole.length < path.length && inherited !== undefined && valueAt(this.own, whole) === undefined) {
      this.patch(setting(this.source, whole, inherited));
    }
  }

  /** A node that is only a task's name needs its long form to take a key. */
  private expandNode(path: Path): void {
    const node = nodeAround(path);
    const run = node && node.length < path.length ? valueAt(this.own, node) : undefined;
    if (node && typeof run === 'string') {
      this.set(node, members({ run }));
    }
  }

  /** Returns the path. */
  set(path: Path, value: Value): Path {
    this.override(path);
    this.expandNode(path);
    const nests = value instanceof Object || valueAt(this.own, path.slice(0, -1)) === undefined;
    const line = nests ? this.lineAround(path) : undefined;
    this.patch(setting(this.source, path, value));
    if (line && !fitsOnLine(this.source, line)) {
      this.patch(setting(this.source, line, valueAt(this.own, line) ?? null));
    }
    return path;
  }

  /** The outermost value on the path that is written as `oneLine` would, so can be laid out anew at no loss. */
  private lineAround(path: Path): Path | undefined {
    return path
      .map((_, length) => path.slice(0, length))
      .find((start) => {
        const node = nodeAt(this.source.tree, start);
        const text = node && this.text.slice(node.offset, node.offset + node.length);
        return text && !text.includes('\n') && text === oneLine(valueAt(this.own, start) ?? null);
      });
  }

  /** Replaces many of the brain's own values at once. */
  replace(values: readonly [Path, Value][]): void {
    this.patch(values.flatMap(([path, value]) => setting(this.source, path, value)));
  }

  /** Returns the path of the new item. */
  append(list: Path, value: Value): Path {
    return this.set([...list, listAt(this.brain, ...list).length], value);
  }

  /** Returns the path of the new item. */
  insert(list: Path, index: number, value: Value): Path {
    return this.shift(this.append(list, value), index);
  }

  /** Moves an item within its list, with its comments. Returns its new path. */
  shift(item: Path, to: number): Path {
    const list = item.slice(0, -1);
    for (let index = Number(lastStep(item)); index !== to; index += Math.sign(to - index)) {
      this.swap([...list, index], index + Math.sign(to - index));
    }
    return [...list, to];
  }

  copy(path: Path): Copy {
    const value = valueAt(this.brain, path) ?? null;
    const node = nodeAt(this.source.tree, path);
    const text = node ? this.text.slice(node.offset, node.offset + node.length) : '';
    return node && commentsOf(text).length
      ? { value, text: text.replaceAll(`\n${indentAt(this.text, node.offset)}`, '\n') }
      : { value };
  }

  /** Replaces the value that is at the path. */
  paste(path: Path, { value, text }: Copy): void {
    this.set(path, text === undefined ? value : null);
    const node = nodeAt(this.source.tree, path);
    if (node && text !== undefined) {
      this.patch([{ ...spanOf(node), text: text.replaceAll('\n', `\n${indentAt(this.text, node.offset)}`) }]);
    }
  }

  /** Writes comments on lines of their own, above the value at the path. */
  annotate(path: Path, comments: string[]): void {
    const node = nodeAt(this.source.tree, path);
    if (node && comments.length) {
      const { offset } = node.parent?.type === 'property' ? node.parent : node;
      const alone = startsLine(this.text, offset);
      const newline = newlineOf(this.text) + indentAt(this.text, offset) + (alone ? '' : '  ');
      const text = (alone ? '' : newline) + comments.join(newline) + newline;
      this.patch([{ start: offset, end: offset, text }]);
    }
  }

  /** A list goes with its last item, unless an inherited one would then show through. */
  remove(path: Path): void {
    this.override(path);
    const list = path.slice(0, -1);
    const items = valueAt(this.own, list);
    const emptied =
      Array.isArray(items) &&
      items.length === 1 &&
      path.at(-1) === 0 &&
      list.length > 2 &&
      typeof list.at(-1) === 'string' &&
      list.at(-1) !== 'do' &&
      !isNode(path) &&
      valueAt(this.inherited, list) === undefined;
    this.patch(removal(this.source, emptied ? list : path));
  }

  rename(path: Path, name: string): void {
    this.override(path);
    this.patch(renaming(this.source, path, name));
  }

  swap(path: Path, other: string | number): void {
    this.override(path);
    this.patch(swapping(this.source, path, other));
  }
}
