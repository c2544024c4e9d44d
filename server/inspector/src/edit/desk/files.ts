// Brain files, into the editor and out of it, byte for byte.
import { changeLines } from '../model/differences';
import { formatFile } from '../model/format';
import { lostComments, parse } from '../model/parse';
import { compact, freshName, members, textAt } from '../model/value';
import type { Ask } from '../../shared/Question';
import { includesOf, type Desk } from './desk';
import { isHeld, nameOf, type Draft } from './draft';
import { decode, encode } from './encoding';
import type { Held } from './library';

const MOST_BYTES = 4 << 20;

// The drafts whose authors know that the daemon's copy had no comments.
const told = new Set<string>();

/** Whether the author is content to lose what the draft has, and neither `text` nor the daemon now has. */
export async function mayReplace(desk: Desk, id: string, text: string, title: string, ask: Ask): Promise<boolean> {
  const named = desk.state.drafts.get(id);
  const held = named && (await desk.fetch(nameOf(named)).catch(() => null));
  const draft = desk.state.drafts.get(id);
  if (!draft || draft.history.text === text) {
    return true;
  }
  const next = parse(text);
  const kept = isHeld(draft, held) || (!next.flaw && isHeld(draft, { text: compact(next.value) }));
  const comments = lostComments(draft.history.text, text);
  const sentences = [
    !kept &&
      (held
        ? `The draft has changes that the daemon's version ${held.version} lacks.`
        : 'The daemon has no copy of it.'),
    comments.length > 0 && 'It loses these comments.',
  ].filter(Boolean);
  const lines = [...(held && !kept ? changeLines(held.brain, draft.value) : []), ...comments];
  return sentences.length === 0 || ask({ title, text: sentences.join(' '), lines, confirm: 'Discard' });
}

async function openFile(desk: Desk, file: File, ask: Ask): Promise<string | undefined> {
  if (file.size > MOST_BYTES) {
    throw new Error(`${file.name} is over 4 MiB, too large to edit here.`);
  }
  const { text, encoding } = decode(new Uint8Array(await file.arrayBuffer()), file.name);
  const parsed = parse(text);
  const id = (parsed.flaw ? undefined : textAt(parsed.value, 'name')) ?? file.name.replace(/\.jsonc?$/i, '');
  if (!(await mayReplace(desk, id, text, `Replace the draft of '${id}' with ${file.name}?`, ask))) {
    return undefined;
  }
  // A file that differs from the daemon's copy did not start from it, so Apply will ask.
  const held = await desk.fetch(id).catch(() => null);
  const base = !parsed.flaw && compact(parsed.value) === held?.text ? held.text : null;
  desk.load(id, { text, base, file: file.name, copied: false, encoding });
  return id;
}

/** Shows the one that includes the most. Files that the current draft includes leave it in view. */
export async function openFiles(desk: Desk, files: File[], ask: Ask): Promise<void> {
  const missing = desk.draft ? includesOf(desk.state, desk.draft.value).missing : [];
  const opened: string[] = [];
  for (const file of files) {
    const id = await openFile(desk, file, ask);
    if (id !== undefined && !missing.includes(id)) {
      opened.push(id);
    }
  }
  const size = (id: string): number =>
    includesOf(desk.state, desk.state.drafts.get(id)?.value ?? members()).found.length;
  const [first] = opened.sort((left, right) => size(right) - size(left));
  if (first !== undefined) {
    await desk.open(first);
  }
}

/** Makes one of the library's versions the draft. */
export async function openVersion(desk: Desk, draft: Draft, { version, brain }: Held, ask: Ask): Promise<void> {
  const [name, text] = [nameOf(draft), formatFile(brain)];
  if (await mayReplace(desk, draft.id, text, `Replace the draft of '${name}' with version ${version}?`, ask)) {
    desk.load(draft.id, { text, base: desk.state.held.get(name)?.text ?? null, file: null, copied: true });
  }
}

export function newBrain(desk: Desk): Promise<void> {
  const name = freshName('new_brain', [...desk.state.drafts.keys(), ...(desk.state.listed?.keys() ?? [])]);
  desk.load(name, { text: formatFile(members({ name })), base: null, file: null, copied: false });
  return desk.open(name);
}

export async function download(draft: Draft, ask: Ask): Promise<void> {
  const name = draft.file !== null && nameOf(draft) === draft.id ? draft.file : `${nameOf(draft)}.json`;
  if (draft.copied && !told.has(draft.id)) {
    const text =
      "This draft began as the daemon's copy, which keeps no comments. If you save it over the brain's own file, " +
      'any comments there are lost. To keep them, open that file and edit it instead.';
    if (!(await ask({ title: "The original file's comments are not here", text, confirm: 'Download' }))) {
      return;
    }
    told.add(draft.id);
  }
  const link = document.createElement('a');
  link.href = URL.createObjectURL(
    new Blob([encode(draft.history.text, draft.encoding ?? 'utf-8')], { type: 'application/json' }),
  );
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
