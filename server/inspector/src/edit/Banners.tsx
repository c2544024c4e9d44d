// What the author should know before going on with the draft.
import type { Desk, DeskState } from './desk/desk';
import { isHeld, nameOf, type Draft } from './desk/draft';

interface Props {
  desk: Desk;
  state: DeskState;
  draft: Draft | undefined;
  /** The included brains that nobody has. */
  missing: string[];
  applying: boolean;
  onOpen: () => void;
  onRevert: () => void;
}

export function Banners({ desk, state, draft, missing, applying, onOpen, onRevert }: Props) {
  const held = draft && state.held.get(nameOf(draft));
  const began = draft && draft.id === nameOf(draft) ? draft.base : null;
  const overtaken = draft && held && began && held.text !== began && !isHeld(draft, held);
  const news = draft && state.news.get(draft.id);
  return (
    <>
      {overtaken && !applying && (
        <p className="banner">
          The daemon’s copy has changed since this draft began, and is now version {held.version}. Revert takes that
          version; Apply replaces it.
        </p>
      )}
      {draft && (news === 'edited' || news === 'reverted') && (
        <p className="banner quiet row">
          {news === 'edited'
            ? 'Another tab has changed this draft too. Undo here takes back only the steps that were made here.'
            : 'Another tab has reverted this draft.'}
          <button className="small" onClick={() => desk.tell(draft.id, undefined)}>
            OK
          </button>
        </p>
      )}
      {draft && news === 'parted' && (
        <p className="banner row">
          Another tab has reverted or replaced this draft. Only this tab still has the edits that you see.
          <button className="small" onClick={() => desk.keep(draft.id)}>
            Keep them
          </button>
          <button className="small" onClick={onRevert}>
            Discard them…
          </button>
        </p>
      )}
      {missing.length > 0 && (
        <p className="banner row">
          It includes {missing.join(', ')}, which the daemon does not have.
          <button className="small clip" onClick={onOpen}>
            Open {missing.map((name) => `${name}.json`).join(', ')}…
          </button>
        </p>
      )}
      {state.unstored.length > 0 && (
        <p className="banner">The browser cannot keep this work. Download it before you close the page.</p>
      )}
    </>
  );
}
