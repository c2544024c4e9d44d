// The daemon's library of brains. Brains travel as text, in which their keys keep their order.
import { isNotFound, type Problem, type Rpc } from '../../rpc/client';
import { parse } from '../model/parse';
import { compact, listAt, members, valueAt, type Members, type Value } from '../model/value';

export interface Held {
  version: number;
  brain: Members;
  /** The brain, compact: two are the same if these are. */
  text: string;
  worlds: Value[];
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

/** Null if the daemon has none of that name. */
export async function fetchBrain(rpc: Rpc, name: string): Promise<Held | null> {
  try {
    const reply = parse(await rpc.callText('brain.get', JSON.stringify({ name })));
    const result = reply.flaw ? undefined : reply.value.get('result');
    const brain = valueAt(result, ['brain']);
    if (!(brain instanceof Map)) {
      throw new Error(`the daemon's copy of '${name}' cannot be read`);
    }
    return {
      version: Number(valueAt(result, ['version'])),
      brain,
      text: compact(brain),
      worlds: listAt(result, 'worlds'),
    };
  } catch (error) {
    if (isNotFound(error)) {
      return null;
    }
    throw error;
  }
}
