// One behaviour tree as an outline, with its running branches lit.
import { useState, type ReactNode } from 'react';
import type { NodeReport, TreeReport } from '../../rpc/methods';
import { Section } from '../../shared/controls';
import { NodeIcon } from '../../shared/NodeIcon';
import { decorationsOf } from '../../shared/nodeKeys';
import { NodeStatus } from '../../shared/NodeStatus';
import { Unmet } from '../parts';
import { conditionText } from './brain';

// A larger tree starts with only its running branches open.
const MOST_UNFOLDED = 40;

/** The node's keys in the tree's JSON. */
function keysOf(tree: unknown, path: string): Record<string, unknown> {
  const inside = (value: unknown): Record<string, unknown> => (typeof value === 'object' ? { ...value } : {});
  return (path.match(/\w+/g) ?? []).reduce((node, step) => inside(node[step]), inside(tree));
}

function Node({ report, written }: { report: NodeReport; written: unknown }) {
  const { kind, name, text, path } = report;
  const keys = keysOf(written, path);
  const decorations = decorationsOf((key) => (key in keys ? conditionText(keys[key]) : undefined));
  return (
    <>
      <NodeIcon kind={kind} />
      {name ? (
        <b className="clip">{name}</b>
      ) : (
        kind !== 'run' && <span className="muted">{kind.replace('_', ' ')}</span>
      )}
      {text && <code className="clip">{text}</code>}
      {decorations.map(({ key, text }) => (
        <span key={key} className="chip clip">
          {text}
        </span>
      ))}
      <span className="grow" />
      <NodeStatus report={report} />
    </>
  );
}

export function TreeView({ report: { name, status, nodes }, written }: { report: TreeReport; written: unknown }) {
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const children = nodes.map((): number[] => []);
  nodes.forEach(({ parent }, index) => children[parent ?? -1]?.push(index));
  const branch = (index: number): ReactNode => {
    const [node, beneath = []] = [nodes[index], children[index]];
    if (!node) {
      return null;
    }
    const running = node.status === 'running';
    const open = chosen.get(node.path) ?? (running || nodes.length <= MOST_UNFOLDED);
    return (
      <li key={node.path} className={node.status} aria-current={running && beneath.length === 0}>
        <div
          className={beneath.length ? 'node parent' : 'node'}
          onClick={() => setChosen(new Map(chosen).set(node.path, !open))}
        >
          <Node report={node} written={written} />
          {beneath.length > 0 && !open && <span className="muted">▸</span>}
        </div>
        {(node.status === 'failed' || node.blocked_by) && node.unmet && <Unmet clauses={node.unmet} />}
        {beneath.length > 0 && open && <ul>{beneath.map(branch)}</ul>}
      </li>
    );
  };
  return (
    <Section title={`Tree · ${name}`} aside={status !== 'running' && <span className="muted">not running</span>}>
      <ul className="outline">{branch(0)}</ul>
    </Section>
  );
}
