// The copy of a world's past that the page is showing. It has one at most, and clears it away.
import { useCallback, useEffect, useRef, useState } from 'react';
import { isNotFound, type Rpc } from '../../rpc/client';
import type { WorldSummary } from '../../rpc/methods';
import { nameForPast, type Worlds } from '../../rpc/worlds';

// The daemon deletes the copy of a page that could not. A hidden page's timers run once a minute.
const EXPIRE_SECONDS = 180;
const KEEP_MS = 20_000;

export interface Past {
  copy?: WorldSummary;
  /** Of several calls at once, the last wins. */
  go: (tick: number) => Promise<void>;
  leave: () => void;
}

interface Made {
  original: string;
  summary: WorldSummary;
}

function discard(rpc: Rpc, world: string): void {
  rpc.call('world.delete', { world }).catch(() => undefined);
}

/** Keeps it for as long as it is shown, and then deletes it. */
function useKept(rpc: Rpc, world: string | undefined, onGone: () => void): void {
  useEffect(() => {
    if (world === undefined) {
      return;
    }
    const keep = () => void rpc.call('world.set', { world }).catch((error) => isNotFound(error) && onGone());
    const timer = setInterval(keep, KEEP_MS);
    const remove = () => discard(rpc, world);
    addEventListener('pagehide', remove);
    return () => {
      clearInterval(timer);
      removeEventListener('pagehide', remove);
      remove();
    };
  }, [rpc, world, onGone]);
}

export function usePast(rpc: Rpc, original: string | undefined, worlds: Worlds | undefined): Past {
  const [made, setMade] = useState<Made>();
  const latest = useRef(0);
  const leave = useCallback(() => {
    latest.current++;
    setMade(undefined);
  }, []);
  useEffect(() => leave, [original, leave]);
  useKept(rpc, made?.summary.world, leave);

  const go = async (tick: number): Promise<void> => {
    const number = ++latest.current;
    if (original === undefined) {
      return;
    }
    const as = nameForPast(original);
    const summary = await rpc.call('world.rewind', { world: original, tick, as, expire_after: EXPIRE_SECONDS });
    if (number === latest.current) {
      setMade({ original, summary });
    } else {
      discard(rpc, as);
    }
  };
  const own = made?.original === original ? made?.summary : undefined;
  return { copy: own && (worlds?.all.find(({ world }) => world === own.world) ?? own), go, leave };
}
