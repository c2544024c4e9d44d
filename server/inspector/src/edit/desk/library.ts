// The daemon's library of brains. Brains travel as text, in which their keys keep their order.
import { isNotFound, type Problem, type Rpc } from '../../rpc/client';
import { parse } from '../model/parse';
import { compact, members, valueAt, type Members, type Value } from '../model/value';

export interface Held {
  /** Null for a world's copy that the library does not have. */
  version: number | null;
  brain: Members;
  /** The brain, compact: two are the same if these are. */
  text: string;
  /** The worlds that have any version of it. */
  worlds: string[];
  /** Those that the library keeps, the latest first. */
  versions: { version: number; worlds: string[] }[];
}

/** What putting a version did. */
export interface Upgrade {
  version: number;
  outdated: string[];
  dropped?: { kind: string; name: string }[];
}

export interface Link {
  action: string;
  effect: number;
  task: string;
  key: 'requires' | 'wants' | 'effects';
  index?: number;
}

export interface Verdict {
  errors: Problem[];
  warnings: Problem[];
  links: Link[];
  clashes?: { world: string; message: string }[];
  truncated?: boolean;
}

export async function callWith<Result>(rpc: Rpc, method: string, params: Record<string, Value>): Promise<Result> {
  return (JSON.parse(await rpc.callText(method, compact(members(params)))) as { result: Result }).result;
}

/** The default version, unless `which` says otherwise. Null if the daemon has no such brain. */
export async function fetchBrain(
  rpc: Rpc,
  name: string,
  which: { version?: number | null; world?: string } = {},
): Promise<Held | null> {
  try {
    const text = await rpc.callText('brain.get', JSON.stringify({ name, ...which }));
    const reply = parse(text);
    const brain = reply.flaw ? undefined : valueAt(reply.value, ['result', 'brain']);
    if (!(brain instanceof Map)) {
      throw new Error(`the daemon's copy of '${name}' cannot be read`);
    }
    const { version, worlds, versions } = (JSON.parse(text) as { result: Held }).result;
    return { version, brain, text: compact(brain), worlds, versions };
  } catch (error) {
    if (isNotFound(error)) {
      return null;
    }
    throw error;
  }
}
