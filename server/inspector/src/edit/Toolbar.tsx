// The choice of brain, and what can be done with it as a whole.
import { useRef, useState } from 'react';
import { useStatus } from '../rpc/hooks';
import { Badge } from '../shared/controls';
import { isPast } from '../rpc/worlds';
import type { Ask } from '../shared/Question';
import { Banners } from './Banners';
import { apply, rollOut } from './desk/apply';
import { includedDrafts, isApplied, type Desk, type DeskState } from './desk/desk';
import { isHeld, nameOf, type Draft } from './desk/draft';
import { download, mayReplace, newBrain, openFiles, openVersion } from './desk/files';
import type { Held } from './desk/library';
import { redo, undo } from './model/history';
import { Versions } from './Versions';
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
function Standing({ state, draft, running }: { state: DeskState; draft: Draft; running: Controls['running'] }) {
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
      {isHeld(draft, running) && pending.length === 0 ? 'not the default' : 'not applied'}
    </Badge>
  );
}

/** The chosen world's version, if that is not the library's default. */
function Elsewhere({ held, running, world }: { held: Held | null | undefined; running: Held; world: string }) {
  return (
    held !== undefined &&
    (running.version === null || running.version !== held?.version) && (
      <Badge tone="warn" title="Apply gives it the draft">
        {isPast(world) ? 'the past' : world} runs{' '}
        {running.version === null ? 'a version of its own' : `version ${running.version}`}
      </Badge>
    )
  );
}

export function Toolbar({
  desk,
  state,
  draft,
  world,
  readOnly,
  ask,
  attempt,
  travel,
  obstacle,
  running,
  missing = [],
}: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const [applying, setApplying] = useState(false);
  const [listing, setListing] = useState(false);
  const names = [...new Set([...(state.listed?.keys() ?? []), ...state.drafts.keys()])].sort();
  const closes = draft && state.held.get(draft.id) === null;
  const held = draft && state.held.get(nameOf(draft));
  const barred = readOnly ? 'The read-only token cannot change the daemon' : undefined;
  const { gameOnly } = useStatus(desk.rpc);
  const refusals = { world: barred, library: gameOnly ? "A game's token cannot change the library" : barred };
  const refusal = refusals.library ?? obstacle;
  const reach = running ? `, and upgrade its agents in the world '${world}'` : '';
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
            <Standing state={state} draft={draft} running={running} />
            {running && world !== null && !applying && <Elsewhere held={held} running={running} world={world} />}
            <button disabled={!held?.versions.length} onClick={() => setListing(true)}>
              Versions…
            </button>
            <button disabled={!draft.touched && !closes} onClick={() => void attempt(revert(draft))}>
              {closes ? 'Close' : 'Revert'}
            </button>
            <button
              className="primary"
              disabled={refusal !== undefined || applying}
              title={refusal ?? `Put it into the library${reach}`}
              onClick={() => send(draft)}
            >
              Apply
            </button>
          </>
        )}
      </header>
      {listing && draft && held && (
        <Versions
          {...{ desk, held, refusals }}
          name={nameOf(draft)}
          world={running ? world : null}
          onOpen={(version) => void attempt(openVersion(desk, draft, version, ask))}
          onRollOut={(version, asDefault) => void attempt(rollOut(desk, draft, { ...version, asDefault }, world, ask))}
          onClose={() => setListing(false)}
        />
      )}
      <Banners
        {...{ desk, state, draft, missing, applying }}
        onOpen={pickFiles}
        onRevert={() => draft && void attempt(revert(draft))}
      />
    </>
  );
}
