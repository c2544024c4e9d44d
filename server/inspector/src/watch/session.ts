// What every part of the Watch tab needs.
import { createContext, useContext } from 'react';
import type { Rpc } from '../rpc/client';
import type { Id } from '../rpc/methods';
import type { Ask } from '../shared/Question';

export interface Session {
  rpc: Rpc;
  world: string;
  readOnly: boolean;
  /** Waits for a change, shows its refusal if any, and refreshes the page. Gives whether it was made. */
  act: (change: Promise<unknown>) => Promise<boolean>;
  ask: Ask;
  follow: (id: Id | null) => void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) {
    throw new Error('there is no world to watch');
  }
  return session;
}
