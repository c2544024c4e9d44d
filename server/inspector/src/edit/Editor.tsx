// The Edit tab. A brain's text is the truth: every view reads it, and changes it as little as it can.
import { useCallback, useEffect, useRef, useSyncExternalStore } from 'react';
import { currentRoute, navigate } from '../route';
import { usePoll, useStatus } from '../rpc/hooks';
import type { Id } from '../rpc/methods';
import { Empty } from '../shared/controls';
import { useNotice } from '../shared/notice';
import { useQuestion } from '../shared/Question';
import { includesOf, type Desk } from './desk/desk';
import { nameOf } from './desk/draft';
import { openFiles } from './desk/files';
import { useAnswer } from './desk/hooks';
import type { Schema } from './fields/schema';
import { Toolbar } from './Toolbar';
import { Workspace } from './Workspace';
import './edit.css';
import './fields/fields.css';
import './graph/graph.css';
import './tree/tree.css';
import './views/views.css';

const LIBRARY_MS = 2000;

export interface EditorProps {
  desk: Desk;
  world: string | null;
  readOnly: boolean;
  /** The one that the page's address names. */
  brain: string | null;
  /** The agent whose state and scores are shown, if it has the open brain. */
  agent: Id | null;
  visible: boolean;
}

/** Keeps the desk in step with the daemon. */
function useDesk(desk: Desk, visible: boolean) {
  const state = useSyncExternalStore(desk.subscribe, () => desk.state);
  const open = useStatus(desk.rpc).state === 'open';
  const { draft } = desk;
  const needs = JSON.stringify(draft && [draft.id, nameOf(draft), includesOf(state, draft.value).missing]);
  const refresh = useCallback(() => desk.refresh(), [desk]);
  usePoll(desk.rpc, visible ? refresh : null, LIBRARY_MS);
  useEffect(() => {
    // The poll makes up for a failure.
    if (visible && open) {
      desk.refresh(true).catch(() => undefined);
    }
  }, [desk, visible, open, needs]);
  return state;
}

/** Anywhere on the page, or the browser would leave it to show the file. */
function useDroppedFiles(open: (files: File[]) => void): void {
  useEffect(() => {
    const listen = (event: DragEvent): void => {
      if (event.dataTransfer?.types.includes('Files')) {
        event.preventDefault();
        if (event.type === 'drop') {
          open([...event.dataTransfer.files]);
        }
      }
    };
    window.addEventListener('dragover', listen);
    window.addEventListener('drop', listen);
    return () => {
      window.removeEventListener('dragover', listen);
      window.removeEventListener('drop', listen);
    };
  });
}

/** With nothing else to go by: a draft, or else the brain of most of the world's agents that decide. */
async function openFirst(desk: Desk, world: string | null): Promise<void> {
  const view =
    world === null ? null : await desk.rpc.call('world.view', { world, by: 'brain', limit: 0 }).catch(() => null);
  const agents = (name: string) =>
    view?.categories.find(({ brain, passive }) => brain === name && !passive)?.count ?? 0;
  const listed = [...(desk.state.listed?.keys() ?? [])].sort((a, b) => agents(b) - agents(a));
  const [first] = [...desk.state.drafts.keys(), ...listed];
  if (first !== undefined) {
    await desk.open(first, null);
  }
}

/** Opens the brain that the address names, or else the followed agent's, or else the first. */
async function openWanted(desk: Desk, brain: string | null, world: string | null, agent: Id | null): Promise<void> {
  const { current } = desk.state;
  const followed = brain === null && world !== null && agent !== null ? { world, id: agent, fields: ['brain'] } : null;
  const wanted = brain ?? (followed && (await desk.rpc.call('agent.get', followed).catch(() => null))?.brain);
  try {
    if (wanted) {
      await desk.open(wanted, current);
    }
  } finally {
    if (desk.state.current === null) {
      await openFirst(desk, world);
    }
    navigate({ brain: desk.state.current ?? undefined }, 'replace');
  }
}

/** The address and the desk each follow the other. */
function useAddress({ desk, brain, world, agent, visible }: EditorProps, fail: (error: unknown) => void): void {
  const { current, listed, drafts } = desk.state;
  const ready = visible && listed !== null && drafts.size + listed.size > 0;
  const shown = useRef(current);
  useEffect(() => {
    if (current !== shown.current) {
      shown.current = current;
      navigate({ brain: current ?? undefined }, 'replace');
    }
  }, [current]);
  useEffect(() => {
    // An address that is still catching up with the desk asks for nothing.
    if (ready && brain === (currentRoute().brain ?? null) && (brain === null || brain !== desk.state.current)) {
      openWanted(desk, brain, world, agent).catch(fail);
    }
  }, [desk, ready, brain, world, agent, fail]);
}

export function Editor(props: EditorProps) {
  const { desk, world, readOnly, agent, visible } = props;
  const state = useDesk(desk, visible);
  const [ask, dialog] = useQuestion();
  const { notice, fail, attempt } = useNotice(desk.rpc);
  const schema = useAnswer<{ components: { schemas: { brain: Schema } } }>(
    desk.rpc,
    'rpc.discover',
    visible ? {} : null,
  ).result?.components.schemas.brain;
  useAddress(props, fail);
  useDroppedFiles((files) => {
    navigate({ tab: 'Edit' });
    void attempt(openFiles(desk, files, ask));
  });
  const draft = desk.draft;
  const common = { desk, state, world, ask };
  const tools = { ...common, draft, readOnly, attempt };
  return (
    <div className="editor">
      {draft && schema ? (
        <Workspace
          key={draft.id}
          {...common}
          {...{ draft, schema, agent, visible }}
          onError={fail}
          toolbar={(controls) => <Toolbar {...tools} {...controls} />}
        />
      ) : (
        <>
          <Toolbar {...tools} draft={undefined} />
          {!draft && state.listed?.size === 0 && (
            <Empty>The daemon has no brains yet. Start a new one, or open or drop brain files here.</Empty>
          )}
        </>
      )}
      {notice}
      {dialog}
    </div>
  );
}
