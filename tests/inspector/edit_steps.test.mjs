// The editor's model of trees, of renames and of undo among tabs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { changed, edited, model, valueOf } from './edit_model.mjs';

const { Change, parse } = model;
const TREE = ['trees', 't'];

function dice(seed) {
  const below = (count) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % count;
  return { below, pick: (items) => items[below(items.length)] };
}

test('a fact is renamed through agents, and not where it is an axis or a key', () => {
  const brain = (x, wood) => ({
    facts: {
      [x]: 0,
      [wood]: 0,
      home: [0, 0, 0],
      foe: { type: 'agent' },
      route: { type: 'list', of: { type: 'vec3' } },
      squad: { type: 'list', of: { type: 'agent' } },
      stock: { type: 'map', keys: ['wood'], of: 0 },
    },
    world_facts: { camp: [0, 0, 0], king: { type: 'agent' } },
    define: { ahead: 'position + facing', enemy: 'nearest(foes)' },
    queries: { foes: { where: `it.${x} > foe.home.x` }, spots: { ring: {}, where: `it.x > ${x}` } },
    sensors: {
      s: [
        `${x} = home.x + foe.${x} + self.${x} + world.camp.x + world.king.${x} + ahead.x + enemy.${x} + (home - position).x`,
        `${x} = route[0].x + squad[${x}].${x} + nearest(spots).x + nearest(foes).${x} + sum(route, it.x) + sum(foes, it.${x})`,
        `${wood} = stock.wood + foe.stock.wood + foe.${wood} + héx`,
      ],
    },
    actions: { go: { target: 'spots', cost: 'target.x' }, hit: { target: 'foe', cost: `target.${x}` } },
    trees: { t: { for: { p: 'route' }, each: { if: `p.x > ${x}` } } },
  });
  const renamed = edited(brain('x', 'wood'), (change) => {
    model.renameEverywhere(change, ['facts', 'x'], 'luck');
    model.renameEverywhere(change, ['facts', 'wood'], 'logs');
  });
  assert.deepEqual(renamed, brain('luck', 'logs'));
});

test('a name that expressions already know is refused', () => {
  const brain = valueOf({
    facts: { pace: 0, fresh: 0 },
    routines: { r: [] },
    trees: { t: { for: { post: 'posts' }, each: { if: 'pace > speed' } } },
  });
  for (const name of ['speed', 'dt', 'self', 'and', 'post']) {
    assert.match(model.nameProblem(brain, ['facts', 'pace'], name), /built in|bound by/, name);
  }
  assert.match(model.nameProblem(brain, ['routines', 'r'], 'emit'), /built in/);
  assert.equal(model.nameProblem(brain, ['facts', 'fresh'], 'speed'), undefined);
});

test('names are carried through trees', () => {
  const brain = (kick, all, route, n, to) => ({
    facts: { [all]: 0, [route]: { type: 'list', of: 0 } },
    actions: { [kick]: { cost: `${n} + params.${to}` } },
    trees: {
      short: kick,
      t: {
        name: 'kick',
        until: 'all',
        parallel: [
          kick,
          { run: kick, params: { [to]: all }, cooldown: all },
          { for: { [n]: route }, each: kick },
          { sequence: [{ if: `${all} > 1` }, { do: [`${all} = 1`] }, { wait: all }, { wait_for: 'kick' }] },
        ],
      },
    },
  });
  const renamed = edited(brain('kick', 'all', 'route', 'n', 'run'), (change) => {
    model.renameEverywhere(change, ['actions', 'kick'], 'boot');
    model.renameEverywhere(change, ['facts', 'all'], 'total');
    model.renameEverywhere(change, ['facts', 'route'], 'way');
    model.renameEverywhere(change, [...TREE, 'parallel', 1, 'params', 'run'], 'force');
    model.renameEverywhere(change, [...TREE, 'parallel', 2, 'for', 'n'], 'item');
  });
  assert.deepEqual(renamed, brain('boot', 'total', 'way', 'item', 'force'));
});

test('renames come to what live agents need, through chains, swaps and undo', () => {
  const running = { facts: { a: 0, b: 0, c: 0 }, world_facts: { a: 0, w: 0 }, machines: { m: { states: { s: {} } } } };
  let history = model.begin(JSON.stringify(running), model.marked([], valueOf(running)));
  const rename = (path, to) => {
    const change = new Change(history.text);
    model.renameEverywhere(change, path, to);
    history = model.record(history, change.text, null, change.renames);
  };
  rename(['facts', 'a'], 'spare');
  rename(['facts', 'b'], 'a');
  rename(['facts', 'spare'], 'b');
  rename(['world_facts', 'w'], 'v');
  rename(['machines', 'm', 'states', 's'], 't');
  rename(['facts', 'c'], 'd');
  history = model.undo(history);
  const since = model.renamesSince(history.log, valueOf(running));
  const { facts, states } = model.netRenames(since, valueOf(running), parse(history.text).value);
  assert.deepEqual(Object.fromEntries(facts), { a: 'b', b: 'a', 'world.w': 'world.v', 'world.a': 'world.a' });
  assert.deepEqual(Object.fromEntries(states), { 'm.s': 'm.t' });
});

test("undo takes back one tab's step, whatever another did elsewhere", () => {
  const names = [...'abcdefgh'];
  const original = model.formatFile(valueOf({ facts: Object.fromEntries(names.map((name) => [name, 0])), define: {} }));
  const edits = [
    (change, name) => change.set(['facts', name], 7),
    (change, name) => change.set(['facts', name], valueOf({ type: 'int', max: 3 })),
    (change, name) => change.set(['define', name], `${name} + 1`),
    (change, name) => change.rename(['facts', name], `${name}2`),
    (change, name) => change.remove(['facts', name]),
  ];
  for (let seed = 1; seed <= 100; seed++) {
    const { pick } = dice(seed);
    const [own, mine] = [pick(edits), pick(names)];
    const others = names.filter((name) => name !== mine && pick([true, false])).map((name) => [pick(edits), name]);
    const theirs = (text) => changed(text, (change) => others.forEach(([edit, name]) => edit(change, name)));
    const stepped = model.record(
      model.begin(original),
      changed(original, (change) => own(change, mine)),
    );
    const shared = model.adopt(stepped, theirs(stepped.text), []);
    assert.deepEqual(JSON.parse(model.undo(shared).text), JSON.parse(theirs(original)), `seed ${seed}`);
    assert.deepEqual(JSON.parse(model.redo(model.undo(shared)).text), JSON.parse(shared.text), `seed ${seed}`);
  }
  const clashing = model.adopt(model.record(model.begin('{"n": 0}'), '{"n": 1}'), '{"n": 2}', []);
  assert.equal(model.undo(clashing).text, '{"n": 2}');
});

const COMMENTED = `{
  "trees": { "t": { "resume": true, "selector": [
    // first
    { "sequence": [
      "a", // beside a
      { "run": "b", /* inside b */ "retry": 2 }
    ] },
    { "for": { "p": "q" }, "each": "c" },
    { "parallel": [] },
    "d" // last
  ] } }
}`;

test('random moves, wraps and unwraps keep every leaf and comment, and put a node where it was dropped', () => {
  for (let seed = 1; seed <= 30; seed++) {
    const { pick } = dice(seed);
    const change = new Change(COMMENTED);
    const at = (path) => model.valueAt(change.brain, path);
    const nodes = () => model.nodesFrom(change.brain, TREE);
    const leaves = (from = TREE) =>
      model
        .nodesFrom(change.brain, from)
        .filter((path) => model.kindOf(at(path)) === 'run')
        .map((path) => at([...path, 'run']) ?? at(path))
        .join('');
    for (let step = 0; step < 10; step++) {
      const [node, other] = [pick(nodes()), pick(nodes())];
      const where = pick(['before', 'after', ...(model.holdsChildren(model.kindOf(at(other))) ? ['inside'] : [])]);
      const [all, moved, beside] = [leaves(), leaves(node), leaves(other)];
      const kind = pick(['move', 'move', 'wrap', 'unwrap']);
      const context = `seed ${seed}, ${kind} ${node} ${where} ${other}:\n${change.text}`;
      if (kind === 'move' && model.canMove(node, { node: other })) {
        const value = model.compact(at(node));
        assert.equal(model.compact(at(model.moveNode(change, node, { node: other, where }))), value, context);
        const rest = beside.replace(moved, '');
        assert.ok(leaves().includes(where === 'before' ? moved + rest : rest + moved), context);
        assert.equal(leaves().replace(moved, ''), all.replace(moved, ''), context);
      } else if (kind === 'wrap') {
        model.wrapNode(change, node, valueOf(pick([{ selector: [] }, { for: { p: 'q' } }])));
        assert.equal(leaves(), all, context);
      } else if (model.canUnwrap(change.brain, node)) {
        model.unwrapNode(change, node);
        assert.equal(leaves(), all, context);
      }
      assert.deepEqual(model.lostComments(COMMENTED, change.text), [], context);
      assert.deepEqual([at([...TREE, 'resume']), change.text.split('resume').length], [true, 2], context);
    }
  }
});
