// The keys of the selected node. A root is its tree too, so it has the tree's name.
import { NodeIcon } from '../../shared/NodeIcon';
import { useEditing } from '../editing';
import { Findings } from '../fields/Findings';
import { Form, Labelled } from '../fields/Form';
import { ChoiceInput } from '../fields/inputs';
import { isListKind, kindOf, LIST_KINDS, parentOf, type NodeKind } from '../model/nodes';
import { taskNames } from '../model/rename';
import { KIND_KEYS, setListKind } from '../model/trees';
import { pathKey, spell, textAt, valueAt, type Path } from '../model/value';
import { Title } from '../views/Details';
import { MEANINGS } from './blanks';
import { selectedNode } from './commands';

const COMMON = ['when', 'while', 'timeout', 'cooldown', 'retry', 'repeat', 'result'];
// The outline edits a node's children, and Task its `run`.
const ELSEWHERE = [...LIST_KINDS, 'each', 'run'];

function Kind({ path, kind }: { path: Path; kind: NodeKind }) {
  return (
    <div className="field">
      <span className="key">kind</span>
      <ChoiceInput
        path={[...path, kind]}
        label="kind"
        value={kind}
        choices={[...LIST_KINDS]}
        required
        quiet
        write={(change, chosen) => isListKind(chosen) && setListKind(change, path, chosen)}
      />
    </div>
  );
}

/** A node that is only a name stays so. */
function Task({ path }: { path: Path }) {
  const { brain } = useEditing();
  const short = textAt(brain, ...path);
  return (
    <Labelled path={[...path, 'run']}>
      <ChoiceInput
        path={[...path, 'run']}
        label="run"
        value={short}
        choices={taskNames(brain).filter((name) => name !== path[1])}
        required
        write={(change, name) => change.set(short === undefined ? [...path, 'run'] : path, spell(name))}
      />
    </Labelled>
  );
}

export function TreeDetails({ path: tree }: { path: Path }) {
  const { brain, selection, select } = useEditing();
  const path = selectedNode(brain, tree, selection);
  const node = valueAt(brain, path);
  const kind = kindOf(node);
  const isRoot = parentOf(path) === undefined;
  const own = kind ? KIND_KEYS[kind] : [];
  // Another kind's key stays in view while it is set, so that it can be cleared.
  const foreign = [...Object.values(KIND_KEYS).flat(), ...(isRoot ? [] : ['resume'])].filter(
    (key) => kind && !own.includes(key) && valueAt(node, [key]) === undefined,
  );
  return (
    <div key={pathKey(path.slice(2))}>
      {isRoot ? (
        <Title path={path} kind="tree" />
      ) : (
        <header className="title row">
          <span className="kind tree">node</span>
          <button className="quiet small clip" onClick={() => select(tree)}>
            of {tree[1]}
          </button>
        </header>
      )}
      {kind && (
        <p className="note row muted">
          <NodeIcon kind={kind} /> {MEANINGS[kind]}.
        </p>
      )}
      <Form
        path={path}
        first={[...own.filter((key) => !ELSEWHERE.includes(key)), isRoot ? 'resume' : 'name', ...COMMON]}
        except={[...ELSEWHERE, ...foreign]}
      >
        {isListKind(kind) && <Kind path={path} kind={kind} />}
        {isListKind(kind) && <Findings path={[...path, kind]} />}
        {kind === 'run' && <Task path={path} />}
      </Form>
    </div>
  );
}
