// Trees, channels, lists and maps in the editor, against a running daemon.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { withEditor } from './edit_page.mjs';
import { launchBrowser, until } from './helper.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const GUARD = {
  name: 'guard',
  facts: { alarm: false },
  actions: { patrol: { duration: 1e6 }, fight: { duration: 1e6 } },
  trees: { duty: 'patrol' },
};

test('a tree is built by wrapping, adding and dragging, and a live agent follows it', () =>
  withEditor(browser, { brains: [GUARD] }, async ({ page, call, ui }) => {
    const row = (name) => ui.editor.getByRole('treeitem', { name, exact: true }).locator('> .node');
    const tree = async () => (await call('brain.get', { name: 'guard' })).brain.trees.duty;
    const action = async () => (await call('agent.get', { world: 'lab', id: 'guard' })).action?.name;
    const drag = (from, to, y) => from.dragTo(to, { targetPosition: { x: 80, y } });
    await ui.field('Wrap in').selectOption('selector');
    await ui.field('reactive').selectOption('true');
    await ui.button('Add if').click();
    await page.keyboard.type('alarn');
    await row('if alarn').locator('.flag.error').waitFor();
    await ui.field('if').fill('alarm');
    await ui.field('Wrap in').selectOption('sequence');
    await drag(ui.button('Add action fight'), row('if alarm'), 24);
    await drag(row('sequence'), row('run patrol'), 3);
    await drag(row('sequence'), row('run fight'), 3); // into itself, which does nothing
    await row('run fight').click();
    await ui.field('repeat').fill('forever');
    await ui.apply();
    const fight = { run: 'fight', repeat: 'forever' };
    assert.deepEqual(await tree(), { selector: [{ sequence: [{ if: 'alarm' }, fight] }, 'patrol'], reactive: true });
    await until(async () => (await action()) === 'patrol');
    await call('agent.set', { world: 'lab', agents: [{ id: 'guard', facts: { alarm: true } }] });
    await row('run fight').getByText('running').waitFor();

    await row('if alarm').click();
    await page.keyboard.press('Delete');
    await page.keyboard.press('Alt+ArrowLeft');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Delete');
    await page.keyboard.press('Alt+ArrowDown');
    await page.keyboard.press('Control+d');
    await ui.button('Remove').dblclick();
    await row('selector').click();
    await ui.field('kind').selectOption('sequence');
    await ui.apply();
    assert.deepEqual(await tree(), { sequence: ['patrol', fight], reactive: true });
    await row('run patrol').dblclick();
    await ui.editor.getByRole('complementary').getByText('action', { exact: true }).waitFor();
  }));

test('lists, maps, channels and final states are edited in forms', () =>
  withEditor(browser, { brains: [{ ...GUARD, facts: { route: [0, 0, 0], stock: 0 } }] }, async ({ page, call, ui }) => {
    await ui.tab('Facts');
    await ui.field('type', ui.box('route')).selectOption('list');
    await ui.field('max', ui.box('route')).fill('4');
    await ui.field('default', ui.box('route')).first().fill('[[1, 0, 2]]');
    await ui.field('type', ui.box('stock')).selectOption('map');
    await ui.field('keys').fill('wood, ore');
    await ui.field('type', ui.box('Each entry of stock')).selectOption('int');
    await ui.field('default', ui.box('stock')).first().fill('{"ore": 2}');
    await ui.tab('Goals and actions');
    await ui.select('action fight');
    await ui.field('channel').fill('arms');
    await ui.box('action fight').getByText('arms').waitFor();
    await ui.tab('duty');
    await ui.field('Wrap in').selectOption('for');
    await ui.button('+ Machine').click();
    await page.keyboard.type('errand\n');
    await ui.select('state idle');
    await ui.field('Add a key').selectOption('final');
    await ui.field('final').selectOption('done');
    await ui.box('state idle').getByText('ends as done').waitFor();
    await ui.tab('duty');
    await ui.button('Add machine errand').click();
    await ui.apply();
    const { facts, actions, trees } = (await call('brain.get', { name: 'guard' })).brain;
    assert.deepEqual(facts, {
      route: { type: 'list', of: { type: 'vec3' }, max: 4, default: [[1, 0, 2]] },
      stock: { type: 'map', of: { type: 'int' }, keys: ['wood', 'ore'], default: { ore: 2 } },
    });
    assert.equal(actions.fight.channel, 'arms');
    assert.deepEqual(trees.duty, { for: { item: 'route' }, each: { sequence: ['patrol', 'errand'] } });
  }));
