// All that is open in the editor, and what it knows of the daemon's library.
import { listBrains } from '../../rpc/brains';
import type { Rpc } from '../../rpc/client';
import { formatFile } from '../model/format';
import { adopt, begin, record, type History } from '../model/history';
import { findIncludes, type Includes } from '../model/includes';
import { hashOf } from '../model/lines';
import { inverse, marked, renamesSince } from '../model/renameLog';
import { compact, textAt, type Members } from '../model/value';
import { isHeld, nameOf, newDraft, store, storedDrafts, withHistory, type Draft, type Stored } from './draft';
import { fetchBrain, type Held } from './library';

/** What another tab has done to a draft. `parted`: this tab did not follow, as it has the only copy of some edits. */
export type News = 'edited' | 'reverted' | 'parted';

export interface DeskState {
  drafts: ReadonlyMap<string, Draft>;
  current: string | null;
  /** The library's names and versions; null until they are known. */
  listed: ReadonlyMap<string, number> | null;
  /** The daemon's copies of the touched drafts, and of what the current one needs; null for one that it lacks. */
  held: ReadonlyMap<string, Held | null>;
  /** The drafts that the browser would not keep. */
  unstored: readonly string[];
  news: ReadonlyMap<string, News>;
}

/** A draft that has been touched comes before the daemon's copy. */
export function includesOf(state: DeskState, brain: Members): Includes {
  return findIncludes(brain, (name) => touchedDraft(state, name)?.value ?? state.held.get(name)?.brain);
}

/** The touched drafts among what it includes, in the order in which they merge. */
export function includedDrafts(state: DeskState, draft: Draft): Draft[] {
  return includesOf(state, draft.value).found.flatMap((brain) => touchedDraft(state, textAt(brain, 'name')) ?? []);
}

/** Whether the library holds the draft, as far as the desk has heard. */
export function isApplied(state: DeskState, draft: Draft): boolean {
  return isHeld(draft, state.held.get(nameOf(draft)));
}

function touchedDraft({ drafts }: DeskState, name: string | undefined): Draft | undefined {
  return [...drafts.values()].find((draft) => draft.touched && nameOf(draft) === name);
}

function copyOf(held: Held): Stored {
  const log = marked([], held.brain);
  return { text: formatFile(held.brain), base: held.text, file: null, copied: true, encoding: 'utf-8', log };
}

export class Desk {
  state: DeskState = {
    drafts: new Map(storedDrafts().map((draft) => [draft.id, draft])),
    current: null,
    listed: null,
    held: new Map(),
    unstored: [],
    news: new Map(),
  };
  private readonly listeners = new Set<() => void>();

  constructor(readonly rpc: Rpc) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  get draft(): Draft | undefined {
    return this.state.current === null ? undefined : this.state.drafts.get(this.state.current);
  }

  private update(changes: Partial<DeskState>): void {
    this.state = { ...this.state, ...changes };
    this.listeners.forEach((listener) => listener());
  }

  private put(id: string, draft: Draft | undefined): void {
    const drafts = new Map(this.state.drafts);
    const parent = hashOf(drafts.get(id)?.history.text ?? '');
    if (draft) {
      drafts.set(id, draft);
    } else {
      drafts.delete(id);
    }
    const others = this.state.unstored.filter((each) => each !== id);
    this.update({ drafts, unstored: store(id, draft, parent) ? others : [...others, id] });
    this.tell(id, undefined);
  }

  tell(id: string, what: News | undefined): void {
    const news = new Map([...this.state.news].filter(([each]) => each !== id));
    if (what !== this.state.news.get(id)) {
      this.update({ news: what ? news.set(id, what) : news });
    }
  }

  /** Stores this tab's copy of the draft again. */
  keep(id: string): void {
    this.put(id, this.state.drafts.get(id));
  }

  /** Moves the current draft through its history. */
  step(move: (history: History) => History): void {
    const draft = this.draft;
    const history = draft && move(draft.history);
    if (draft && history && history.text !== draft.history.text) {
      this.put(draft.id, withHistory({ ...draft, touched: true }, history));
    } else if (draft && history && history !== draft.history) {
      this.update({ drafts: new Map(this.state.drafts).set(draft.id, { ...draft, history }) });
    }
  }

  /** Gives a draft another text. If it had been touched, this is a step that can be undone. */
  load(id: string, stored: Stored, touched = true): void {
    const old = this.state.drafts.get(id);
    const fresh = newDraft(id, stored, touched);
    const { text } = stored;
    const log = old?.history.log ?? [];
    // Going back to an earlier form takes back the renames since then.
    const renames = inverse(renamesSince(log, fresh.value) ?? []);
    const history = old?.touched ? record(old.history, text, null, renames) : begin(text, [...log, ...renames]);
    this.put(id, { ...fresh, history: { ...history, log: marked(history.log, fresh.value) } });
  }

  /** Back to the daemon's copy; without one, the draft is closed. */
  async revert(id: string): Promise<void> {
    const held = await this.fetch(id);
    if (held) {
      this.load(id, copyOf(held), false);
    } else {
      this.put(id, undefined);
      this.update({ current: null });
    }
  }

  /** The daemon now holds this form of the draft. */
  applied({ id, value }: Draft, name: string): void {
    const draft = this.state.drafts.get(id);
    if (!draft) {
      return;
    }
    // Another draft of that name keeps its place, and learns that the daemon's copy has changed.
    const home = this.state.drafts.get(name)?.touched ? id : name;
    const history = { ...draft.history, log: marked(draft.history.log, value) };
    // Under a new name it is no longer the brain of its file.
    this.put(home, { ...draft, id: home, base: compact(value), file: name === id ? draft.file : null, history });
    if (home !== id) {
      this.update({ current: this.state.current === id ? home : this.state.current });
      this.put(id, undefined);
    }
  }

  private hasOwnEdits({ id, touched, history }: Draft): boolean {
    return touched && (history.past.length > 0 || this.state.unstored.includes(id));
  }

  /** Takes over what another tab of the browser has stored, without storing it again. */
  adopt(id: string, stored: Stored): void {
    const old = this.state.drafts.get(id) ?? newDraft(id, stored, true);
    const { text, log = [], parent, ...origin } = stored;
    const builtOnOurs = text === old.history.text || parent === hashOf(old.history.text);
    if (!builtOnOurs && this.hasOwnEdits(old)) {
      this.tell(id, 'parted');
      return;
    }
    const draft = withHistory({ ...old, ...origin, touched: true }, adopt(old.history, text, log));
    this.update({ drafts: new Map(this.state.drafts).set(id, draft) });
    if (text !== old.history.text) {
      this.tell(id, 'edited');
    }
  }

  /** Another tab has reverted or closed the draft. This one follows, unless it made some of the edits. */
  forget(id: string): void {
    const drafts = new Map(this.state.drafts);
    const draft = drafts.get(id);
    const shown = this.state.current === id;
    if (draft && this.hasOwnEdits(draft)) {
      this.tell(id, 'parted');
    } else if (draft?.touched && drafts.delete(id)) {
      this.update({ drafts, current: shown ? null : this.state.current });
      if (shown) {
        this.open(id).then(
          () => this.tell(id, 'reverted'),
          () => undefined, // the daemon need not have a copy
        );
      }
    }
  }

  /** With `over`, it gives way if that is no longer the current draft. */
  async open(name: string, over?: string | null): Promise<void> {
    const held = this.state.drafts.has(name) ? null : await this.fetch(name);
    if (held && !this.state.drafts.has(name)) {
      this.put(name, newDraft(name, copyOf(held), false));
    }
    if (!this.state.drafts.has(name)) {
      throw new Error(`The daemon's library has no brain '${name}'.`);
    }
    if (over === undefined || this.state.current === over) {
      this.update({ current: name });
    }
  }

  /** Reads the daemon's copy afresh. A draft that is only a view of it follows. */
  async fetch(name: string): Promise<Held | null> {
    const held = await fetchBrain(this.rpc, name);
    const draft = this.state.drafts.get(name);
    if (held && draft && !draft.touched && draft.base !== held.text) {
      this.load(name, copyOf(held), false);
    }
    const old = this.state.held.get(name);
    if (old === undefined || JSON.stringify(old) !== JSON.stringify(held)) {
      this.update({ held: new Map(this.state.held).set(name, held) });
    }
    return held;
  }

  /** Catches up with the library. After a reconnect, versions say nothing: pass `afresh`. */
  async refresh(afresh = false): Promise<void> {
    const listed = await listBrains(this.rpc);
    if (JSON.stringify([...listed]) !== JSON.stringify(this.state.listed && [...this.state.listed])) {
      this.update({ listed });
    }
    const seen = new Set<string>();
    for (let name: string | undefined; (name = this.needed().find((each) => !seen.has(each))) !== undefined;) {
      seen.add(name);
      const held = this.state.held.get(name);
      // A brain's other versions and their worlds change while its default does not.
      const shown = this.draft && name === nameOf(this.draft);
      if (afresh || shown || held === undefined || (held?.version ?? 0) !== (listed.get(name) ?? 0)) {
        await this.fetch(name);
      }
    }
  }

  private needed(): string[] {
    const draft = this.draft;
    if (!draft) {
      return [];
    }
    const { found, missing } = includesOf(this.state, draft.value);
    const touched = [...this.state.drafts.values()].filter((each) => each.touched).map(nameOf);
    return [draft.id, ...found.flatMap((brain) => textAt(brain, 'name') ?? []), ...missing, ...touched];
  }
}
