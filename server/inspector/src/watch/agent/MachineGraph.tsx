// A machine as a graph, with the current state lit and its transitions coloured by verdict.
import { useEffect, useMemo, useRef } from 'react';
import type { MachineReport } from '../../rpc/methods';
import { layOut, smoothPath, type Layout, type Point } from '../../shared/layout';
import { clipped } from '../format';
import { conditionText, named, triggerText, type Machine, type Transition } from './brain';

const ANY = 'any state'; // no state's name has a space
const ROOM = 400;
const LEAST_SCALE = 0.7;
const LONGEST_LABEL = 14;

interface Edge {
  id: string;
  source: string;
  target: string;
  text: string;
  /** Among those that agent.explain reports in the source state; absent for `next`. */
  number?: number;
}

function edgesOf({ any = [], states }: Machine): Edge[] {
  const from = (source: string, transitions: Transition[], first: number) =>
    transitions.flatMap((transition, index) => [
      { source, target: transition.to, text: transition.name ?? triggerText(transition), number: first + index },
      { source, target: transition.else, text: `unless ${conditionText(transition.when)}`, number: first + index },
    ]);
  const all = named(states).flatMap(([name, { transitions = [], next }]) => [
    ...from(name, transitions, any.length),
    { source: name, target: next, text: 'next' },
  ]);
  return [...from(ANY, any, 0), ...all].flatMap(({ target, ...edge }, index) =>
    target === undefined || target === 'remain' ? [] : [{ ...edge, target, id: String(index) }],
  );
}

function arrange(machine: Machine) {
  const states = named(machine.states).map(([id, { run }]) => ({ id, run }));
  const nodes = [...(machine.any?.length ? [{ id: ANY, run: undefined }] : []), ...states].map(({ id, run }) => ({
    id,
    run,
    width: 24 + 7 * Math.min(Math.max(id.length, 0.85 * (run?.length ?? 0), 4), 20),
    height: run ? 40 : 28,
  }));
  const edges = edgesOf(machine).map((edge) => ({
    ...edge,
    label: { width: 7 * Math.min(edge.text.length, LONGEST_LABEL) + 6, height: 16 },
  }));
  const across = layOut(nodes, edges, { direction: 'LR', nodeGap: 14, rankGap: 26 });
  const down = across.width * LEAST_SCALE > ROOM && layOut(nodes, edges, { direction: 'TB', nodeGap: 12, rankGap: 28 });
  const layout: Layout = down && down.width < across.width ? down : across;
  return { nodes, edges, layout };
}

function arrowhead(points: Point[]): string {
  const [from = { x: 0, y: 0 }, to = from] = points.slice(-2);
  return `translate(${to.x},${to.y}) rotate(${(Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI})`;
}

interface Props {
  machine: Machine;
  report: MachineReport;
  chosen: string;
  onChoose: (state: string) => void;
}

export function MachineGraph({ machine, report, chosen, onChoose }: Props) {
  const { nodes, edges, layout } = useMemo(() => arrange(machine), [machine]);
  // A graph that is larger than its frame keeps the current state in sight.
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const room = frame.current?.getBoundingClientRect();
    const state = frame.current?.querySelector('[aria-current=true]')?.getBoundingClientRect();
    if (room && state) {
      frame.current?.scrollBy(
        state.x + state.width / 2 - (room.x + room.width / 2),
        state.y + state.height / 2 - (room.y + room.height / 2),
      );
    }
  }, [report.state, layout]);
  const standing = ({ source, target, number }: Edge) => {
    if (report.state === null || (source !== report.state && source !== ANY)) {
      return 'idle';
    }
    const transition = number === undefined ? undefined : report.transitions[number];
    return transition?.target === target && transition.verdict !== 'waits' ? transition.verdict : 'open';
  };
  return (
    <div className="machine-graph" ref={frame}>
      <svg
        viewBox={`0 0 ${layout.width} ${layout.height}`}
        style={{ maxWidth: layout.width, minWidth: LEAST_SCALE * layout.width }}
      >
        {edges.map((edge) => {
          const { points = [], label } = layout.edges.get(edge.id) ?? {};
          return (
            <g key={edge.id} className={`edge ${standing(edge)}`}>
              <title>{edge.text}</title>
              <path d={smoothPath(points)} strokeDasharray={edge.number === undefined ? '3 3' : undefined} />
              <polygon points="0,0 -7,3.5 -7,-3.5" transform={arrowhead(points)} />
              <text {...label}>{clipped(edge.text, LONGEST_LABEL)}</text>
            </g>
          );
        })}
        {nodes.map(({ id, run, width, height }) => {
          const { x = 0, y = 0 } = layout.nodes.get(id) ?? {};
          return (
            <g
              key={id}
              className={id === ANY ? 'state any' : id === chosen ? 'state chosen' : 'state'}
              aria-current={id === report.state}
              transform={`translate(${x},${y})`}
              onClick={() => id !== ANY && onChoose(id)}
            >
              {(id.length > 20 || (run?.length ?? 0) > 22) && <title>{run ? `${id}, which runs ${run}` : id}</title>}
              <rect width={width} height={height} rx={7} />
              <text x={width / 2} y={14}>
                {clipped(id, 20)}
              </text>
              {run && (
                <text className="runs" x={width / 2} y={28}>
                  {clipped(run, 22)}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
