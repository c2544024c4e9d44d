// The choice of brain, and what can be done with it as a whole.
import { useRef, useState } from 'react';
import { Badge } from '../shared/controls';
import type { Ask } from '../shared/Question';
import { Banners } from './Banners';
import { apply } from './desk/apply';
import { includedDrafts, isApplied, type Desk, type DeskState } from './desk/desk';
import { nameOf, type Draft } from './desk/draft';
import { download, mayReplace, newBrain, openFiles } from './desk/files';
import { redo, undo } from './model/history';
import type { Controls } from './Workspace';

interface Props extends Partial<Controls> {
  desk: Desk;
  state: DeskState;
  draft: Draft | undefined;
  world: string | null;
  readOnly: boolean;
  ask: Ask;
  /** Shows what the work returns, or why it failed. */
  attempt: (work: Promise<unknown>) => Promise<unknown>;
}

/** Whether the daemon has the draft, as it is now. */
function Standing({ state, draft }: { state: DeskState; draft: Draft }) {
  const held = state.held.get(nameOf(draft));
  const pending = includedDrafts(state, draft).filter((each) => !isApplied(state, each));
  if (held === undefined) {
    return null;
  }
  if (held && isApplied(state, draft) && pending.length === 0) {
    return <Badge title="The library holds just this">version {held.version}</Badge>;
  }
  const differs = isApplied(state, draft)
    ? `What it includes has changes: ${pending.map(nameOf).join(', ')}`
    : undefined;
  return (
    <Badge tone="warn" title={differs ?? (held ? `It differs from version ${held.version}` : 'The library lacks it')}>
      not applied
    </Badge>
  );
}

function reachOf(state: DeskState, draft: Draft, world: string | null): string {
  if (world !== null && state.held.get(nameOf(draft))?.worlds.includes(world)) {
    return `Put it into the library, and upgrade its agents in the world '${world}'`;
  }
  return 'Put it into the library';
}

export function Toolbar({ desk, state, draft, world, readOnly, ask, attempt, travel, obstacle, missing = [] }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const [applying, setApplying] = useState(false);
  const names = [...new Set([...(state.listed?.keys() ?? []), ...state.drafts.keys()])].sort();
  const closes = draft && state.held.get(draft.id) === null;
  const refusal = readOnly ? 'The read-only token cannot change the daemon' : obstacle;
  const label = (name: string): string => {
    const each = state.drafts.get(name);
    return each?.touched && !isApplied(state, each) ? `${name} •` : name;
  };
  const revert = async ({ id }: Draft): Promise<void> => {
    const title = (await desk.fetch(id)) ? `Go back to the daemon's copy of '${id}'?` : `Close '${id}'?`;
    if (await mayReplace(desk, id, '', title, ask)) {
      await desk.revert(id);
    }
  };
  const send = (target: Draft): void => {
    setApplying(true);
    void attempt(apply(desk, target, world, ask)).finally(() => setApplying(false));
  };
  const pickFiles = (): void => picker.current?.click();
  return (
    <>
      <header className="toolbar row">
        <select
          aria-label="Brain"
          title={draft?.id}
          value={draft?.id ?? ''}
          onChange={({ target }) => void attempt(desk.open(target.value))}
        >
          {!draft && <option value="">no brain</option>}
          {names.map((name) => (
            <option key={name} value={name}>
              {label(name)}
            </option>
          ))}
        </select>
        <button onClick={() => void attempt(newBrain(desk))}>New</button>
        <button onClick={pickFiles}>Open…</button>
        <input
          ref={picker}
          type="file"
          aria-label="Brain files"
          accept=".json,.jsonc"
          multiple
          hidden
          onChange={({ target }) => {
            void attempt(openFiles(desk, [...(target.files ?? [])], ask));
            target.value = '';
          }}
        />
        {draft && (
          <>
            <button onClick={() => void attempt(download(draft, ask))}>Download</button>
            <span className="divider" />
            <button title="Ctrl+Z" disabled={!draft.history.past.length} onClick={() => travel?.(undo)}>
              Undo
            </button>
            <button title="Ctrl+Shift+Z" disabled={!draft.history.future.length} onClick={() => travel?.(redo)}>
              Redo
            </button>
            <span className="grow" />
            {draft.file !== null && <span className="muted clip">{draft.file}</span>}
            <Standing state={state} draft={draft} />
            <button disabled={!draft.touched && !closes} onClick={() => void attempt(revert(draft))}>
              {closes ? 'Close' : 'Revert'}
            </button>
            <button
              className="primary"
              disabled={refusal !== undefined || applying}
              title={refusal ?? reachOf(state, draft, world)}
              onClick={() => send(draft)}
            >
              Apply
            </button>
          </>
        )}
      </header>
      <Banners
        {...{ desk, state, draft, missing, applying }}
        onOpen={pickFiles}
        onRevert={() => draft && void attempt(revert(draft))}
      />
    </>
  );
}
