// The editor's graphs and forms, against a running daemon.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { withEditor } from './edit_page.mjs';
import { launchBrowser, until } from './helper.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const DOOR = { name: 'door', facts: { pushed: false }, machines: { hinge: { states: { shut: {} } } } };
const COOK = {
  name: 'cook',
  facts: { has_apple: false, has_pie: false, hunger: { type: 'number', min: 0, max: 100, default: 50 } },
  actions: {
    pick: { effects: ['has_apple = true'] },
    bake: { requires: 'has_apple', effects: ['has_pie = true'], cost: 3, duration: 1e6 },
  },
  goals: { pie: { wants: 'has_pie' } },
  utilities: {
    day: { options: { eat: { run: 'pie', inertia_time: 0, considerations: [{ input: 'hunger', max: 100 }] } } },
  },
};

test('a live agent takes a state and a transition that were drawn with the mouse', () =>
  withEditor(browser, { brains: [DOOR] }, async ({ page, call, ui }) => {
    const state = async () => (await call('agent.get', { world: 'lab', id: 'door' })).states.hinge;
    const machine = async () => (await call('brain.get', { name: 'door' })).brain.machines.hinge;
    await ui.button('+ State').click();
    await page.keyboard.type('ajar\n');
    await ui.drag(ui.box('state shut').locator('.port'), ui.box('state ajar'));
    await page.keyboard.type('pushd');
    await ui.editor.getByRole('complementary').getByText("did you mean 'pushed'?").waitFor();
    assert.equal(await ui.field('when').getAttribute('aria-invalid'), 'true');
    assert.equal(await ui.field('to').getAttribute('aria-invalid'), 'false');
    assert.ok(await ui.button('Apply').isDisabled());
    await ui.field('when').fill('pushed');
    await ui.apply();
    assert.equal(await state(), 'shut');
    await call('agent.set', { world: 'lab', agents: [{ id: 'door', facts: { pushed: true } }] });
    await until(async () => (await state()) === 'ajar');
    await ui.box('state ajar').locator('.live').waitFor();

    await ui.drag(ui.box('state ajar').locator('.port'), ui.box('state ajar').locator('b'));
    await ui.editor.getByRole('heading', { name: 'ajar → ajar' }).waitFor();
    await ui.button('Undo').click();
    await ui.drag(ui.box('any state').locator('.port'), ui.box('state ajar'));
    await ui.field('when').fill('');
    await ui.field('on').fill('kick');
    await ui.select('state ajar');
    await ui.field('Name').fill('<b>open</b>');
    await ui.button('Move this state up').waitFor();
    await page.keyboard.press('Enter');
    await ui.button('Move this state up').click();
    await ui.shows(ui.box('state <b>open</b>').locator('b'), '<b>open</b>');
    await ui.apply();
    assert.equal(
      JSON.stringify(await machine()),
      JSON.stringify({
        states: { '<b>open</b>': {}, shut: { transitions: [{ when: 'pushed', to: '<b>open</b>' }] } },
        any: [{ to: '<b>open</b>', on: 'kick' }],
        initial: 'shut',
      }),
    );
    await ui.select('state <b>open</b>');
    await page.keyboard.press('Delete');
    await ui.apply();
    assert.deepEqual(await machine(), { states: { shut: {} }, initial: 'shut' });
  }));

test('an effect changes the what-if plan, a curve changes a live score, and both are undone', () =>
  withEditor(browser, { brains: [COOK] }, async ({ page, call, ui }) => {
    const steps = ui.field('Steps').getByRole('listitem');
    const score = ui.box('option eat').locator('.badge');
    await ui.tab('Goals and actions');
    await ui.shows(steps, 'pick bake');
    await until(async () => (await ui.editor.locator('path.arrow').count()) === 2);
    await ui.editor.getByText('It chooses eat (0.50), which runs pie.').waitFor();
    await ui.field('hunger').fill('0');
    await ui.editor.getByText('It has no option to choose.').waitFor();
    await ui.field('hunger').fill('');
    await ui.field('has_apple').check();
    await ui.shows(steps, 'bake');
    await ui.button('Reset').click();
    await ui.select('action pick');
    await ui.field('effects 1').selectText();
    await page.keyboard.type('has_pie = true');
    await ui.shows(steps, 'pick');

    await ui.tab('day');
    await ui.shows(score, '0.50');
    await ui.select('option eat');
    await ui.field('curve').selectOption('quadratic');
    await ui.apply();
    await ui.shows(score, '0.25');

    await page.keyboard.press('Control+z');
    await page.keyboard.press('Control+z');
    await ui.shows(steps, 'pick bake');
    assert.ok(await ui.button('Undo').isDisabled());
    await page.keyboard.press('Control+Shift+z');
    await ui.shows(steps, 'pick');
    await ui.button('Undo').click();
    await ui.apply();
    await ui.tab('day');
    await ui.shows(score, '0.50');
    assert.deepEqual((await call('brain.get', { name: 'cook' })).brain, COOK);
  }));

test('arrows, points and facts are edited with the mouse', () =>
  withEditor(browser, { brains: [COOK] }, async ({ page, call, ui }) => {
    await ui.tab('Goals and actions');
    await until(async () => (await ui.editor.locator('path.arrow').count()) === 2);
    await ui.select('action pick');
    await ui.button('Focus').click();
    await ui.shows(ui.editor.locator('.box b'), 'pick bake');
    await ui.button('Focus').click();
    await ui.drag(ui.box('action pick').locator('.line .port'), ui.box('goal pie'));
    await ui.button('+ Action').click();
    await page.keyboard.type('rest');
    await ui.field('cost').click();
    await page.keyboard.type('2.50');
    await ui.tab('day');
    await ui.select('option eat');
    await ui.field('curve').selectOption('points');
    await ui.editor.locator('.curve-editor svg').click({ position: { x: 5 + 290 * 0.2, y: 5 + 120 * 0.9 } });
    await ui.drag(ui.editor.locator('.point').nth(2), ui.field('curve'));
    await ui.tab('Facts');
    await ui.field('Name of has_apple').fill('fruit');
    await page.keyboard.press('Enter');
    await ui.field('description', ui.box('has_pie')).fill('<i>warm</i>');
    await ui.apply();
    const { actions, facts, goals, utilities } = (await call('brain.get', { name: 'cook' })).brain;
    assert.deepEqual([facts.fruit, facts.has_pie], [false, { type: 'bool', description: '<i>warm</i>' }]);
    assert.deepEqual(actions.rest, { cost: 2.5 });
    assert.equal(goals.pie.wants, 'has_pie and fruit');
    const { points } = utilities.day.options.eat.considerations[0].curve;
    assert.deepEqual([points.length, points[1][0], points[2][1]], [4, 0.2, 0]);
  }));
