// Puts a draft into the daemon's library and the running world.
import { listBrains } from '../../rpc/brains';
import { messageOf } from '../../rpc/client';
import { refreshAll } from '../../rpc/poll';
import type { Ask } from '../../shared/Question';
import { changeLines } from '../model/differences';
import { findIncludes } from '../model/includes';
import { commentsOf } from '../model/parse';
import { allRenames, netRenames, renamesSince, type Renames } from '../model/renameLog';
import { members, textAt, type Members, type Value } from '../model/value';
import { includedDrafts, type Desk } from './desk';
import { isHeld, nameOf, type Draft } from './draft';
import { callWith, fetchBrain, type Held, type Upgrade } from './library';

// The drafts whose authors know that the daemon keeps no comments.
const told = new Set<string>();

function quoted(names: string[]): string {
  return names.map((name) => `'${name}'`).join(', ');
}

/** The chosen world, if it has the brain. One that the library lacks may be in any world. */
export function worldsFor(held: Held | null, world: string | null): string[] {
  return world !== null && (!held || held.worlds.includes(world)) ? [world] : [];
}

/** The parameters that upgrade those worlds. */
export function upgrading(worlds: string[], renames: Renames[]): Record<string, Value> {
  const all = (kind: keyof Renames): Members => new Map(renames.flatMap((each) => [...each[kind]]));
  return worlds.length ? { worlds, renames: members({ facts: all('facts'), states: all('states') }) } : { worlds };
}

export function lossesText({ dropped = [] }: Upgrade): string[] {
  const losses = dropped.map(({ kind, name }) => `the ${kind.replace('_', ' ')} '${name}'`);
  return losses.length ? [`Live agents lost ${losses.join(', ')}.`] : [];
}

function renamesOf({ history: { log }, value }: Draft, running: Held | null): Renames[] {
  return running ? [netRenames(renamesSince(log, running.brain) ?? allRenames(log), running.brain, value)] : [];
}

async function mayDropComments(draft: Draft, ask: Ask): Promise<boolean> {
  const lines = told.has(draft.id) ? [] : commentsOf(draft.history.text);
  const text = `Its copy of '${nameOf(draft)}' will lack these. They stay in this draft and in what you download.`;
  if (lines.length && (await ask({ title: 'The daemon keeps no comments', text, lines, confirm: 'Apply' }))) {
    told.add(draft.id);
  }
  return lines.length === 0 || told.has(draft.id);
}

/** The daemon's copy, once the author has agreed to replace that very one. Undefined if they will not. */
async function replaceable(
  desk: Desk,
  draft: Draft,
  agreed: string | null,
  ask: Ask,
): Promise<Held | null | undefined> {
  const held = await desk.fetch(nameOf(draft));
  if (!held || held.text === agreed || isHeld(draft, held)) {
    return held;
  }
  const consent = await ask({
    title: `Replace version ${held.version} of '${nameOf(draft)}'?`,
    text: 'This draft did not start from the version that the daemon holds. Applying makes these changes to it.',
    lines: changeLines(held.brain, draft.value),
    confirm: 'Replace it',
  });
  return consent ? replaceable(desk, draft, held.text, ask) : undefined;
}

/** A brain takes in its includes when it is compiled, so those that include these need that again. */
async function recompileIncluders(
  desk: Desk,
  changed: Map<string, Renames[]>,
  world: string | null,
): Promise<string[]> {
  const library = new Map<string, Held | null>();
  for (const name of (await listBrains(desk.rpc)).keys()) {
    library.set(name, await fetchBrain(desk.rpc, name));
  }
  const outcomes: string[] = [];
  for (const [name, held] of library) {
    const included = held ? findIncludes(held.brain, (each) => library.get(each)?.brain).found : [];
    const parts = included.map((each) => textAt(each, 'name') ?? '').filter((each) => changed.has(each));
    if (parts.length && !changed.has(name)) {
      const renames = parts.flatMap((each) => changed.get(each) ?? []);
      const params = { name, patch: [], ...upgrading(worldsFor(held, world), renames) };
      outcomes.push(
        await callWith(desk.rpc, 'brain.patch', params).then(
          () => `'${name}' includes it, and has the change too.`,
          (error) => `'${name}' includes it, but stays as it was: ${messageOf(error)}.`,
        ),
      );
    }
  }
  return outcomes;
}

function outcomeText(names: string[], place: string, put: Upgrade): string[] {
  const behind = `An earlier version still runs in ${quoted(put.outdated)}: choose it and apply again.`;
  return [
    `Applied ${quoted(names)} to ${place}: version ${put.version}.`,
    ...lossesText(put),
    ...(put.outdated.length ? [behind] : []),
  ];
}

/** Each draft to put, with the text of the daemon's copy that it may replace. Undefined if the author declines. */
async function agree(desk: Desk, draft: Draft, ask: Ask): Promise<[Draft, string | null][] | undefined> {
  const queue: [Draft, string | null][] = [];
  for (const each of [...includedDrafts(desk.state, draft), draft]) {
    if (each.parsed.flaw) {
      throw new Error(`The text of '${nameOf(each)}' is not valid JSON.`);
    }
    const held = await replaceable(desk, each, each.base, ask);
    if (each !== draft && isHeld(each, held)) {
      continue;
    }
    if (held === undefined || !(await mayDropComments(each, ask))) {
      return undefined;
    }
    queue.push([each, held?.text ?? null]);
  }
  return queue;
}

/** The drafts that it includes go first. Returns what happened; null if the author thought better. */
export async function apply(desk: Desk, draft: Draft, world: string | null, ask: Ask): Promise<string | null> {
  const changed = new Map<string, Renames[]>();
  for (const [each, agreed] of (await agree(desk, draft, ask)) ?? []) {
    const name = nameOf(each);
    const held = await replaceable(desk, each, agreed, ask);
    if (held === undefined) {
      break;
    }
    const renames = renamesOf(each, held);
    const inherited = includedDrafts(desk.state, each).flatMap((part) => changed.get(nameOf(part)) ?? []);
    const params = { brain: each.value, ...upgrading(worldsFor(held, world), [...inherited, ...renames]) };
    const put = await callWith<Upgrade>(desk.rpc, 'brain.put', params);
    changed.set(name, renames);
    desk.applied(each, name);
    const now = await desk.fetch(name);
    if (each === draft) {
      const place = world !== null && now?.worlds.includes(world) ? `the world '${world}'` : 'the library';
      const others = await recompileIncluders(desk, changed, world);
      refreshAll();
      return [...outcomeText([...changed.keys()], place, put), ...others].join(' ');
    }
  }
  return changed.size ? `Only ${quoted([...changed.keys()])} went into the library.` : null;
}
