// Where two brains differ, as values: layout and comments do not count.
import { compact, pathText, valueAt, type Path, type Value } from './value';

const LONGEST_VALUE = 60;

export interface Difference {
  path: Path;
  before: Value | undefined;
  after: Value | undefined;
}

/** The steps into both, if the two can be compared part by part. */
function sharedSteps(before: Value | undefined, after: Value | undefined): Path | undefined {
  if (before instanceof Map && after instanceof Map) {
    return [...new Set([...before.keys(), ...after.keys()])];
  }
  return Array.isArray(before) && Array.isArray(after) && before.length === after.length
    ? [...before.keys()]
    : undefined;
}

/** One list has items that the other lacks: all but its common head and tail. */
function listDifferences(before: Value[], after: Value[], path: Path): Difference[] {
  const same = (index: number): boolean => compact(before.at(index) ?? null) === compact(after.at(index) ?? null);
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && same(head)) {
    head++;
  }
  while (head + tail < most && same(-1 - tail)) {
    tail++;
  }
  const [gone, added] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  return [
    ...gone.map((item, index) => ({ path: [...path, head + index], before: item, after: undefined })),
    ...added.map((item, index) => ({ path: [...path, head + index], before: undefined, after: item })),
  ];
}

export function differences(before: Value | undefined, after: Value | undefined, path: Path = []): Difference[] {
  const steps = sharedSteps(before, after);
  if (!steps && Array.isArray(before) && Array.isArray(after)) {
    return listDifferences(before, after, path);
  }
  if (!steps) {
    return before === after ? [] : [{ path, before, after }];
  }
  return steps.flatMap((step) => differences(valueAt(before, [step]), valueAt(after, [step]), [...path, step]));
}

function excerpt(value: Value): string {
  const text = compact(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}

function describe({ path, before, after }: Difference): string {
  if (before === undefined || after === undefined) {
    return `${before === undefined ? '+' : '−'} ${pathText(path)}: ${excerpt(before ?? after ?? null)}`;
  }
  return `~ ${pathText(path)}: ${excerpt(before)} → ${excerpt(after)}`;
}

/** A line for each change that turns `before` into `after`. */
export function changeLines(before: Value, after: Value): string[] {
  const lines = differences(before, after).map(describe);
  return lines.length === 0 && compact(before) !== compact(after) ? ['~ the order of keys'] : lines;
}
