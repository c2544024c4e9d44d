// The buttons beside an entry or an item.
import { firstClick } from '../../shared/controls';
import { useEditing } from '../editing';
import type { Change } from '../model/change';
import { removeState, swapStates } from '../model/machines';
import { lastStep, listAt, namesAt, valueAt, type Path } from '../model/value';

function isState(path: Path): boolean {
  return path.length === 4 && path[2] === 'states';
}

export function removeAt(change: Change, path: Path): void {
  if (isState(path)) {
    removeState(change, path);
  } else {
    change.remove(path);
  }
}

/** The included brain that keeps it from being removed. An item goes by overriding its list. */
export function useKeeper(): (path: Path) => string | undefined {
  const { own, originOf } = useEditing();
  return (path) =>
    typeof lastStep(path) === 'number' || valueAt(own, path) !== undefined ? undefined : originOf(path);
}

export function RemoveButton({ path, what }: { path: Path; what: string }) {
  const { edit, originOf } = useEditing();
  const keeper = useKeeper()(path);
  const overrides = typeof lastStep(path) === 'string' && originOf(path) !== undefined;
  const title = keeper ? `It comes from '${keeper}'` : overrides ? 'Drop the override' : `Remove ${what}`;
  return (
    <button
      className="quiet icon"
      aria-label={`Remove ${what}`}
      title={title}
      disabled={keeper !== undefined}
      onClick={firstClick(() => edit((change) => (overrides ? change.remove(path) : removeAt(change, path))))}
    >
      ✕
    </button>
  );
}

/** With `follow`, the selection moves along. */
export function MoveButtons({ path, what, follow }: { path: Path; what: string; follow?: boolean }) {
  const { brain, edit, select, originOf } = useEditing();
  const parent = path.slice(0, -1);
  const step = lastStep(path);
  // Included entries come first whatever this brain says, so only its own have an order to change.
  const steps: Path =
    typeof step === 'number'
      ? [...listAt(brain, ...parent).keys()]
      : namesAt(brain, ...parent).filter((name) => originOf([...parent, name]) === undefined);
  const move = (other: string | number): void => {
    edit((change) => (isState(path) ? swapStates(change, path, String(other)) : change.swap(path, other)));
    if (follow && typeof other === 'number') {
      select([...parent, other]);
    }
  };
  return [-1, 1].map((way) => {
    const other = steps.includes(step) ? steps[steps.indexOf(step) + way] : undefined;
    const label = `Move ${what} ${way < 0 ? 'up' : 'down'}`;
    return (
      <button
        key={way}
        className="quiet icon"
        aria-label={label}
        title={label}
        disabled={other === undefined}
        onClick={() => other !== undefined && move(other)}
      >
        {way < 0 ? '↑' : '↓'}
      </button>
    );
  });
}

export function AddButton({ what, onClick }: { what: string; onClick: () => void }) {
  return (
    <button className="quiet small add" aria-label={`Add ${what}`} onClick={onClick}>
      + {what}
    </button>
  );
}
