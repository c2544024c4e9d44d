// A brain that is open in the editor, and its copy in the browser's storage.
import { begin, type History } from '../model/history';
import { parse, type Parsed } from '../model/parse';
import type { RenameLog } from '../model/renameLog';
import { compact, textAt, type Members } from '../model/value';
import type { Encoding } from './encoding';
import type { Held } from './library';

const PREFIX = 'clockwork.draft.';

export interface Stored {
  text: string;
  /** The daemon's copy, compact, that the draft began as or was last applied as; null if there was none. */
  base: string | null;
  /** The file that it was read from. */
  file: string | null;
  /** It began as the daemon's copy. */
  copied: boolean;
  /** Of the file; by default UTF-8. */
  encoding?: Encoding;
  log?: RenameLog;
  /** The hash of the text that the storing tab had before this one. */
  parent?: number;
}

export interface Draft extends Omit<Stored, 'text' | 'log' | 'parent'> {
  id: string;
  history: History;
  parsed: Parsed;
  /** From the last text that was valid. */
  value: Members;
  /** It is more than a view of the daemon's copy: it has been edited, or is a file's. */
  touched: boolean;
}

export function withHistory(draft: Omit<Draft, 'history' | 'parsed'>, history: History): Draft {
  const parsed = parse(history.text);
  return { ...draft, history, parsed, value: parsed.flaw ? draft.value : parsed.value };
}

export function newDraft(id: string, { text, log, ...origin }: Stored, touched: boolean): Draft {
  return withHistory({ id, ...origin, touched, value: new Map() }, begin(text, log));
}

export function nameOf(draft: Draft): string {
  return textAt(draft.value, 'name') ?? draft.id;
}

/** Whether that copy of the daemon's has all that the draft has, but for comments and layout. */
export function isHeld(draft: Draft, held: Pick<Held, 'text'> | null | undefined): boolean {
  return draft.parsed.flaw === undefined && compact(draft.value) === held?.text;
}

/** False if the browser would not keep it. */
export function store(id: string, draft: Draft | undefined, parent: number): boolean {
  try {
    if (draft?.touched) {
      const { history, base, file, copied, encoding } = draft;
      const stored: Stored = { text: history.text, base, file, copied, encoding, log: history.log, parent };
      localStorage.setItem(PREFIX + id, JSON.stringify(stored));
    } else {
      localStorage.removeItem(PREFIX + id);
    }
    return true;
  } catch {
    return !draft?.touched;
  }
}

/** The id of the draft that a key of the storage is for, if any. */
export function storedId(key: string | null): string | undefined {
  return key?.startsWith(PREFIX) ? key.slice(PREFIX.length) : undefined;
}

/** The id and the draft in an entry of the storage, if it holds one. */
export function readStored(key: string | null, json: string | null): [string, Stored] | undefined {
  try {
    const id = storedId(key);
    const stored = id === undefined ? {} : (JSON.parse(json ?? '') as Partial<Stored>);
    const { text, base = null, file = null, copied = false, encoding, log = [], parent } = stored;
    return id !== undefined && typeof text === 'string'
      ? [id, { text, base, file, copied, encoding, log, parent }]
      : undefined;
  } catch {
    return undefined;
  }
}

export function storedDrafts(): Draft[] {
  try {
    return Object.keys(localStorage).flatMap((key) => {
      const entry = readStored(key, localStorage.getItem(key));
      return entry ? [newDraft(...entry, true)] : [];
    });
  } catch {
    return [];
  }
}
