// The parameters and results of the methods that the page calls, as docs/protocol.md gives them.

export type Id = string | number;
export type Vector = [number, number, number];
export type Value = boolean | number | string | null | Value[] | Facts;
export interface Facts {
  [name: string]: Value;
}

export interface WorldSummary {
  world: string;
  tick: number;
  agents: number;
  tick_rate: number;
  clock: 'realtime' | 'manual';
  paused: boolean;
  level?: string;
  rewind_from?: number;
  /** In a fleet. */
  node?: string;
  http?: string;
}

/** Lists of points are flat: x, y, z, x, … */
export interface LevelShapes {
  floor: number[];
  edges: number[];
  walls: number[];
  parts: { kind: 'zone' | 'line' | 'link' | 'door'; name: string | null; points: (number | null)[] }[];
}

export interface LevelPath {
  status: 'found' | 'unreachable';
  length: number;
  points: Vector[];
}

export interface WorldStats {
  tick: number;
  agents: number;
  tick_ms: { count: number; mean: number };
  last_tick_ms: Record<'advance' | 'think' | 'plan' | 'commit', number>;
  searches: number;
  cache_hits: number;
}

export interface Area {
  min: Vector;
  max: Vector;
}

export interface Filter {
  brain?: string;
  tag?: string;
  where?: string;
}

export type ViewKey = 'state' | 'goal' | 'action' | 'brain';

export interface Category {
  brain: string;
  name: string | null;
  passive: boolean;
  count: number;
}

export interface View {
  tick: number;
  area: Area;
  total: number;
  untested: number;
  categories: Category[];
  ids: Id[];
  points: number[];
  ms: number;
}

export interface Action {
  name: string;
  started?: number;
  channel?: string;
  target?: Id;
  position?: Vector;
}

export interface Agent {
  id: Id;
  brain: string;
  facts: Facts & { position: Vector };
  tags: string[];
  states: Record<string, string>;
  choices: Record<string, string>;
  goal: string | null;
  action: Action | null;
  actions?: Action[];
  trees?: Record<string, string[]>;
  path?: Vector[];
  think?: { tier?: number; asleep: boolean; suspended: boolean };
  perceptions?: { of: Id; sense: string; age: number; position: Vector; facts: Facts }[];
}

export interface Plan {
  status: 'found' | 'impossible' | 'budget' | 'none' | 'searching';
  goal: string | null;
  cost: number | null;
  steps: { action: string; cost: number; target?: Id; params?: Facts }[];
  blocked_by?: string[];
  expanded: number;
  options?: { name: string; run: string; score: number }[];
}

export interface SearchNode {
  parent?: number;
  action?: string;
  cost: number;
  estimate: number | null;
  expanded: boolean;
  on_plan: boolean;
}

/** A false part of a condition, with the sides of a comparison that are not constant. */
export interface Clause {
  text: string;
  left?: Value;
  right?: Value;
}

export interface NodeReport {
  path: string;
  parent?: number;
  name: string | null;
  kind: string;
  text: string | null;
  status: string;
  wait?: number;
  timeout?: number;
  cooldown?: number;
  retries?: number;
  passes?: number;
  item?: number;
  items?: number;
  blocked_by?: string;
  unmet?: Clause[];
}

export interface TreeReport {
  name: string;
  status: string;
  nodes: NodeReport[];
}

export interface GoalReport {
  name: string;
  priority: number;
  inertia: number;
  verdict: string;
  forced: boolean;
  banned: boolean;
  blocked_by?: string[];
  unmet?: Clause[];
}

export interface ActionReport {
  name: string;
  cost: number;
  verdict: string;
  waived: boolean;
  target?: Id;
  distance?: number;
  unmet?: Clause[];
  out_of_range?: string;
  params?: Facts;
}

export interface TransitionReport {
  unmet?: Clause[];
  name: string | null;
  any: boolean;
  on: string[];
  to: string | null;
  else: string | null;
  holds: boolean;
  target: string | null;
  verdict: string;
}

export interface MachineReport {
  name: string;
  state: string | null;
  state_time: number;
  transitions: TransitionReport[];
}

export interface OptionReport {
  name: string;
  utility: string;
  group: number;
  verdict: string;
  running: boolean;
  score: number;
  weight: number;
  penalty: number;
  bias: number;
  retained: number;
  context?: Facts;
  unmet?: Clause[];
  considerations: { input: string; value: number; min: number; max: number; x: number; score: number }[];
}

export interface Explanation {
  tick: number;
  brain: string;
  source_hash: string;
  source?: unknown;
  machines: MachineReport[];
  trees: TreeReport[];
  utilities: { name: string; active: boolean }[];
  options: OptionReport[];
  truncated?: boolean;
  goals: GoalReport[];
  actions: ActionReport[];
  search: (Plan & { tree: SearchNode[] }) | null;
}

export interface HistoryEntry {
  type: string;
  tick: number;
  machine?: string;
  utility?: string;
  goal?: string;
  from?: string | null;
  to?: string | null;
  cause?: string;
  when?: string;
  score?: number;
  runner_up?: string | null;
  runner_up_score?: number;
  action?: string;
  started?: number;
  result?: string;
  channel?: string;
  target?: Id | null;
  position?: Vector;
  count?: number;
  last_tick?: number;
}

export interface Overrides {
  ban_goals?: string[];
  force_goal?: string | null;
  waive_requires?: string[];
  clear?: boolean;
}

interface InWorld {
  world: string;
}
type OfAgent = InWorld & { id: Id };

/** Each is `[params, result]`. */
export interface Methods {
  'server.info': [object, { version: string; node?: string }];
  'server.auth': [{ token: string }, { access: 'full' | 'game' | 'read' }];
  'server.stats': [InWorld, { uptime: number; worlds: WorldStats[] }];
  'brain.list': [{ cursor?: string }, { brains: { name: string; version: number }[]; cursor: string | null }];
  'world.list': [{ cursor?: string }, { worlds: WorldSummary[]; cursor: string | null }];
  'world.get': [
    InWorld & { hash: false; declarations?: boolean },
    WorldSummary & {
      facts: Facts;
      actions: 'external' | 'simulated';
      brains: Record<string, number>;
      declarations?: Record<string, Record<string, unknown>>;
    },
  ];
  'world.set': [InWorld & { facts?: Facts; rewind_seconds?: number }, object];
  'world.rewind': [InWorld & { tick: number; as: string; expire_after: number }, WorldSummary];
  'world.delete': [InWorld, object];
  'level.view': [
    InWorld & { known?: string; from?: Vector; within?: number },
    { hash: string; closed: string[]; sight?: number[] } & Partial<LevelShapes>,
  ];
  'level.path': [InWorld & { from: Vector; to: Vector; radius: number }, LevelPath];
  'world.view': [InWorld & Filter & { area?: Area; by?: ViewKey; category?: string; limit: number }, View];
  'world.pause': [InWorld, object];
  'world.resume': [InWorld, object];
  'world.step': [InWorld & { ticks: number; events: false }, object];
  'agent.get': [OfAgent & { fields?: string[] }, Agent];
  'agent.list': [
    InWorld &
      Filter & { id_prefix?: string; ignore_case?: boolean; fields?: string[]; limit?: number; cursor?: string },
    { agents: Agent[]; cursor: string | null },
  ];
  'agent.set': [InWorld & { agents: { id: Id; facts: Facts }[] }, object];
  'agent.spawn': [
    InWorld & { brain: string; ids?: Id[]; count?: number; tags?: string[]; facts?: Facts; area?: Area },
    { ids: Id[] },
  ];
  'agent.remove': [InWorld & { ids: Id[] }, object];
  'agent.set_brain': [InWorld & { ids: Id[]; brain: string }, object];
  'agent.plan': [OfAgent, Plan & { step: number | null }];
  'agent.explain': [OfAgent & { goal?: string; tree_nodes: number; source?: boolean }, Explanation];
  'agent.history': [OfAgent, { history: HistoryEntry[] }];
  'agent.event': [InWorld & { event: string; ids?: Id[]; data?: Facts }, { delivered: number }];
  'agent.transition': [OfAgent & { machine: string; to: string }, { state: string }];
  'agent.override': [InWorld & Overrides & { ids: Id[] }, object];
}
