// Renames something that a brain names, and every mention of it.
import type { Change } from './change';
import { isCollection, typeOf } from './facts';
import { isNode, nodeAround } from './nodes';
import { bindingsOf, isIdentifier, Shapes, TOKEN } from './tokens';
import { entriesAt, lastStep, namesAt, startsWith, valueAt, type Members, type Path, type Value } from './value';

function words(text: string): string[] {
  return text.split(/\s+/);
}

export const TASK_SECTIONS = ['machines', 'trees', 'utilities', 'planners', 'goals', 'actions'] as const;
export const TASK_KINDS: Record<string, string> = {
  machines: 'machine',
  trees: 'tree',
  utilities: 'utility',
  planners: 'planner',
  goals: 'goal',
  actions: 'action',
};
const VALUE_SECTIONS = ['facts', 'other_facts', 'define', 'queries'];
const CODE_SECTIONS = ['define', 'routines', 'sensors'];
const CODE_KEYS = new Set(
  words(`around claim cooldown cost do duration effects for if input list max min on_end on_enter on_leave on_start
   on_think order_by params priority range requires slots target then timeout until wait wants weight when where while
   within`),
);
const BUILT_IN_FACTS = ['position', 'facing', 'speed'];
// A brain's own name would hide these, or could not be told from them.
const BUILT_IN_VALUES = [
  ...BUILT_IN_FACTS,
  ...words('action_time and dt event false if it not null or params self state_time target time transition true world'),
];
const BUILT_IN_STATEMENTS = words('add_tag append clear emit forget goto if next perceive remove_at remove_tag send');
const BUILT_IN_PERCEPTS = ['age', 'position', 'sense'];
const AXES = ['x', 'y', 'z'];

/** A token of an expression or a statement, among its neighbours. */
interface Mention {
  token: string;
  /** The token so many places on, or back. */
  near: (places: number) => string;
  /** What stands before the bracket that it is in, and before the last one that was closed. */
  call: string | undefined;
  closed: string | undefined;
  /** Whether it follows an agent and a dot. Undefined where the brain does not say. */
  ofAgent: () => boolean | undefined;
}

interface Rules {
  /** Whether the string at this path is such a name. */
  names: (path: Path) => boolean;
  mentions: (mention: Mention, path: Path) => boolean;
}

export function taskNames(brain: Members, sections: readonly string[] = TASK_SECTIONS): string[] {
  return sections.flatMap((section) => namesAt(brain, section));
}

/** What a `for` can go through: the queries, and the lists and maps. */
export function iterableNames(brain: Members): string[] {
  const collections = (section: string): string[] =>
    entriesAt(brain, section).flatMap(([name, fact]) => (isCollection(typeOf(fact)) ? name : []));
  return [...namesAt(brain, 'queries'), ...collections('facts')];
}

export function taskPath(brain: Members, name: string): Path | undefined {
  const section = TASK_SECTIONS.find((each) => namesAt(brain, each).includes(name));
  return section && [section, name];
}

function* strings(value: Value, path: Path = []): Generator<[Path, string]> {
  if (typeof value === 'string') {
    if (lastStep(path) !== 'description') {
      yield [path, value];
    }
  } else if (value instanceof Map || Array.isArray(value)) {
    for (const [step, item] of value.entries()) {
      yield* strings(item, [...path, step]);
    }
  }
}

/** The key of the format that a string is under, as against a name that the brain chose. */
function keyOf(path: Path): string {
  const inPart = path.length > 4 && (path[2] === 'states' || path[2] === 'options');
  const start = nodeAround(path)?.length ?? (path[0] === 'run' ? 0 : inPart ? 4 : 2);
  const keys = isNode(path) ? ['run'] : path.slice(start).filter((step) => typeof step === 'string');
  return (keys[0] === 'params' || keys[0] === 'for' ? keys[0] : keys.at(-1)) ?? '';
}

function isCode(path: Path): boolean {
  const isWord = path[0] === 'trees' && keyOf(path) === 'until';
  return CODE_SECTIONS.includes(String(path[0])) || (CODE_KEYS.has(keyOf(path)) && !isWord);
}

function isBare({ token, near, call }: Mention): boolean {
  const argumentName = call !== undefined && near(1) === '=';
  return isIdentifier(token) && near(1) !== '(' && near(-1) !== '.' && !argumentName;
}

/** Such as `world`, or `nearest()` for the result of a call. */
function isMemberOf({ token, near, closed }: Mention): string | undefined {
  const owner = near(-2) === ')' ? `${closed}()` : near(-2);
  return isIdentifier(token) && near(-1) === '.' ? owner : undefined;
}

/** As against an axis of a vec3, a key of a map, or a member of `world` and its like. */
function isFactOfAgent(mention: Mention): boolean {
  return isMemberOf(mention) !== undefined && (mention.ofAgent() ?? !AXES.includes(mention.token));
}

function stateRules(brain: Members, machine: string, state: string): Rules {
  const inMachine = (path: Path): boolean => path[0] === 'machines' && path[1] === machine;
  // A routine serves every machine, so its `goto` follows only if it cannot mean another's state.
  const unique = entriesAt(brain, 'machines').every(
    ([name, other]) => name === machine || valueAt(other, ['states', state]) === undefined,
  );
  const isEnd = (word: string, dot: string, end: string): boolean =>
    word === 'transition' && dot === '.' && (end === 'from' || end === 'to');
  return {
    names: (path) => inMachine(path) && ['initial', 'to', 'else', 'next'].includes(keyOf(path)),
    mentions: ({ token, near }, path) =>
      /^['"]/.test(token) &&
      (inMachine(path) || (unique && CODE_SECTIONS.includes(String(path[0])))) &&
      ((near(-1) === '(' && near(-2) === 'goto') ||
        (/^[=!]=$/.test(near(-1)) && isEnd(near(-4), near(-3), near(-2))) ||
        (/^[=!]=$/.test(near(1)) && isEnd(near(2), near(3), near(4)))),
  };
}

function isTaskArgument({ near }: Mention): boolean {
  return near(-1) === '(' && near(-2) === 'time_since';
}

/** The name of a `for`, or one of `params`. */
function isBinding(path: Path): boolean {
  return path.length > 3 && (path.at(-2) === 'for' || path.at(-2) === 'params');
}

function rulesFor(brain: Members, path: Path): Rules | undefined {
  const never = (): boolean => false;
  const isValue = (mention: Mention): boolean => isBare(mention) && !isTaskArgument(mention);
  if (path.length === 4 && path[2] === 'states') {
    return stateRules(brain, String(path[1]), String(path[3]));
  }
  if (isBinding(path)) {
    // Where only one place binds the name, every mention of it means that one.
    const key = path.at(-2) === 'for' ? 'for' : 'params';
    const once = bindingsOf(brain, key).filter(([name]) => name === lastStep(path)).length === 1;
    const reads = (mention: Mention): boolean => (key === 'for' ? isValue(mention) : isMemberOf(mention) === key);
    return { names: never, mentions: (mention, at) => reads(mention) && (once || startsWith(at, path.slice(0, -2))) };
  }
  if (path.length !== 2) {
    return undefined;
  }
  switch (path[0]) {
    case 'facts':
    case 'other_facts':
      return {
        names: never,
        mentions: (mention) => isValue(mention) || isFactOfAgent(mention),
      };
    case 'world_facts':
      return { names: never, mentions: (mention) => isMemberOf(mention) === 'world' };
    case 'pair_facts':
      return {
        names: never,
        mentions: (mention) =>
          isMemberOf(mention) === 'perceived()' || (mention.call === 'perceive' && mention.near(1) === '='),
      };
    case 'senses':
      return {
        names: (at) => keyOf(at) === 'perceived',
        mentions: ({ token, near, call }) =>
          /^['"]/.test(token) &&
          (['perceived', 'perceive', 'forget'].includes(call ?? '') || (near(-2) === 'sense' && near(-3) === '.')),
      };
    case 'define':
      return { names: never, mentions: isValue };
    case 'queries':
      return { names: (at) => keyOf(at) === 'query', mentions: isValue };
    case 'routines':
      return { names: never, mentions: ({ near }) => near(1) === '(' && near(2) === ')' };
    default:
      return TASK_SECTIONS.some((section) => section === path[0])
        ? { names: (at) => ['run', 'goals', 'actions'].includes(keyOf(at)), mentions: isTaskArgument }
        : undefined;
  }
}

function renameInCode(
  code: string,
  shapes: Shapes,
  from: string,
  to: string,
  applies: (mention: Mention) => boolean,
): string {
  const tokens = code.match(TOKEN) ?? [];
  let index = -1;
  const calls: string[] = [];
  let closed: string | undefined;
  return code.replace(TOKEN, (token) => {
    index++;
    if (token === '(') {
      calls.push(tokens[index - 1] ?? '');
    } else if (token === ')') {
      closed = calls.pop();
    }
    const quoted = /^['"]./.test(token);
    const word = quoted ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token;
    const near = (places: number): string => tokens[index + places] ?? '';
    const ofAgent = (): boolean | undefined => {
      const owner = shapes.at(tokens, index - 2);
      return owner && owner === 'agent';
    };
    if (word !== from || !applies({ token, near, call: calls.at(-1), closed, ofAgent })) {
      return token;
    }
    return quoted || !isIdentifier(to) ? `'${to.replace(/['\\]/g, '\\$&')}'` : to;
  });
}

/** The strings of `own` that mention the entry at `path`, as they would be with its new name. */
function rewritten(brain: Members, own: Members, path: Path, to: string): [Path, Value][] {
  const from = String(lastStep(path));
  const rules = rulesFor(brain, path);
  const changed: [Path, Value][] = [];
  for (const [at, text] of rules ? strings(own) : []) {
    let renamed = text === from && rules?.names(at) ? to : text;
    if (rules && isCode(at)) {
      renamed = renameInCode(text, new Shapes(brain, at), from, to, (mention) => rules.mentions(mention, at));
    }
    if (renamed !== text) {
      changed.push([at, renamed]);
    }
  }
  return changed;
}

/** Why expressions could not tell the entry from something else of that name, if they could not. */
function clash(brain: Members, path: Path, name: string): string | undefined {
  const section = path.length === 2 ? String(path[0]) : '';
  const isFor = isBinding(path) && path.at(-2) === 'for';
  const isValue = isFor || VALUE_SECTIONS.includes(section);
  // Declaring a built-in fact is how a brain changes its default.
  if (section === 'facts' && BUILT_IN_FACTS.includes(name) && rewritten(brain, brain, path, name).length === 0) {
    return undefined;
  }
  if (
    (isValue && BUILT_IN_VALUES.includes(name)) ||
    (section === 'routines' && BUILT_IN_STATEMENTS.includes(name)) ||
    (section === 'pair_facts' && BUILT_IN_PERCEPTS.includes(name))
  ) {
    return `'${name}' is built in, and already has a meaning in expressions.`;
  }
  if (isFor) {
    return taskNames(brain, VALUE_SECTIONS).includes(name) ? `The name '${name}' is taken.` : undefined;
  }
  const bound = isValue && bindingsOf(brain, 'for').some(([each]) => each === name);
  return bound ? `The name '${name}' is bound by a 'for'.` : undefined;
}

/** Why the entry at `path` cannot take that name, if it cannot. */
export function nameProblem(brain: Members, path: Path, name: string): string | undefined {
  const section = path.length === 2 ? String(path[0]) : '';
  const namespace = [TASK_SECTIONS, VALUE_SECTIONS].find((sections) => sections.some((each) => each === section));
  const siblings = valueAt(brain, path.slice(0, -1));
  const taken =
    (siblings instanceof Map && siblings.has(name)) || (namespace && taskNames(brain, namespace).includes(name));
  if (name === lastStep(path)) {
    return undefined;
  }
  if (name === '') {
    return 'A name cannot be empty.';
  }
  if (taken) {
    return `The name '${name}' is taken.`;
  }
  if (path[2] === 'states' && name === 'remain') {
    return "'remain' means staying in a state.";
  }
  const inCode = [...VALUE_SECTIONS, 'world_facts', 'pair_facts', 'routines'].includes(section);
  if ((inCode || (isBinding(path) && path.at(-2) === 'for')) && !isIdentifier(name)) {
    return 'Use letters, digits and underscores, and no digit first.';
  }
  return clash(brain, path, name);
}

export function renameEverywhere(change: Change, path: Path, to: string): void {
  change.replace(rewritten(change.brain, change.own, path, to));
  change.rename(path, to);
  change.renames.push({ path, to });
}
