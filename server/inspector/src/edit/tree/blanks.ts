// What each kind of node is for, and how a new one starts.
import type { Change } from '../model/change';
import type { NodeKind } from '../model/nodes';
import { iterableNames, taskNames } from '../model/rename';
import { bindingsOf } from '../model/tokens';
import { freshName, members, namesAt, type Members, type Value } from '../model/value';

export const MEANINGS: Record<NodeKind, string> = {
  sequence: 'Runs its children in turn, and fails at the first failure',
  selector: 'Runs its children in turn, and is done at the first that is done',
  parallel: 'Runs its children side by side',
  for: 'Runs its child for each result of a query or item of a list',
  run: 'Runs an action, a goal or another task',
  if: 'Done if its condition holds, and otherwise failed',
  do: 'Runs statements, and is done',
  wait: 'Done after so many seconds',
  wait_for: 'Done when an event comes',
};

/** An action or a goal to run. Makes one if the brain has none. */
export function someTask(change: Change): string {
  const [known] = taskNames(change.brain, ['actions', 'goals']);
  const name = known ?? freshName('wait', taskNames(change.brain));
  if (known === undefined) {
    change.set(['actions', name], members({ duration: 1 }));
  }
  return name;
}

export function blankParent(brain: Members, kind: NodeKind): Members {
  if (kind !== 'for') {
    return members({ [kind]: [] });
  }
  const taken = [
    ...bindingsOf(brain, 'for').map(([name]) => name),
    ...taskNames(brain, ['facts', 'define', 'queries']),
  ];
  return members({ for: members({ [freshName('item', taken)]: iterableNames(brain)[0] ?? '' }) });
}

export function blankNode(change: Change, kind: NodeKind): Value {
  switch (kind) {
    case 'run':
      return someTask(change);
    case 'if':
      return members({ if: true });
    case 'do':
      return members({ do: [''] });
    case 'wait':
      return members({ wait: 1 });
    case 'wait_for':
      return members({ wait_for: namesAt(change.brain, 'events')[0] ?? 'signal' });
    case 'sequence':
    case 'selector':
    case 'parallel':
    case 'for':
      return blankParent(change.brain, kind);
  }
}
