// The shell: the tabs, the choice of world, and the state of the connection.
import './app.css';
import { useCallback, useMemo } from 'react';
import { Guard } from './Guard';
import { SignIn } from './SignIn';
import { NoWorld, WorldMenu, useChosenWorld } from './WorldChoice';
import type { Desk } from './edit/desk/desk';
import { Editor } from './edit/Editor';
import { navigate, useRoute } from './route';
import type { Rpc, Status } from './rpc/client';
import { usePoll, useStatus } from './rpc/hooks';
import { refreshAll } from './rpc/poll';
import { listWorlds } from './rpc/worlds';
import { Badge, Segmented } from './shared/controls';
import { useNotice } from './shared/notice';
import { useQuestion } from './shared/Question';
import { Transport } from './watch/Transport';
import { Watch } from './watch/Watch';
import { usePast } from './watch/past/usePast';
import { SessionContext, type Session } from './watch/session';

const WORLDS_MS = 1000;

interface Props {
  rpc: Rpc;
  desk: Desk;
}

function Logo() {
  return (
    <svg width="20" height="20" viewBox="-10 -10 20 20" fill="none" stroke="var(--accent)" aria-hidden>
      <circle r="7.6" strokeWidth="3.4" strokeDasharray="3 2.97" />
      <circle r="5.6" strokeWidth="2" />
      <path d="M0,-3 V0 H2.6" strokeWidth="1.3" strokeLinecap="round" />
    </svg>
  );
}

function Connection({ status }: { status: Status }) {
  if (status.state !== 'open') {
    return <Badge tone="bad">Connecting…</Badge>;
  }
  return status.silent ? (
    <Badge tone="bad" title="The daemon is busy or frozen, or the network is down. What you see may be out of date">
      Not answering
    </Badge>
  ) : (
    <Badge tone="good">Connected</Badge>
  );
}

function Shell({ rpc, desk }: Props) {
  const status = useStatus(rpc);
  const route = useRoute();
  const { notice, attempt } = useNotice(rpc);
  const [ask, dialog] = useQuestion();
  const list = useCallback(() => listWorlds(rpc), [rpc]);
  const worlds = usePoll(rpc, list, WORLDS_MS).value;
  const live = useChosenWorld(worlds, route.world);
  const past = usePast(rpc, live?.world, worlds);
  const summary = past.copy ?? live;
  const [world, original] = [summary?.world, live?.world];
  const agent = route.agent ?? null;
  const tab = route.tab === 'Edit' ? 'Edit' : 'Watch';
  const { readOnly } = status;

  const session = useMemo((): Session | null => {
    const act = (change: Promise<unknown>) => attempt(change).finally(refreshAll);
    // Without a brain in the address, the editor opens the followed agent's.
    const follow: Session['follow'] = (id) =>
      navigate({ world: original, ...(id === null ? { agent: undefined } : { agent: String(id), brain: undefined }) });
    return world === undefined ? null : { rpc, world, readOnly, act, ask, follow };
  }, [rpc, world, original, readOnly, attempt, ask]);
  const signOut = (): void => {
    navigate({ agent: undefined }, 'replace');
    past.leave();
    rpc.signOut();
  };

  return (
    <SessionContext value={session}>
      <div className="app">
        <header className="top-bar">
          <h1 className="row">
            <Logo /> <span>Clockwork</span>
          </h1>
          <Segmented label="View" options={['Watch', 'Edit']} value={tab} onChange={(tab) => navigate({ tab })} />
          {worlds && <WorldMenu worlds={worlds} chosen={live?.world} />}
          {summary && <Transport key={world} summary={summary} />}
          {past.copy && (
            <>
              <Badge tone="warn" title="This is a copy. What you do to it does not reach the live world">
                In the past
              </Badge>
              <button className="primary" onClick={past.leave}>
                Back to live
              </button>
            </>
          )}
          <span className="grow" />
          {status.state === 'open' && readOnly && <Badge tone="warn">Read only</Badge>}
          {status.state === 'open' && rpc.signedIn && (
            <button className="quiet small" onClick={signOut}>
              Sign out
            </button>
          )}
          <span role="status">
            <Connection status={status} />
          </span>
          <a className="muted" href="notices.txt" target="_blank">
            Licences
          </a>
        </header>
        <main
          hidden={tab !== 'Watch'}
          className={status.state !== 'open' ? 'stale' : status.silent ? 'late' : undefined}
        >
          <Guard>
            {live && summary && (
              <Watch
                key={live.world}
                summary={summary}
                live={live}
                past={past}
                agent={agent}
                visible={tab === 'Watch'}
              />
            )}
            {worlds && !live && <NoWorld worlds={worlds} named={route.world} />}
          </Guard>
        </main>
        <main hidden={tab !== 'Edit'}>
          <Guard>
            {worlds && (
              <Editor
                desk={desk}
                world={world ?? null}
                readOnly={readOnly}
                brain={route.brain ?? null}
                agent={agent}
                visible={tab === 'Edit'}
              />
            )}
          </Guard>
        </main>
        {notice}
        {dialog}
      </div>
    </SessionContext>
  );
}

/** Without a token, nothing that the daemon said stays in the page. The desk keeps the drafts meanwhile. */
export function App({ rpc, desk }: Props) {
  const { state, refusal } = useStatus(rpc);
  return state === 'needs-token' ? <SignIn rpc={rpc} refusal={refusal} /> : <Shell rpc={rpc} desk={desk} />;
}
