// Everything about the followed agent, read a few times a second in one batch.
import { useMemo } from 'react';
import type { Rpc } from '../../rpc/client';
import { usePoll, type Polled } from '../../rpc/hooks';
import type { Agent, Explanation, Id, Methods, Vector } from '../../rpc/methods';
import type { Stop } from '../map/draw';
import { useSession } from '../session';
import type { Brain } from './brain';

const FOLLOW_MS = 300;
const MOST_STOPS = 12;

export interface Followed {
  agent: Agent;
  why: Explanation;
  plan: Methods['agent.plan'][1];
  brain: Brain;
  /** Its target, and those of its plan's later steps. */
  route: Stop[];
}

function laterSteps({ steps, step }: Followed['plan'], { action }: Agent) {
  const first = step ?? 0;
  const running = action?.name === steps[first]?.action;
  return steps.slice(running ? first + 1 : first).slice(0, MOST_STOPS);
}

function routeOf(agent: Agent, plan: Followed['plan'], places: Map<Id | undefined, Vector | undefined>): Stop[] {
  const legs = [
    { action: agent.action?.name ?? '', place: agent.action?.position },
    ...laterSteps(plan, agent).map(({ action, target }) => ({ action, place: places.get(target) })),
  ];
  const route: Stop[] = [];
  for (const { action, place } of legs) {
    const last = route.at(-1);
    if (place && (last?.x !== place[0] || last.z !== place[2])) {
      route.push({ x: place[0], z: place[2], label: action });
    }
  }
  if (route[0] && agent.action?.position) {
    route[0].via = agent.path?.slice(1, -1).map(([x, , z]) => ({ x, z }));
  }
  return route;
}

function reader(rpc: Rpc, world: string, id: string): () => Promise<Followed> {
  let known: { hash: string; brain: Brain } | undefined;
  // Places are asked for along with the next reading, which saves the daemon a second waking.
  let targets: Id[] = [];
  const locate = async (target: Id) => {
    const found = await rpc.call('agent.get', { world, id: target, fields: ['position'] }).catch(() => undefined);
    return [target, found?.facts.position] as const;
  };
  return async function read() {
    const [agent, why, plan, places] = await rpc.together(() =>
      Promise.all([
        rpc.call('agent.get', { world, id }),
        rpc.call('agent.explain', { world, id, tree_nodes: 0, source: !known }),
        rpc.call('agent.plan', { world, id }),
        Promise.all(targets.map(locate)),
      ]),
    );
    known ??= { hash: why.source_hash, brain: why.source as Brain };
    if (known.hash !== why.source_hash) {
      known = undefined;
      return read();
    }
    targets = [...new Set(laterSteps(plan, agent).flatMap(({ target }) => target ?? []))];
    return { agent, why, plan, brain: known.brain, route: routeOf(agent, plan, new Map(places)) };
  };
}

export function useFollowed(id: string | null): Polled<Followed> {
  const { rpc, world } = useSession();
  const read = useMemo(() => (id === null ? null : reader(rpc, world, id)), [rpc, world, id]);
  return usePoll(rpc, read, FOLLOW_MS);
}
