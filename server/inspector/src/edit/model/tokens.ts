// The tokens of an expression or a statement, and whether an operand among them is an agent.
import { typeOf } from './facts';
import { entriesAt, valueAt, type Members, type Path, type Value } from './value';

const LETTER = String.raw`A-Za-z_\u0080-\uffff`;
export const TOKEN = new RegExp(
  String.raw`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\d[\w.]*|[${LETTER}][\d${LETTER}]*|[=!<>+*-]=|\S`,
  'g',
);
const IDENTIFIER = new RegExp(String.raw`^[${LETTER}][\d${LETTER}]*$`);
// Of defines, params and queries that lead to one another, which in a draft may be a cycle.
const DEEPEST = 8;
const PICKERS = ['nearest', 'random_of', 'best'];

export function isIdentifier(name: string): boolean {
  return IDENTIFIER.test(name);
}

/** Each value in the brain under `key`, such as `for`, with the name that it binds. */
export function bindingsOf(value: Value, key: 'for' | 'params'): [string, Value][] {
  const inner = value instanceof Map || Array.isArray(value) ? [...value.values()] : [];
  return [...entriesAt(value, key), ...inner.flatMap((each) => bindingsOf(each, key))];
}

/** What an operand is, as far as a `.NAME` after it goes. `agents` is a list, a map or a query of them. */
type Shape = 'agent' | 'agents' | 'other' | undefined;

function declaredShape(fact: Value | undefined): Shape {
  if (fact === undefined) {
    return undefined;
  }
  return typeOf(fact) === 'agent' ? 'agent' : typeOf(valueAt(fact, ['of'])) === 'agent' ? 'agents' : 'other';
}

function itemShape(collection: Shape): Shape {
  return collection === 'agents' ? 'agent' : collection;
}

/** The index of the bracket that the one at `end` closes. */
function opening(tokens: string[], end: number): number {
  let index = end;
  for (let depth = 0; index > 0; index--) {
    depth += Number(')]'.includes(tokens[index] ?? '')) - Number('(['.includes(tokens[index] ?? ''));
    if (depth === 0) {
      break;
    }
  }
  return index;
}

/** Reads the shapes of operands in the code at one path of a brain. */
export class Shapes {
  private depth = 0;

  constructor(
    private readonly brain: Members,
    private readonly path: Path,
  ) {}

  /** Of the operand whose last token is at `end`. Undefined where the brain does not say. */
  at(tokens: string[], end: number): Shape {
    const token = tokens[end] ?? '';
    if (token === ']') {
      return itemShape(this.at(tokens, opening(tokens, end) - 1));
    }
    if (token === ')') {
      return this.ofBrackets(tokens, opening(tokens, end), end);
    }
    if (!isIdentifier(token)) {
      return 'other';
    }
    return tokens[end - 1] === '.' ? this.ofMember(tokens, end) : this.ofName(token, tokens, end);
  }

  /** Agents take no part in arithmetic, so the last operand decides. */
  private ofCode(code: Value | undefined): Shape {
    if (typeof code !== 'string' || this.depth > DEEPEST) {
      return typeof code === 'string' || code === undefined ? undefined : 'other';
    }
    const tokens = code.match(TOKEN) ?? [];
    this.depth++;
    const shape = this.at(tokens, tokens.length - 1);
    this.depth--;
    return shape;
  }

  private ofBrackets(tokens: string[], start: number, end: number): Shape {
    const call = tokens[start - 1] ?? '';
    if (PICKERS.includes(call)) {
      return this.ofFirstArgument(tokens, start);
    }
    return isIdentifier(call) && !['and', 'or', 'not', 'if'].includes(call) ? 'other' : this.at(tokens, end - 1);
  }

  private ofFirstArgument(tokens: string[], start: number): Shape {
    const stop = tokens.findIndex((token, index) => index > start && (token === ',' || token === ')'));
    return itemShape(this.ofCode(tokens.slice(start + 1, stop).join(' ')));
  }

  private ofMember(tokens: string[], end: number): Shape {
    const name = tokens[end] ?? '';
    switch (tokens[end - 3] === '.' ? '' : tokens[end - 2]) {
      case 'world':
        return declaredShape(valueAt(this.brain, ['world_facts', name]));
      case 'params':
        return this.ofCode(bindingsOf(this.brain, 'params').find(([bound]) => bound === name)?.[1]);
      case 'event':
        return entriesAt(this.brain, 'events')
          .map(([, fields]) => declaredShape(valueAt(fields, [name])))
          .find(Boolean);
      default:
        if (this.at(tokens, end - 2) === 'agents') {
          return 'agent'; // an entry of a map
        }
        return this.ofFact(name) ?? declaredShape(valueAt(this.brain, ['pair_facts', name]));
    }
  }

  private ofFact(name: string): Shape {
    const fact = valueAt(this.brain, ['facts', name]) ?? valueAt(this.brain, ['other_facts', name]);
    return name === 'position' || name === 'facing' ? 'other' : declaredShape(fact);
  }

  private ofQuery(query: Value | undefined): Shape {
    if (!(query instanceof Map)) {
      return undefined;
    }
    if (query.has('list')) {
      return this.ofCode(query.get('list'));
    }
    return ['ring', 'grid', 'values'].some((key) => query.has(key)) ? 'other' : 'agents';
  }

  /** `it` is a result of the nearest `sum` or `best` round it, or else of the query that it is in. */
  private ofIt(tokens: string[], at: number): Shape {
    for (
      let index = at;
      index > 0;
      index = ')]'.includes(tokens[index] ?? '') ? opening(tokens, index) - 1 : index - 1
    ) {
      if (tokens[index] === '(' && ['sum', 'best'].includes(tokens[index - 1] ?? '')) {
        return this.ofFirstArgument(tokens, index);
      }
    }
    return this.path[0] === 'queries' ? itemShape(this.ofQuery(valueAt(this.brain, this.path.slice(0, 2)))) : undefined;
  }

  private ofName(name: string, tokens: string[], at: number): Shape {
    const known =
      this.ofFact(name) ??
      this.ofCode(valueAt(this.brain, ['define', name])) ??
      this.ofQuery(valueAt(this.brain, ['queries', name]));
    if (known) {
      return known;
    }
    switch (name) {
      case 'self':
      case 'null':
        return 'agent';
      case 'world':
      case 'params':
      case 'event':
      case 'transition':
        return 'other';
      case 'it':
        return this.ofIt(tokens, at);
      case 'target':
        return this.path[0] === 'actions'
          ? itemShape(this.ofCode(valueAt(this.brain, [...this.path.slice(0, 2), 'target'])))
          : undefined;
      default:
        return itemShape(this.ofCode(bindingsOf(this.brain, 'for').find(([bound]) => bound === name)?.[1]));
    }
  }
}
