// Puts a draft into the daemon's library and the running world.
import { listBrains } from '../../rpc/brains';
import { messageOf, RpcError, WRONG_STATE } from '../../rpc/client';
import { refreshAll } from '../../rpc/poll';
import { isPast } from '../../rpc/worlds';
import type { Ask } from '../../shared/Question';
import { changeLines } from '../model/differences';
import { findIncludes } from '../model/includes';
import { commentsOf } from '../model/parse';
import { allRenames, netRenames, renamesBetween, renamesSince, type Renames } from '../model/renameLog';
import { members, textAt, type Members, type Value } from '../model/value';
import { includedDrafts, isApplied, type Desk } from './desk';
import { isHeld, nameOf, type Draft } from './draft';
import { callWith, fetchBrain, type Held, type Upgrade } from './library';

// The drafts whose authors know that the daemon keeps no comments.
const told = new Set<string>();

function quoted(names: string[]): string {
  return names.map((name) => `'${name}'`).join(', ');
}

/** The chosen world, if it has the brain. */
function worldsFor(held: Held | null, world: string | null): string[] {
  return world !== null && held?.worlds.includes(world) ? [world] : [];
}

/** The parameters that upgrade those worlds. */
function upgrading(worlds: string[], renames: Renames[]): Record<string, Value> {
  const all = (kind: keyof Renames): Members => new Map(renames.flatMap((each) => [...each[kind]]));
  return worlds.length ? { worlds, renames: members({ facts: all('facts'), states: all('states') }) } : { worlds };
}

function lossesText({ dropped = [] }: Upgrade): string[] {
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

/** A world may run a version that the library has not kept, as one that was loaded from a save does. */
async function mayUpgrade(running: Held | null, next: Members, world: string | null, ask: Ask): Promise<boolean> {
  const lines = running?.version === null ? changeLines(running.brain, next) : [];
  const text =
    'The library has no copy of the version that runs there, so you cannot roll back. These changes are made to it.';
  return (
    lines.length === 0 ||
    ask({ title: `Replace the brain in the world '${world}'?`, text, lines, confirm: 'Replace it' })
  );
}

function fetchRunning(desk: Desk, name: string, world: string | null): Promise<Held | null> {
  return world === null ? Promise.resolve(null) : fetchBrain(desk.rpc, name, { world });
}

interface Put extends Upgrade {
  renames: Renames[];
  upgraded: boolean;
}

/** Puts it over the version that the author has agreed to replace, and no other. Undefined if they decline. */
async function putDraft(
  desk: Desk,
  [draft, agreed]: [Draft, string | null],
  inherited: Renames[],
  world: string | null,
  ask: Ask,
): Promise<Put | undefined> {
  const held = await replaceable(desk, draft, agreed, ask);
  const running = await fetchRunning(desk, nameOf(draft), world);
  if (held === undefined || !(await mayUpgrade(running, draft.value, world, ask))) {
    return undefined;
  }
  const renames = renamesOf(draft, running ?? held);
  const upgrade = upgrading(worldsFor(running, world), [...inherited, ...renames]);
  try {
    const params = { brain: draft.value, expect_version: held?.version ?? 0, ...upgrade };
    return { ...(await callWith<Upgrade>(desk.rpc, 'brain.put', params)), renames, upgraded: running !== null };
  } catch (error) {
    if (error instanceof RpcError && error.code === WRONG_STATE && error.data?.path === 'expect_version') {
      return putDraft(desk, [draft, held?.text ?? null], inherited, world, ask);
    }
    throw error;
  }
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
      const params = {
        name,
        patch: [],
        expect_version: held?.version ?? 0,
        ...upgrading(worldsFor(held, world), renames),
      };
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
  const behind = `Another version still runs in ${quoted(put.outdated)}: choose it and apply again.`;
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

/** As a canary, so that neither the library's default nor the live world changes. */
async function tryInPast(desk: Desk, draft: Draft, world: string): Promise<string> {
  const name = nameOf(draft);
  const running = await fetchRunning(desk, name, world);
  const pending = includedDrafts(desk.state, draft).filter((each) => !isApplied(desk.state, each));
  if (draft.parsed.flaw || !running || pending.length) {
    const included = `it includes ${quoted(pending.map(nameOf))}, whose changes would reach new worlds too`;
    const why = draft.parsed.flaw ? 'its text is not valid JSON' : running ? included : 'that world does not run it';
    throw new Error(`'${name}' cannot be tried in the past: ${why}.`);
  }
  const params = { brain: draft.value, default: false, ...upgrading([world], renamesOf(draft, running)) };
  const put = await callWith<Upgrade>(desk.rpc, 'brain.put', params);
  await desk.fetch(name);
  refreshAll();
  return [`Applied '${name}' to the past alone. Step on to see what would have happened.`, ...lossesText(put)].join(
    ' ',
  );
}

/** The drafts that it includes go first. Returns what happened; null if the author thought better. */
export async function apply(desk: Desk, draft: Draft, world: string | null, ask: Ask): Promise<string | null> {
  if (world !== null && isPast(world)) {
    return tryInPast(desk, draft, world);
  }
  const changed = new Map<string, Renames[]>();
  for (const [each, agreed] of (await agree(desk, draft, ask)) ?? []) {
    const inherited = includedDrafts(desk.state, each).flatMap((part) => changed.get(nameOf(part)) ?? []);
    const put = await putDraft(desk, [each, agreed], inherited, world, ask);
    if (!put) {
      break;
    }
    changed.set(nameOf(each), put.renames);
    desk.applied(each, nameOf(each));
    await desk.fetch(nameOf(each));
    if (each === draft) {
      const place = put.upgraded ? `the world '${world}'` : 'the library';
      const others = await recompileIncluders(desk, changed, world);
      refreshAll();
      return [...outcomeText([...changed.keys()], place, put), ...others].join(' ');
    }
  }
  return changed.size ? `Only ${quoted([...changed.keys()])} went into the library.` : null;
}

/** Gives the chosen world a version that the library keeps. With `asDefault`, new worlds get it too. */
export async function rollOut(
  desk: Desk,
  draft: Draft,
  { version, brain, asDefault }: Held & { asDefault: boolean },
  world: string | null,
  ask: Ask,
): Promise<string | null> {
  const name = nameOf(draft);
  const running = await fetchRunning(desk, name, world);
  if (!(await mayUpgrade(running, brain, world, ask))) {
    return null;
  }
  const renames = running
    ? [netRenames(renamesBetween(draft.history.log, running.brain, brain), running.brain, brain)]
    : [];
  const params = { name, version, default: asDefault, ...upgrading(worldsFor(running, world), renames) };
  const done = await callWith<Upgrade>(desk.rpc, 'brain.apply', params);
  await desk.fetch(name);
  refreshAll();
  const effects = [asDefault && 'is the default', running && `runs in the world '${world}'`].filter(Boolean);
  const behind = asDefault && done.outdated.length ? [`Another still runs in ${quoted(done.outdated)}.`] : [];
  return [`Version ${version} of '${name}' now ${effects.join(' and ')}.`, ...lossesText(done), ...behind].join(' ');
}
