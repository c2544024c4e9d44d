// The page's place lives in its address, so that it can be shared and survives a reload.
import { useMemo, useSyncExternalStore } from 'react';

export interface Route {
  tab?: string;
  world?: string;
  agent?: string;
  /** The one that is open in the editor. */
  brain?: string;
}

function parse(hash: string): Route {
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function currentRoute(): Route {
  return parse(location.hash);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

/** `replace` leaves no entry for the Back button. */
export function navigate(changes: Route, how: 'assign' | 'replace' = 'assign'): void {
  const parts = Object.entries({ ...currentRoute(), ...changes }).filter(([, value]) => value !== undefined);
  location[how](`#${new URLSearchParams(parts)}`);
}
