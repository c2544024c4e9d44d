// How something ended, floating above the page.
import { useCallback, useEffect, useState, type ReactNode } from 'react';
import { isDisconnection, messageOf, type Rpc } from '../rpc/client';
import { useStatus } from '../rpc/hooks';

const NOTICE_MS = 8000;

interface Notice {
  text: string;
  failed: boolean;
  /** It says that the daemon is away, so it goes when that is back. */
  offline?: boolean;
}

interface Notices {
  notice: ReactNode;
  fail: (error: unknown) => void;
  /** Shows the text that the work gives, if any, or why it failed. Gives whether it succeeded. */
  attempt: (work: Promise<unknown>) => Promise<boolean>;
}

export function useNotice(rpc: Rpc): Notices {
  const [shown, show] = useState<Notice>();
  const open = useStatus(rpc).state === 'open';
  useEffect(() => show((last) => (open && last?.offline ? undefined : last)), [open]);
  useEffect(() => {
    const timer = shown && !shown.failed ? setTimeout(() => show(undefined), NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  const fail = useCallback(
    (error: unknown) => show({ text: messageOf(error), failed: true, offline: isDisconnection(error) }),
    [],
  );
  const attempt = useCallback(
    async (work: Promise<unknown>) => {
      show(undefined);
      try {
        const text = await work;
        if (typeof text === 'string') {
          show({ text, failed: false });
        }
        return true;
      } catch (error) {
        fail(error);
        return false;
      }
    },
    [fail],
  );
  const notice = shown && (
    <div className={shown.failed ? 'notice failed row' : 'notice row'} role={shown.failed ? 'alert' : 'status'}>
      <span>{shown.text}</span>
      <button className="quiet small" aria-label="Dismiss" onClick={() => show(undefined)}>
        ✕
      </button>
    </div>
  );
  return { notice, fail, attempt };
}
