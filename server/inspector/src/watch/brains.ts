// The brains that an agent can be given.
import { useCallback } from 'react';
import { listBrains } from '../rpc/brains';
import { usePoll } from '../rpc/hooks';
import { useSession } from './session';

const LIBRARY_MS = 3000;

/** The world's, the library's and the built-in `marker`, in order of name. */
export function useBrainNames(inWorld: string[], visible: boolean): string[] {
  const { rpc, readOnly } = useSession();
  const ask = useCallback(() => listBrains(rpc), [rpc]);
  const listed = usePoll(rpc, visible && !readOnly ? ask : null, LIBRARY_MS).value;
  return [...new Set([...inWorld, ...(listed?.keys() ?? []), 'marker'])].sort();
}
