// Carries one change of a text over to a later form of that text, as a three-way merge does.
import { diffArrays } from 'diff';
import { Change } from './change';
import { differences, type Difference } from './differences';
import { patched, type Patch } from './lines';
import { lostComments, parse } from './parse';
import { compact, lastStep, listAt, valueAt, type Members, type Path, type Value } from './value';

// Beyond so many tokens added and removed, two texts count as unrelated.
const MOST_EDITS = 4000;

function tokensOf(text: string): string[] {
  return text.match(/"(?:\\.|[^"\\\n])*"|[\w.+-]+|\s+|[^]/g) ?? [];
}

function patchesBetween(from: string, to: string): Patch[] | undefined {
  const parts = diffArrays(tokensOf(from), tokensOf(to), { maxEditLength: MOST_EDITS });
  const patches: Patch[] = [];
  let offset = 0;
  for (const { added, removed, value } of parts ?? []) {
    const text = value.join('');
    const end = added ? offset : offset + text.length;
    if (added || removed) {
      const last = patches.at(-1)?.end === offset ? patches.pop() : undefined;
      patches.push({ start: last?.start ?? offset, end, text: (last?.text ?? '') + (added ? text : '') });
    }
    offset = end;
  }
  return parts && patches;
}

/** What a change does to the values, without their places, since items may have shifted. */
function effectOf(from: string, to: string): string | undefined {
  const [before, after] = [parse(from), parse(to)];
  if (before.flaw || after.flaw) {
    return undefined;
  }
  const spelt = (_: string, value: unknown): unknown => (value instanceof Map ? [...value] : value);
  const changes = differences(before.value, after.value).map(({ path, ...values }) => [
    path.filter((step) => typeof step === 'string'),
    values,
  ]);
  return JSON.stringify(changes, spelt);
}

/** Keeps the comments and the layout of both. */
function mergeTexts(base: string, changed: string, onto: string): string | undefined {
  const [ours, theirs] = [patchesBetween(base, changed), patchesBetween(base, onto)];
  if (!ours || !theirs || ours.some((our) => theirs.some(({ start, end }) => our.start < end && start < our.end))) {
    return undefined;
  }
  // An insertion comes before a removal that starts at its place.
  const all = [...ours, ...theirs].sort((left, right) => left.end - right.end);
  const merged = patched(base, all);
  // Punctuation can be matched in many ways, so patches that do not overlap may still interleave.
  const effect = effectOf(onto, merged);
  return effect !== undefined && effect === effectOf(base, changed) ? merged : undefined;
}

function same(left: Value | undefined, right: Value | undefined): boolean {
  return left === undefined || right === undefined ? left === right : compact(left) === compact(right);
}

/** A new key goes before the one that follows it in `model`. */
function addKey(change: Change, path: Path, value: Value, model: Members): void {
  const keysOf = (brain: Members): string[] => [...(valueAt(brain, path.slice(0, -1)) as Members).keys()];
  const present = keysOf(change.own);
  const later = keysOf(model).slice(keysOf(model).indexOf(String(lastStep(path))));
  const next = present.findIndex((key) => later.includes(key));
  change.set(path, value);
  (next < 0 ? [] : present.slice(next).reverse()).forEach((key) => change.swap(path, key));
}

/** False if its place no longer holds what it replaces. */
function makeAgain(change: Change, { path, before, after }: Difference, base: Members, model: Members): boolean {
  const parent = path.slice(0, -1);
  const shifted = (step: string | number, length: number): boolean =>
    typeof step === 'number' &&
    listAt(base, ...path.slice(0, length)).length !== listAt(change.own, ...path.slice(0, length)).length;
  const container = valueAt(change.own, parent);
  if (parent.some(shifted)) {
    return false;
  }
  if (Array.isArray(container) && before === undefined) {
    change.insert(parent, Math.min(Number(lastStep(path)), container.length), after ?? null);
    return true;
  }
  const moved = Array.isArray(container) && after === undefined && !same(valueAt(change.own, path), before);
  const place = moved ? [...parent, container.findIndex((item) => same(item, before))] : path;
  if (!(container instanceof Map || Array.isArray(container)) || !same(valueAt(change.own, place), before)) {
    return false;
  }
  if (after === undefined) {
    change.remove(place);
  } else if (before === undefined) {
    addKey(change, place, after, model);
  } else {
    change.set(place, after);
  }
  return true;
}

/** For changes that touch in the text but not in the values, such as two new keys of one object. */
function mergeValues(base: string, changed: string, onto: string): string | undefined {
  const [before, after] = [parse(base), parse(changed)];
  if (before.flaw || after.flaw || parse(onto).flaw) {
    return undefined;
  }
  const change = new Change(onto);
  const wanted = differences(before.value, after.value);
  const made = wanted.length > 0 && wanted.every((each) => makeAgain(change, each, before.value, after.value));
  const dropped = lostComments(base, changed);
  return made && lostComments(onto, change.text).every((each) => dropped.includes(each)) ? change.text : undefined;
}

/** `onto`, with the change from `base` to `changed` made too. Undefined if both change one place. */
export function rebase(base: string, changed: string, onto: string): string | undefined {
  return base === onto ? changed : (mergeTexts(base, changed, onto) ?? mergeValues(base, changed, onto));
}
