// Keeps the map's level current, with its doors, the followed agent's sight, and a path that was asked for.
import { useCallback, useMemo, useRef, useState } from 'react';
import { usePoll } from '../../rpc/hooks';
import type { LevelPath, LevelShapes, Vector } from '../../rpc/methods';
import { named, type Brain } from '../agent/brain';
import type { Followed } from '../agent/followed';
import { useSession } from '../session';
import type { Place } from './camera';
import { floorsOf, planOf, type Ground } from './level';

const LEVEL_MS = 300;
const USUAL_SIGHT = 30;

/** How far its queries look for what is visible. */
function sightOf({ queries }: Brain): number {
  const ranges = named(queries).flatMap(([, { visible, within }]) =>
    visible && typeof within === 'number' ? within : [],
  );
  return ranges.length ? Math.max(...ranges) : USUAL_SIGHT;
}

function useLevel(wanted: boolean, followed: Followed | undefined) {
  const { rpc, world } = useSession();
  const known = useRef<{ hash: string; shapes: LevelShapes }>(undefined);
  const watcher = useRef(followed);
  watcher.current = followed;
  const read = useCallback(async () => {
    const eye = watcher.current && {
      from: watcher.current.agent.facts.position,
      within: sightOf(watcher.current.brain),
    };
    const view = await rpc.call('level.view', { world, known: known.current?.hash, ...eye });
    const { hash, closed, sight, floor, edges = [], walls = [], parts = [] } = view;
    known.current = floor ? { hash, shapes: { floor, edges, walls, parts } } : known.current;
    return { closed, sight };
  }, [rpc, world]);
  const { value } = usePoll(rpc, wanted ? read : null, followed ? LEVEL_MS : 3 * LEVEL_MS);
  return { ...value, shapes: wanted ? known.current?.shapes : undefined };
}

/** A path starts at the followed agent. Without one, a first click says where. */
function useWay(followed: Followed | undefined, height: number | undefined) {
  const { rpc, world, act } = useSession();
  const [start, setStart] = useState<Vector>();
  const [way, setWay] = useState<LevelPath>();
  const click = ({ x, z }: Place): void => {
    const from = followed?.agent.facts.position ?? start;
    const to: Vector = [x, height ?? from?.[1] ?? 0, z];
    setStart(from ? undefined : to);
    setWay(undefined);
    if (from) {
      void act(rpc.call('level.path', { world, from, to, radius: followed?.brain.body?.radius ?? 0 }).then(setWay));
    }
  };
  const clear = (): void => {
    setStart(undefined);
    setWay(undefined);
  };
  return { way, awaitsGoal: start !== undefined, click, clear };
}

export function useGround(wanted: boolean, followed: Followed | undefined) {
  const { shapes, closed, sight } = useLevel(wanted, followed);
  const [chosen, setFloor] = useState<number>();
  const floors = useMemo(() => (shapes ? floorsOf(shapes) : []), [shapes]);
  const floor = floors.find((height) => height === chosen);
  const plan = useMemo(() => shapes && planOf(shapes, floor), [shapes, floor]);
  const path = useWay(followed, floor);
  const ground = useMemo(
    (): Ground => ({ plan, closed: closed ?? [], sight: followed && sight, way: path.way?.points }),
    [plan, closed, sight, followed, path.way],
  );
  return { ground, floors, floor, setFloor, path };
}
