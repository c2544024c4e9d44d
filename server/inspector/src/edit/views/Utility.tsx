// A utility: its options with their curves, and the tasks that they run.
import { Badge, Section } from '../../shared/controls';
import { Curve, curve } from '../../shared/Curve';
import { scoreText } from '../../shared/numbers';
import type { Explanation } from '../../rpc/methods';
import { nameField, useEditing } from '../editing';
import { AddButton, MoveButtons, RemoveButton } from '../fields/buttons';
import { CurveEditor, specOf } from '../fields/CurveEditor';
import { Findings } from '../fields/Findings';
import { Field, Form, Labelled } from '../fields/Form';
import { Canvas } from '../graph/Canvas';
import { HEAD_HEIGHT, widthFor, type Arrow, type Box } from '../graph/drawing';
import { Head, Port } from '../graph/parts';
import type { Change } from '../model/change';
import { typeOf } from '../model/facts';
import { TASK_KINDS, taskPath } from '../model/rename';
import {
  entriesAt,
  freshName,
  listAt,
  members,
  namesAt,
  pathKey,
  spell,
  textAt,
  valueAt,
  type Members,
  type Path,
  type Value,
} from '../model/value';
import { someTask } from '../tree/blanks';
import { formKey, LinkRow, Title } from './Details';

const CONSIDERATION_HEIGHT = 42;

type Report = Explanation['options'][number];

/** How the live agent scores the option, in its best context. */
function reportOf(live: Explanation | undefined, option: Path): Report | undefined {
  const reports = live?.options.filter(({ utility, name }) => utility === option[1] && name === option[3]);
  return reports?.sort((left, right) => right.score - left.score)[0];
}

/** Where the live agent's input falls on the draft's curve. */
function markOf(report: Report | undefined, consideration: Value, index: number): { x: number; y: number } | undefined {
  const seen = report?.considerations[index];
  if (!seen || seen.input !== spell(valueAt(consideration, ['input']))) {
    return undefined;
  }
  return { x: seen.x, y: curve(specOf(valueAt(consideration, ['curve'])), seen.x) };
}

function Score({ report }: { report: Report | undefined }) {
  return (
    report && (
      <Badge tone={report.running ? 'accent' : 'plain'} title={`Live score: ${report.verdict.replaceAll('_', ' ')}`}>
        {scoreText(report.score)}
      </Badge>
    )
  );
}

export function addOption(change: Change, utility: Path): Path {
  const run = someTask(change);
  const path = [...utility, 'options', freshName('option', namesAt(change.brain, ...utility, 'options'))];
  return change.set(path, members({ run }));
}

function optionBox(brain: Members, path: Path, report: Report | undefined): Box {
  const considerations = listAt(brain, ...path, 'considerations');
  const key = (name: string): string => spell(valueAt(brain, [...path, name]));
  const notes = [key('group') && `group ${key('group')}`, key('weight') && `× ${key('weight')}`].filter(Boolean);
  return {
    path,
    name: `option ${String(path[3])}`,
    className: `option ${report?.running ? 'live' : ''}`,
    width: 304,
    height: HEAD_HEIGHT + considerations.length * CONSIDERATION_HEIGHT + 4,
    content: (
      <>
        <Head name={String(path[3])}>
          <span className="muted clip">{notes.join('  ')}</span>
          <Score report={report} />
          <Port id="run" title="Drag to the task that it should run" />
        </Head>
        {considerations.map((each, index) => (
          <div key={index} className="consideration row" style={{ height: CONSIDERATION_HEIGHT }}>
            <Curve
              spec={specOf(valueAt(each, ['curve']))}
              width={68}
              height={CONSIDERATION_HEIGHT}
              at={markOf(report, each, index)}
            />
            <div className="grow">
              <div className="clip">{spell(valueAt(each, ['input']))}</div>
              <div className="clip muted">
                from {spell(valueAt(each, ['min']) ?? 0)} to {spell(valueAt(each, ['max']) ?? 1)}
              </div>
            </div>
          </div>
        ))}
      </>
    ),
  };
}

function plainBox(path: Path, port?: string): Box {
  const [name, kind] = [String(path[1]), TASK_KINDS[String(path[0])] ?? ''];
  return {
    path,
    name: `${kind} ${name}`,
    className: kind,
    width: widthFor([`${name}    ${kind}`], port ? 128 : 176, 256),
    height: HEAD_HEIGHT + 4,
    content: (
      <Head name={name}>
        <span className="muted">{kind}</span>
        {port && <Port id="new" title={port} />}
      </Head>
    ),
  };
}

export function UtilityGraph({ path }: { path: Path }) {
  const { brain, live, editAndSelect } = useEditing();
  const options = namesAt(brain, ...path, 'options').map((name) => [...path, 'options', name]);
  const ports: [number, number] = [HEAD_HEIGHT / 2 + 1, HEAD_HEIGHT / 2 + 1];
  const runs = options.flatMap((option): Arrow[] => {
    const to = taskPath(brain, textAt(brain, ...option, 'run') ?? '');
    return to && to[1] !== path[1] ? [{ path: [...option, 'run'], from: option, to, ports }] : [];
  });
  const tasks = new Map(runs.map(({ to }) => [pathKey(to), to]));
  const boxes = [
    plainBox(path, 'Drag to a task, or to an empty place, for a new option'),
    ...options.map((option) => optionBox(brain, option, reportOf(live, option))),
    ...[...tasks.values()].map((task) => plainBox(task)),
  ];
  const arrows = [
    ...options.map((option): Arrow => ({ path: option, from: path, to: option, ports, className: 'faint' })),
    ...runs,
  ];
  const connect = (from: Path, port: string, to: Path | undefined): void => {
    const task = to && tasks.has(pathKey(to)) ? String(to[1]) : undefined;
    if (task !== undefined || (port === 'new' && !to)) {
      editAndSelect((change) => {
        const option = port === 'new' ? addOption(change, path) : from;
        if (task !== undefined) {
          change.set([...option, 'run'], task);
        }
        return option;
      });
    }
  };
  return (
    <Canvas
      boxes={boxes}
      arrows={arrows}
      direction="LR"
      ordered
      home={path}
      onConnect={connect}
      hint="Select an option to shape its curves. Drag from its dot to the task that it should run."
    >
      <button onClick={() => editAndSelect((change) => nameField(addOption(change, path)))}>+ Option</button>
    </Canvas>
  );
}

function firstConsideration(brain: Members): Members {
  const [name, fact] = entriesAt(brain, 'facts').find(([, each]) => ['int', 'number'].includes(typeOf(each))) ?? [];
  const max = valueAt(fact, ['max']);
  return members({ input: name ?? 1, ...(max === undefined ? {} : { max }) });
}

function Option({ path }: { path: Path }) {
  const { brain, live, editAndSelect } = useEditing();
  const list = [...path, 'considerations'];
  const report = reportOf(live, path);
  const add = (): void => editAndSelect((change) => [...change.append(list, firstConsideration(brain)), 'input']);
  return (
    <>
      <Title path={path} kind="option" parent={[path.slice(0, 2), String(path[1])]} />
      <Form path={path} first={['run', 'weight']} except={['considerations']} />
      <Section title="Considerations" aside={<AddButton what="consideration" onClick={add} />}>
        <Findings path={list} />
        {listAt(brain, ...list).map((each, index) => (
          <div key={index} className="card" role="group" aria-label={`consideration ${index + 1}`}>
            <Findings path={[...list, index]} />
            <div className="item">
              <Field path={[...list, index, 'input']} label="input" />
              <span className="tools">
                <MoveButtons path={[...list, index]} what={`consideration ${index + 1}`} />
                <RemoveButton path={[...list, index]} what={`consideration ${index + 1}`} />
              </span>
            </div>
            <div className="pair">
              {['min', 'max'].map((key) => (
                <Labelled key={key} path={[...list, index, key]}>
                  <Field path={[...list, index, key]} label={key} />
                </Labelled>
              ))}
            </div>
            <CurveEditor path={[...list, index, 'curve']} at={markOf(report, each, index)} />
          </div>
        ))}
      </Section>
    </>
  );
}

export function UtilityDetails({ path }: { path: Path }) {
  const { brain, live, selection, editAndSelect } = useEditing();
  const option = selection.slice(0, 4);
  if (option.length === 4 && option[2] === 'options' && valueAt(brain, option) instanceof Map) {
    return <Option key={formKey(brain, option)} path={option} />;
  }
  return (
    <>
      <Title path={path} kind="utility" />
      <Form path={path} first={['choice', 'combine']} except={['options']} />
      <Section
        title="Options"
        aside={
          <AddButton what="option" onClick={() => editAndSelect((change) => nameField(addOption(change, path)))} />
        }
      >
        <Findings path={[...path, 'options']} />
        <div className="list">
          {namesAt(brain, ...path, 'options').map((name) => (
            <LinkRow key={name} path={[...path, 'options', name]} what={name}>
              <span className="clip grow">{name}</span>
              <Score report={reportOf(live, [...path, 'options', name])} />
            </LinkRow>
          ))}
        </div>
      </Section>
    </>
  );
}
