// Undo and redo, over whole texts. Another tab may change the text between steps, so a step is
// taken back as a change, and not by going back to a text.
import { rebase } from './rebase';
import { inverse, logged, type Rename, type RenameLog } from './renameLog';

interface Step {
  before: string;
  after: string;
  renames: readonly Rename[];
}

export interface History {
  past: readonly Step[];
  text: string;
  future: readonly Step[];
  /** Names the field being typed in or dragged: its changes are one step. */
  run: string | null;
  /** Undoing a rename adds the opposite one. */
  log: RenameLog;
}

const MOST_STEPS = 500;

export function begin(text: string, log: RenameLog = []): History {
  return { past: [], text, future: [], run: null, log };
}

export function record(history: History, text: string, run: string | null = null, renames: Rename[] = []): History {
  if (text === history.text) {
    return history;
  }
  const last = run !== null && run === history.run ? history.past.at(-1) : undefined;
  const earlier = last ? history.past.slice(0, -1) : history.past;
  const step = { before: last?.before ?? history.text, after: text, renames: [...(last?.renames ?? []), ...renames] };
  const log = logged(history.log, ...renames);
  // A run that comes back to its start is no step at all.
  return step.before === text
    ? { past: earlier, text, future: [], run: null, log }
    : { past: [...earlier, step].slice(-MOST_STEPS), text, future: [], run, log };
}

/** Takes another tab's text, which is no step of this one's. */
export function adopt(history: History, text: string, log: RenameLog): History {
  return { ...history, text, run: null, log };
}

/** Takes the last of `from` back, and adds what that did to `to`. A step that no longer applies is dropped. */
function takeBack(history: History, from: 'past' | 'future', to: 'past' | 'future'): History {
  const step = history[from].at(-1);
  if (!step) {
    return history;
  }
  const rest = { ...history, [from]: history[from].slice(0, -1), run: null };
  const text = rebase(step.after, step.before, history.text);
  if (text === undefined) {
    return rest;
  }
  const renames = inverse(step.renames);
  const opposite = { before: history.text, after: text, renames };
  return { ...rest, [to]: [...history[to], opposite], text, log: logged(history.log, ...renames) };
}

export function undo(history: History): History {
  return takeBack(history, 'past', 'future');
}

export function redo(history: History): History {
  return takeBack(history, 'future', 'past');
}
