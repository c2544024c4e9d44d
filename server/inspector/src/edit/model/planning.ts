// What a line drawn between an action and another action or a goal adds to the brain.
import type { Change } from './change';
import { listAt, spell, textAt, valueAt, type Members, type Path } from './value';

const PLACE = String.raw`([A-Za-z_](?:[\w.]|\[[\w']+\])*)`;
const LITERAL = String.raw`(-?\d+(?:\.\d+)?|'[^']*'|true|false|null)`;

export function conditionKey(task: Path): string {
  return task[0] === 'goals' ? 'wants' : 'requires';
}

/** A condition that the effect brings about, as a first guess for the author. */
export function conditionFor(effect: string): string | undefined {
  const [, place, sign, value] = new RegExp(String.raw`^\s*${PLACE}\s*([+-]?)=\s*(.+?)\s*$`).exec(effect) ?? [];
  if (place === undefined || value === undefined) {
    return undefined;
  }
  if (sign) {
    return sign === '+' ? `${place} >= ${value}` : `${place} <= 0`;
  }
  if (value === 'true' || value === 'false') {
    return value === 'true' ? place : `not ${place}`;
  }
  return /[?<>=]|\b(and|or|not)\b/.test(value) ? `${place} == (${value})` : `${place} == ${value}`;
}

/** An effect that works towards one simple condition. */
export function effectFor(condition: string): string | undefined {
  const [, not, flag] = new RegExp(String.raw`^(not\s+|!\s*)?${PLACE}$`).exec(condition) ?? [];
  if (flag !== undefined) {
    return flag === 'true' || flag === 'false' ? undefined : `${flag} = ${String(!not)}`;
  }
  const [, place, sign, value] = new RegExp(String.raw`^${PLACE}\s*(==|[<>]=?)\s*${LITERAL}$`).exec(condition) ?? [];
  if (place === undefined || sign === undefined || value === undefined) {
    return undefined;
  }
  return sign === '==' ? `${place} = ${value}` : `${place} ${sign.startsWith('>') ? '+' : '-'}= 1`;
}

function clauses(brain: Members, task: Path): string[] {
  return spell(valueAt(brain, [...task, conditionKey(task)]))
    .trim()
    .split(/\s+and\s+|\s*&&\s*/);
}

/** Makes `task` need what the effect at that path brings about. Returns what it changed. */
export function requireEffect(change: Change, effect: Path, task: Path): Path {
  const wanted = conditionFor(textAt(change.brain, ...effect) ?? '');
  if (wanted === undefined) {
    throw new Error('No condition follows from that effect; type one instead.');
  }
  const path = [...task, conditionKey(task)];
  const old = spell(valueAt(change.brain, path)).trim();
  if (['', 'true', 'false'].includes(old)) {
    change.set(path, wanted);
  } else if (!clauses(change.brain, task).includes(wanted)) {
    change.set(path, `${/\bor\b|\|\||\?/.test(old) ? `(${old})` : old} and ${wanted}`);
  }
  return path;
}

/** Gives `action` an effect towards the condition of `task`. Returns what it changed. */
export function serveCondition(change: Change, action: Path, task: Path): Path {
  const effects = [...action, 'effects'];
  const effect = clauses(change.brain, task)
    .map(effectFor)
    .find((each) => each !== undefined && !listAt(change.brain, ...effects).includes(each));
  if (effect === undefined) {
    throw new Error(`No new effect follows from the condition of '${String(task[1])}'; type one instead.`);
  }
  return change.append(effects, effect);
}
