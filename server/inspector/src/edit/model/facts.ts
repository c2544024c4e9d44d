// Facts in their short and long forms.
import type { Change } from './change';
import { listAt, members, spell, textAt, valueAt, type Members, type Path, type Value } from './value';

/** `prefix` is how a what-if names them, if it can suppose them. */
export const FACT_SECTIONS = [
  { key: 'facts', title: 'Its own facts', prefix: '' },
  { key: 'world_facts', title: 'World facts', prefix: 'world.' },
  { key: 'other_facts', title: 'Facts of other agents', prefix: 'target.' },
  { key: 'pair_facts', title: 'What it remembers of each agent', prefix: null },
] as const;

const SHORT_FORMS: Record<string, Value> = { bool: false, number: 0, vec3: [0, 0, 0] };

export function longForm(fact: Value | undefined): Members {
  if (fact instanceof Map) {
    return fact;
  }
  const type = typeof fact === 'boolean' ? 'bool' : Array.isArray(fact) ? 'vec3' : 'number';
  return members({ type, default: fact ?? 0 });
}

export function typeOf(fact: Value | undefined): string {
  return textAt(longForm(fact), 'type') ?? '';
}

export function isCollection(type: string): boolean {
  return type === 'list' || type === 'map';
}

/** The value that it starts with. */
export function initialValue(fact: Value | undefined): Value {
  const long = longForm(fact);
  const type = typeOf(fact);
  if (isCollection(type)) {
    const entries = listAt(long, 'keys').map((key): [string, Value] => [spell(key), initialValue(long.get('of'))]);
    const given = long.get('default');
    return type === 'list' ? (given ?? []) : new Map([...entries, ...(given instanceof Map ? given : [])]);
  }
  const nearestZero = Math.min(Math.max(0, Number(long.get('min') ?? 0)), Number(long.get('max') ?? Infinity));
  const zero = type === 'int' || type === 'number' ? nearestZero : valueAt(long, ['values', 0]);
  return long.get('default') ?? zero ?? (Object.hasOwn(SHORT_FORMS, type) ? SHORT_FORMS[type] : null) ?? null;
}

/** Sets or clears one key. A short form stays short for as long as it can. */
export function setFactKey(change: Change, path: Path, key: string, value: Value | undefined): void {
  const fact = valueAt(change.brain, path);
  if (!(fact instanceof Map)) {
    if (key === 'default') {
      const short = value ?? SHORT_FORMS[typeOf(fact)] ?? 0;
      if (typeof short === typeof fact) {
        change.set(path, short);
        return;
      }
    }
    if (value === undefined) {
      return;
    }
    const long = longForm(fact);
    if (spell(fact) === spell(SHORT_FORMS[typeOf(fact)])) {
      long.delete('default');
    }
    change.set(path, long);
  }
  if (value === undefined) {
    change.remove([...path, key]);
  } else {
    change.set([...path, key], value);
  }
}

/** Drops the keys that the new type has no use for. */
export function setFactType(change: Change, path: Path, type: string): void {
  const types = [type, typeOf(valueAt(change.brain, path))];
  const numeric = types.every((each) => each === 'int' || each === 'number');
  setFactKey(change, path, 'type', type);
  for (const key of numeric ? [] : ['default', 'min', 'max', 'values', 'keys']) {
    change.remove([...path, key]);
  }
  if (!isCollection(type)) {
    change.remove([...path, 'of']);
  } else if (!types.every(isCollection)) {
    change.set([...path, 'of'], members({ type: types[1] === 'enum' || !types[1] ? 'int' : types[1] }));
  }
  if (type === 'enum' || type === 'map') {
    change.set([...path, type === 'enum' ? 'values' : 'keys'], ['first', 'second']);
  }
}
