// The row of a brain's views. The selection decides which is shown.
import { nameField, useEditing, worst } from '../editing';
import type { Change } from '../model/change';
import { FACT_SECTIONS } from '../model/facts';
import { taskNames } from '../model/rename';
import { freshName, members, namesAt, pathKey, samePath, type Members, type Path } from '../model/value';
import { addOption } from './Utility';

/** The path that stands for the view in which `path` is edited. */
export function viewOf(brain: Members, path: Path): Path {
  const [section, name] = [String(path[0]), String(path[1])];
  if (['machines', 'trees', 'utilities'].includes(section)) {
    const names = namesAt(brain, section);
    const shown = names.includes(name) ? name : names[0];
    return shown === undefined ? [] : [section, shown];
  }
  if (['actions', 'goals', 'planners'].includes(section)) {
    return ['actions'];
  }
  return FACT_SECTIONS.some(({ key }) => key === section) ? ['facts'] : [];
}

export function firstView(brain: Members): Path {
  const section = ['machines', 'trees', 'utilities', 'goals', 'actions', 'facts'].find(
    (each) => namesAt(brain, each).length,
  );
  return viewOf(brain, [section ?? '']);
}

function addMachine(change: Change): Path {
  const path = ['machines', freshName('machine', taskNames(change.brain))];
  return nameField(change.set(path, members({ states: members({ idle: members() }) })));
}

function addTree(change: Change): Path {
  const path = ['trees', freshName('tree', taskNames(change.brain))];
  return nameField(change.set(path, members({ sequence: [members({ wait: 1 })] })));
}

function addUtility(change: Change): Path {
  const path = ['utilities', freshName('utility', taskNames(change.brain))];
  addOption(change, path);
  return nameField(path);
}

export function Tabs({ view, locked }: { view: Path; locked: boolean }) {
  const { brain, findings, select, editAndSelect } = useEditing();
  const named = (section: string, kind: string) =>
    namesAt(brain, section).map((name) => ({ path: [section, name], name, kind }));
  const tabs = [
    ...named('machines', 'machine'),
    ...named('trees', 'tree'),
    ...named('utilities', 'utility'),
    { path: ['actions'], name: 'Goals and actions', kind: '' },
    { path: ['facts'], name: 'Facts', kind: '' },
    { path: [], name: 'Queries and more', kind: '' },
  ];
  return (
    <nav className="tabs row">
      <div role="tablist" aria-label="Parts of the brain">
        {tabs.map(({ path, name, kind }) => {
          const severity = worst(findings.filter((finding) => samePath(viewOf(brain, finding.path), path)));
          return (
            <button key={pathKey(path)} role="tab" aria-selected={samePath(path, view)} onClick={() => select(path)}>
              {kind && <span className={`kind ${kind}`}>{kind} </span>}
              {name}
              {severity && <span className={`dot ${severity}`} />}
            </button>
          );
        })}
      </div>
      <button className="quiet small" disabled={locked} onClick={() => editAndSelect(addMachine)}>
        + Machine
      </button>
      <button className="quiet small" disabled={locked} onClick={() => editAndSelect(addTree)}>
        + Tree
      </button>
      <button className="quiet small" disabled={locked} onClick={() => editAndSelect(addUtility)}>
        + Utility
      </button>
    </nav>
  );
}
