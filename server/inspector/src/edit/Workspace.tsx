// The open draft: its views, its details or text, and its problems.
import { useEffect, useState, type ReactNode } from 'react';
import { messageOf } from '../rpc/client';
import type { Id } from '../rpc/methods';
import { Segmented } from '../shared/controls';
import type { Desk, DeskState } from './desk/desk';
import { nameOf, type Draft } from './desk/draft';
import { useLive, useRunning } from './desk/hooks';
import type { Held } from './desk/library';
import { EditingContext, type Editing } from './editing';
import type { Schema } from './fields/schema';
import { Fallback } from './Fallback';
import { Change } from './model/change';
import { record, redo, undo, type History } from './model/history';
import { retype } from './model/lines';
import { lostComments } from './model/parse';
import { firstDifference, pathKey, samePath, type Path } from './model/value';
import { Problems } from './Problems';
import type { Ask } from '../shared/Question';
import { TreeDetails } from './tree/TreeDetails';
import { TreeEditor } from './tree/TreeEditor';
import { useDraft } from './useDraft';
import { formKey } from './views/Details';
import { Facts } from './views/Facts';
import { JsonView } from './views/JsonView';
import { MachineDetails } from './views/MachineDetails';
import { MachineGraph } from './views/MachineGraph';
import { PlanningDetails, PlanningGraph } from './views/Planning';
import { Rest } from './views/Rest';
import { firstView, Tabs, viewOf } from './views/Tabs';
import { UtilityDetails, UtilityGraph } from './views/Utility';
import { factsOfAgent, pursued, useWhatIf, WhatIfPanel } from './views/WhatIf';

export interface Controls {
  travel: (move: (history: History) => History) => void;
  /** Why the draft cannot be applied. */
  obstacle: string | undefined;
  missing: string[];
  /** The chosen world's copy of the brain, if it has one. */
  running: Held | null | undefined;
}

interface Props {
  desk: Desk;
  state: DeskState;
  draft: Draft;
  schema: Schema;
  world: string | null;
  agent: Id | null;
  visible: boolean;
  ask: Ask;
  onError: (message: string) => void;
  toolbar: (controls: Controls) => ReactNode;
}

function useUndoKeys(active: boolean, travel: Controls['travel']): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const key = event.key.toLowerCase();
      // What is not yet in the draft is the browser's to undo.
      const apart = event.target instanceof Element && event.target.closest('dialog, [data-pending], .what-if input');
      if (active && (event.ctrlKey || event.metaKey) && !event.altKey && (key === 'z' || key === 'y') && !apart) {
        event.preventDefault();
        travel(key === 'y' || event.shiftKey ? redo : undo);
      }
    };
    window.addEventListener('keydown', listen);
    return () => window.removeEventListener('keydown', listen);
  });
}

export function Workspace({ desk, state, draft, schema, world, agent, visible, ask, onError, toolbar }: Props) {
  const running = useRunning(desk.rpc, visible ? world : null, nameOf(draft));
  const { brain, inherited, missing, findings, clashes, links, truncated, checked, params, originOf } = useDraft(
    desk,
    state,
    draft,
    world,
    Boolean(running),
  );
  const [chosen, select] = useState<Path>();
  const [side, setSide] = useState<'Details' | 'JSON'>('Details');
  const selection = chosen ?? firstView(brain);
  const view = viewOf(brain, selection);
  const locked = draft.parsed.flaw !== undefined;
  const live = useLive(
    desk.rpc,
    visible && (view.length === 2 || view[0] === 'actions') ? world : null,
    nameOf(draft),
    agent,
  );
  const whatIf = useWhatIf(desk.rpc, brain, view[0] === 'actions' ? params : null);
  // Text that turned invalid by undo, or came so from a file, can be mended only as text.
  if (locked && side !== 'JSON') {
    setSide('JSON');
  }

  const edit = (make: (change: Change) => void, run?: string, then?: () => void): void => {
    const before = desk.draft?.history.text ?? '';
    try {
      const change = new Change(before, inherited);
      make(change);
      const commit = (): void => {
        desk.step((history) => (history.text === before ? record(history, change.text, run, change.renames) : history));
        then?.();
      };
      const comments = lostComments(before, change.text);
      if (comments.length === 0) {
        commit();
      } else {
        const text = 'They belong to what this change takes away.';
        void ask({ title: 'Drop these comments?', text, lines: comments, confirm: 'Drop them' }).then(
          (agreed) => agreed && commit(),
        );
      }
    } catch (error) {
      onError(messageOf(error));
    }
  };
  const editAndSelect = (make: (change: Change) => Path): void => {
    let path = selection;
    edit(
      (change) => (path = make(change)),
      undefined,
      () => select(path),
    );
  };
  // Shows where an undo or a redo landed, if that is in another view.
  const travel: Controls['travel'] = (move) => {
    const before = desk.draft;
    desk.step(move);
    if (desk.draft?.history !== before?.history && desk.draft?.history.text === before?.history.text) {
      onError('That step cannot be taken back, because another tab has since changed the same place.');
    }
    const place = desk.draft && firstDifference(before?.value, desk.draft.value);
    if (place && side !== 'JSON' && !samePath(viewOf(brain, place), view)) {
      select(place.slice(0, place[2] === 'states' || place[2] === 'options' ? 4 : 2));
    }
  };
  useUndoKeys(visible, travel);
  const endRun = (): void => desk.step((history) => (history.run === null ? history : { ...history, run: null }));
  const editing: Editing = {
    brain,
    own: draft.value,
    schema,
    findings,
    live,
    selection,
    select,
    edit,
    editAndSelect,
    endRun,
    originOf,
  };

  const views: Record<string, [ReactNode, ReactNode?]> = {
    machines: [<MachineGraph path={view} />, <MachineDetails path={view} />],
    trees: [<TreeEditor path={view} />, <TreeDetails path={view} />],
    utilities: [<UtilityGraph path={view} />, <UtilityDetails path={view} />],
    actions: [
      <>
        <PlanningGraph links={links} truncated={truncated} plan={pursued(brain, whatIf.plan)} />
        <WhatIfPanel
          {...whatIf}
          copy={live && world !== null ? () => factsOfAgent(desk.rpc, world, live.id) : undefined}
          onError={onError}
        />
      </>,
      <PlanningDetails />,
    ],
    facts: [<Facts />],
  };
  const [stage, details] = views[String(view[0])] ?? [<Rest />];
  const obstacle = locked
    ? 'The text is not valid JSON'
    : params === null || clashes
      ? 'The draft has errors'
      : undefined;
  return (
    <EditingContext value={editing}>
      {toolbar({ travel, obstacle, missing, running })}
      <div className="views row">
        <Tabs view={view} locked={locked} />
        <Segmented label="Side panel" options={['Details', 'JSON']} value={side} onChange={setSide} />
      </div>
      <div className="bench">
        <div className="stage" key={pathKey(view)} inert={locked}>
          {visible && <Fallback text={draft.history.text}>{stage}</Fallback>}
        </div>
        {side === 'JSON' ? (
          <JsonView
            text={draft.history.text}
            onType={(typed, run) => desk.step((history) => record(history, retype(history.text, typed), run))}
          />
        ) : (
          details && (
            <aside className="details" key={formKey(brain, view)} aria-label="Details">
              {details}
            </aside>
          )
        )}
      </div>
      <Problems draft={draft} checked={checked} />
    </EditingContext>
  );
}
