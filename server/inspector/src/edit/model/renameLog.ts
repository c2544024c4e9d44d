// The renames that a draft has been through, so that live agents keep their values under the new
// names. Marks in the log say where the draft was equal to a version that the daemon held.
import { hashOf } from './lines';
import { compact, lastStep, namesAt, samePath, valueAt, type Members, type Path } from './value';

export interface Rename {
  /** With the old name last. */
  path: Path;
  to: string;
}

export type RenameLog = readonly (Rename | { mark: number })[];

/** As `brain.put` takes them. */
export type Renames = Record<'facts' | 'states', Map<string, string>>;

const MOST_ENTRIES = 1000;

export function logged(log: RenameLog, ...entries: RenameLog): RenameLog {
  return entries.length ? [...log, ...entries].slice(-MOST_ENTRIES) : log;
}

export function inverse(renames: readonly Rename[]): Rename[] {
  return renames.map(({ path, to }) => ({ path: [...path.slice(0, -1), to], to: String(lastStep(path)) })).reverse();
}

/** Version numbers would not do, as they start again when the daemon does. */
function markOf(brain: Members): number {
  return hashOf(compact(brain));
}

export function marked(log: RenameLog, brain: Members): RenameLog {
  return logged(log, { mark: markOf(brain) });
}

function lastMark(log: RenameLog, brain: Members): number {
  const mark = markOf(brain);
  return log.map((entry) => 'mark' in entry && entry.mark === mark).lastIndexOf(true);
}

/** The renames since the draft was last `brain`; undefined if it never was. */
export function renamesSince(log: RenameLog, brain: Members): Rename[] | undefined {
  const start = lastMark(log, brain);
  return start < 0 ? undefined : allRenames(log.slice(start));
}

/** Those that lead from one form of the draft to another, which may be an earlier one. */
export function renamesBetween(log: RenameLog, from: Members, to: Members): Rename[] {
  const [start, end] = [lastMark(log, from), lastMark(log, to)];
  if (start < 0 || end < 0) {
    return [];
  }
  return start < end ? allRenames(log.slice(start, end)) : inverse(allRenames(log.slice(end, start)));
}

export function allRenames(log: RenameLog): Rename[] {
  return log.filter((entry) => 'path' in entry);
}

/** The name that it ends up with. Undefined if another took its name, so that it must have been removed. */
function follow(renames: readonly Rename[], start: Path): string | undefined {
  let path = start;
  for (const rename of renames) {
    const renamed = [...rename.path.slice(0, -1), rename.to];
    if (samePath(renamed, path)) {
      return undefined;
    }
    path = samePath(rename.path, path) ? renamed : path;
  }
  return String(lastStep(path));
}

/** What the renames come to, for agents that have `running` and are to have `next`. */
export function netRenames(renames: readonly Rename[], running: Members, next: Members): Renames {
  const within = (parent: Path, scope = ''): [string, string][] =>
    namesAt(running, ...parent).flatMap((name) => {
      const to = follow(renames, [...parent, name]);
      const kept = to !== undefined && valueAt(next, [...parent, to]) !== undefined;
      return kept && to !== name ? [[scope + name, scope + to]] : [];
    });
  const facts = new Map([...within(['pair_facts']), ...within(['facts']), ...within(['world_facts'], 'world.')]);
  // A bare name would rename the world fact of that name too.
  for (const name of namesAt(running, 'world_facts')) {
    if (facts.has(name) && !facts.has(`world.${name}`) && valueAt(next, ['world_facts', name]) !== undefined) {
      facts.set(`world.${name}`, `world.${name}`);
    }
  }
  const states = namesAt(running, 'machines').flatMap((name) => within(['machines', name, 'states'], `${name}.`));
  return { facts, states: new Map(states) };
}
