// What one line of a tree's outline says.
import type { NodeReport } from '../../rpc/methods';
import { NodeIcon } from '../../shared/NodeIcon';
import { decorationsOf } from '../../shared/nodeKeys';
import { NodeStatus } from '../../shared/NodeStatus';
import { useEditing, worst } from '../editing';
import { kindOf, nodeAround } from '../model/nodes';
import { entriesAt, samePath, spell, textAt, valueAt, type Path, type Value } from '../model/value';

/** What it runs, reads or waits for. */
export function subjectOf(node: Value | undefined): string {
  const kind = kindOf(node);
  const value = typeof node === 'string' ? node : valueAt(node, [kind ?? '']);
  const pairs = (key: string, word: string): string =>
    entriesAt(node, key)
      .map(([name, each]) => `${name} ${word} ${spell(each)}`)
      .join(', ');
  switch (kind) {
    case 'run':
      return pairs('params', '=') ? `${spell(value)}(${pairs('params', '=')})` : spell(value);
    case 'for':
      return pairs('for', 'in');
    case 'do':
    case 'wait_for':
      return [value ?? []]
        .flat()
        .map(spell)
        .join(kind === 'do' ? '; ' : ', ');
    case 'wait':
      return typeof value === 'number' ? `${value} s` : spell(value);
    case 'if':
      return spell(value);
    case 'sequence':
    case 'selector':
    case 'parallel':
    case undefined:
      return '';
  }
}

export function labelOf(node: Value | undefined): string {
  return [kindOf(node) ?? 'not a node', textAt(node, 'name'), subjectOf(node)].filter(Boolean).join(' ');
}

export function NodeRow({ path, report }: { path: Path; report: NodeReport | undefined }) {
  const { brain, findings, select } = useEditing();
  const node = valueAt(brain, path);
  const [kind, name, subject] = [kindOf(node), textAt(node, 'name'), subjectOf(node)];
  const found = findings.filter((finding) => samePath(nodeAround(finding.path) ?? [], path));
  const decorations = decorationsOf((key) =>
    valueAt(node, [key]) === undefined ? undefined : spell(valueAt(node, [key])),
  );
  return (
    <>
      <NodeIcon kind={kind} />
      {kind !== 'run' && <span className="muted">{kind?.replace('_', ' ') ?? 'not a node'}</span>}
      {name && <b className="clip">{name}</b>}
      {subject && <code className={`clip subject-${kind ?? ''}`}>{subject}</code>}
      {decorations.map(({ key, text }) => (
        <span
          key={key}
          className="chip clip"
          onDoubleClick={(event) => {
            event.stopPropagation();
            select([...path, key]);
          }}
        >
          {text}
        </span>
      ))}
      {found.length > 0 && (
        <span className={`flag ${worst(found) ?? ''}`} title={found.map(({ message }) => message).join('\n')}>
          !
        </span>
      )}
      <span className="grow" />
      {report && <NodeStatus report={report} />}
    </>
  );
}
