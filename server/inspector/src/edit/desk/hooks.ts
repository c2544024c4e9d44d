// What the editor asks the daemon as the draft changes.
import { useCallback, useEffect, useRef, useState } from 'react';
import { findAgents } from '../../rpc/agents';
import { isDisconnection, messageOf, type Rpc } from '../../rpc/client';
import { usePoll, useStatus } from '../../rpc/hooks';
import type { Explanation, Id } from '../../rpc/methods';
import { compact, members, type Value } from '../model/value';
import { fetchBrain, type Held } from './library';

const TYPING_PAUSE_MS = 120;
const LIVE_MS = 500;
const RUNNING_MS = 2000;

export type Live = Explanation & { id: Id };

export interface Answer<Result> {
  /** The last one that came. */
  result?: Result;
  /** Why the last call failed. */
  error?: string;
  /** It answers the parameters as they are now. */
  current: boolean;
}

/** Calls again, once typing pauses, whenever the parameters change. Null asks nothing. */
export function useAnswer<Result>(rpc: Rpc, method: string, params: Record<string, Value> | null): Answer<Result> {
  const open = useStatus(rpc).state === 'open';
  const json = params && compact(members(params));
  const [answer, setAnswer] = useState<{ json?: string; result?: Result; error?: string }>({});
  useEffect(() => {
    if (json === null || !open) {
      return;
    }
    let wanted = true;
    const timer = setTimeout(() => {
      rpc.callText(method, json).then(
        (reply) => wanted && setAnswer({ json, result: (JSON.parse(reply) as { result: Result }).result }),
        (error: unknown) => {
          if (wanted && !isDisconnection(error)) {
            setAnswer({ json, error: messageOf(error) });
          }
        },
      );
    }, TYPING_PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [rpc, method, json, open]);
  return { result: answer.result, error: answer.error, current: answer.json === json };
}

/** The world's copy of the brain. Null if it has none, and undefined until that is known. */
export function useRunning(rpc: Rpc, world: string | null, name: string): Held | null | undefined {
  const ask = useCallback(async () => (world === null ? null : fetchBrain(rpc, name, { world })), [rpc, world, name]);
  return usePoll(rpc, world === null ? null : ask, RUNNING_MS).value;
}

/** The thinking of the followed agent if it has this brain, or else of the first that has. */
export function useLive(rpc: Rpc, world: string | null, brain: string, followed: Id | null): Live | undefined {
  // Finding an agent by its brain can mean reading the whole world, so the one found is kept, and
  // none is looked for where there is none.
  const found = useRef<Id | null>(null);
  const ask = useCallback(async () => {
    if (world === null) {
      return undefined;
    }
    const explain = async (id: Id): Promise<Live> => ({
      ...(await rpc.call('agent.explain', { world, id, tree_nodes: 0 })),
      id,
    });
    for (const id of [followed, found.current]) {
      const known = id === null ? undefined : await explain(id).catch(() => undefined);
      if (known?.brain === brain) {
        return known;
      }
    }
    const { brains } = await rpc.call('world.get', { world, hash: false });
    const present = Object.hasOwn(brains, brain) && brains[brain] !== 0;
    const [first] = present ? await findAgents(rpc, { world, brain, limit: 1, fields: [] }) : [];
    found.current = first?.id ?? null;
    return first && explain(first.id);
  }, [rpc, world, brain, followed]);
  const { value, error } = usePoll(rpc, world === null ? null : ask, LIVE_MS);
  return world !== null && !error && value?.brain === brain ? value : undefined;
}
