// The parts of a brain's JSON that the Watch tab draws from. The daemon has checked them.
import type { CurveSpec } from '../../shared/Curve';

export interface Transition {
  name?: string;
  on?: string | string[];
  when?: unknown;
  to?: string;
  else?: string;
  internal?: boolean;
}

export interface Machine {
  any?: Transition[];
  states: Record<string, { run?: string; next?: string; transitions?: Transition[] }>;
}

export interface Brain {
  facts?: Record<string, unknown>;
  body?: { radius?: number };
  queries?: Record<string, { visible?: boolean; within?: unknown }>;
  events?: Record<string, Record<string, unknown>>;
  goals?: Record<string, { wants?: unknown }>;
  actions?: Record<string, { channel?: string }>;
  trees?: Record<string, unknown>;
  machines?: Record<string, Machine>;
  utilities?: Record<string, { options: Record<string, { run: string; considerations?: { curve?: CurveSpec }[] }> }>;
}

/** The entries of a table of named things, without its note. */
export function named<T>(table: Record<string, T> | undefined): [string, T][] {
  return Object.entries(table ?? {}).filter(([, entry]) => typeof entry !== 'string');
}

export function conditionText(condition: unknown): string {
  if (Array.isArray(condition)) {
    return condition.map(conditionText).join(' and ');
  }
  return typeof condition === 'string' ? condition : (JSON.stringify(condition) ?? '');
}

export function triggerText({ on, when }: Transition): string {
  const event = on === undefined ? '' : `on ${[on].flat().join(', ')}`;
  return [event, conditionText(when)].filter(Boolean).join(' if ') || 'always';
}

function awaitedInTree(part: unknown): string[] {
  if (typeof part !== 'object' || part === null) {
    return [];
  }
  const { wait_for = [], sequence, selector, parallel, each } = part as Record<string, string[] | undefined>;
  return [wait_for, [sequence, selector, parallel, each].flat().flatMap(awaitedInTree)].flat();
}

/** Those that the game can send: the declared ones, and those that a transition or a node waits for. */
export function eventsOf(brain: Brain): string[] {
  const awaited = named(brain.machines)
    .flatMap(([, { any = [], states }]) => [...any, ...named(states).flatMap(([, state]) => state.transitions ?? [])])
    .flatMap(({ on = [] }) => on);
  const all = new Set([
    ...named(brain.events).map(([name]) => name),
    ...awaited,
    ...Object.values(brain.trees ?? {}).flatMap(awaitedInTree),
  ]);
  return [...all].filter((name) => name !== 'done' && name !== 'failed');
}
