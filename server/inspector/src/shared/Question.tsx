// A question that must be answered before the page goes on.
import { useCallback, useState, type ReactNode } from 'react';
import { firstClick } from './controls';

export interface Question {
  title: string;
  text: string;
  /** The comments or the changes that are at stake. */
  lines?: string[];
  confirm: string;
}

export type Ask = (question: Question) => Promise<boolean>;

export function showModal(dialog: HTMLDialogElement | null): void {
  if (dialog && !dialog.open) {
    dialog.showModal();
  }
}

/** Gives how to ask, and the dialog to render. */
export function useQuestion(): [Ask, ReactNode] {
  const [waiting, setWaiting] = useState<(Question & { settle: (agreed: boolean) => void })[]>([]);
  const ask = useCallback<Ask>(
    (question) => new Promise((settle) => setWaiting((all) => [...all, { ...question, settle }])),
    [],
  );
  const [first] = waiting;
  const answer = (agreed: boolean): void => {
    setWaiting((all) => all.slice(1));
    first?.settle(agreed);
  };
  const dialog = first && (
    <dialog
      key={first.title}
      className="question"
      ref={showModal}
      aria-label={first.title}
      onCancel={() => answer(false)}
    >
      <h2>{first.title}</h2>
      <p>{first.text}</p>
      {first.lines?.length ? <pre className="mono">{first.lines.join('\n')}</pre> : null}
      <footer className="row">
        <button onClick={firstClick(() => answer(false))}>Cancel</button>
        <button className="primary" onClick={firstClick(() => answer(true))}>
          {first.confirm}
        </button>
      </footer>
    </dialog>
  );
  return [ask, dialog];
}
