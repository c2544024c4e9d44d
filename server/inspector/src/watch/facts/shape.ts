// A fact's type as its brain declares it, and typed text as a value of that type.
import type { Value } from '../../rpc/methods';

export interface FactShape {
  type: string;
  min?: number;
  max?: number;
  values?: string[];
  keys?: string[];
  /** One entry of a list or a map, declared like a fact. */
  of?: unknown;
  default?: Value;
  description?: string;
}

export const DEFAULT_LIST_LENGTH = 16;

/** From a declaration, long or short. A value will do for a fact that no brain declares. */
export function factShape(declared: unknown): FactShape {
  if (typeof declared === 'object' && declared !== null && 'type' in declared) {
    return declared as FactShape;
  }
  const types: Record<string, string> = { boolean: 'bool', number: 'number' };
  return { type: Array.isArray(declared) ? 'vec3' : (types[typeof declared] ?? 'text'), default: declared as Value };
}

export function initialValue(shape: FactShape): Value {
  const zeros: Record<string, Value> = { bool: false, vec3: [0, 0, 0], agent: null, enum: shape.values?.[0] ?? null };
  const zero = zeros[shape.type];
  return shape.default ?? (zero === undefined ? Math.min(Math.max(0, shape.min ?? 0), shape.max ?? Infinity) : zero);
}

/** One declaration of each world fact. Brains may differ in an enum's labels, and the longest list has them all. */
export function mergedDeclarations(byBrain: Record<string, Record<string, unknown>>): Record<string, unknown> {
  const labels = ([, declared]: [string, unknown]): number => factShape(declared).values?.length ?? 0;
  const all = Object.values(byBrain).flatMap((facts) => Object.entries(facts));
  return Object.fromEntries(all.sort((left, right) => labels(left) - labels(right)));
}

/** Throws what is wrong with text that does not fit the type. */
export function parseValue(text: string, type: string): Value {
  if (type === 'agent' || type === 'text') {
    return text === '' ? null : text;
  }
  const parts = (type === 'vec3' ? text.replace(/[[\](),;]/g, ' ') : text).trim().split(/\s+/);
  const numbers = parts.map((part) => (part === '' ? NaN : Number(part)));
  const [first = NaN] = numbers;
  if (
    numbers.length !== (type === 'vec3' ? 3 : 1) ||
    !numbers.every(type === 'int' ? Number.isInteger : Number.isFinite)
  ) {
    const wanted: Record<string, string> = { vec3: 'three numbers, such as 1, 0, 2.5', int: 'a whole number' };
    throw new Error(`“${text}” is not ${wanted[type] ?? 'a number'}.`);
  }
  return type === 'vec3' ? numbers : first;
}
