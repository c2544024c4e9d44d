// Nothing discards the only copy of an edit without asking, and the page says truly what is applied where.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { controlsOf, withEditor } from './edit_page.mjs';
import { launchBrowser, until } from './helper.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const COUNTER = { name: 'counter', facts: { a: 0, b: 0, c: 0, d: 0, e: 0 } };
const FILE = JSON.stringify(COUNTER);
const withCounter = (body) => withEditor(browser, { brains: [COUNTER] }, body);
const start = (ui, fact) => ui.field('default', ui.box(fact));
const holds = (ui, fact, value) => until(async () => (await start(ui, fact).inputValue()) === value);
const asked = (ui, text) => ui.editor.getByRole('dialog').getByText(text).waitFor();
const badge = (ui, text) => ui.shows(ui.editor.locator('.toolbar .badge'), text);
const facts = async (call) => (await call('brain.get', { name: 'counter' })).brain.facts;
const pick = (ui, name, buffer) => ui.field('Brain files').setInputFiles({ name, mimeType: 'text/plain', buffer });

test('an applied draft that the daemon no longer holds is not dropped unasked', () =>
  withCounter(async ({ call, ui }) => {
    await start(ui, 'a').fill('7');
    await ui.apply();
    await badge(ui, 'version 2');
    await call('brain.put', { brain: COUNTER });
    await ui.button('Revert').click();
    await asked(ui, '~ facts.a: 0 → 7');
    await ui.answer('Cancel');
    await badge(ui, 'not the default lab runs version 2');
    await pick(ui, 'counter.json', Buffer.from(FILE));
    await asked(ui, 'version 3 lacks');
    await ui.answer('Cancel');
    await call('brain.delete', { name: 'counter' });
    await ui.button('Close').click();
    await asked(ui, 'The daemon has no copy');
    await ui.answer('Cancel');
    await holds(ui, 'a', '7');
  }));

test('a file does not replace an applied edit unasked, nor a version that came while the question was open', () =>
  withCounter(async ({ call, ui }) => {
    await start(ui, 'a').fill('7');
    await ui.apply();
    await ui.open('counter.json', FILE);
    await ui.button('Apply').click();
    await asked(ui, 'Replace version 2');
    await asked(ui, '~ facts.a: 7 → 0');
    await call('brain.put', { brain: { ...COUNTER, facts: { ...COUNTER.facts, b: 9 } } });
    await ui.answer('Replace it');
    await asked(ui, 'Replace version 3');
    assert.equal((await facts(call)).b, 9);
    await ui.answer('Replace it');
    await badge(ui, 'version 4');
    assert.deepEqual(await facts(call), COUNTER.facts);
  }));

test("undo takes back only its own tab's step, and a revert leaves the other tab its edits", () =>
  withCounter(async ({ page, ui }) => {
    await holds(ui, 'a', '0');
    const second = await page.context().newPage();
    await second.goto(page.url());
    const other = controlsOf(second);
    await start(other, 'a').fill('1');
    await holds(ui, 'a', '1');
    for (const fact of 'bcde') {
      await start(ui, fact).fill('2');
    }
    await holds(other, 'e', '2');
    await other.editor.getByText('Another tab has changed this draft too').waitFor();
    await second.keyboard.press('Control+z');
    await holds(ui, 'a', '0');
    await ui.editor.getByText('Another tab has changed this draft too').waitFor();
    for (const fact of 'bcde') {
      assert.equal(await start(ui, fact).inputValue(), '2');
    }

    await other.button('Revert').click();
    await other.answer('Discard');
    await ui.editor.getByText('Only this tab still has the edits').waitFor();
    await holds(other, 'e', '0');
    await start(other, 'a').fill('5');
    await ui.button('Keep them').click();
    await other.editor.getByText('Only this tab still has the edits').waitFor();
    assert.deepEqual([await start(ui, 'e').inputValue(), await start(other, 'a').inputValue()], ['2', '5']);
  }));

test('a rename that clashes is refused, members are left alone, and live values survive', () => {
  const brain = {
    name: 'runner',
    facts: { pace: 0, x: 0, home: [0, 0, 0] },
    world_facts: { x: 0, heat: 0 },
    machines: {
      m: { states: { slow: { transitions: [{ when: 'pace > speed + home.x + x', to: 'fast' }] }, fast: {} } },
    },
  };
  return withEditor(browser, { brains: [brain] }, async ({ page, call, ui }) => {
    const world = 'lab';
    const rename = async (field, name) => {
      await field.fill(name);
      await page.keyboard.press('Enter');
    };
    await call('agent.set', { world, agents: [{ id: 'runner', facts: { pace: 9, x: 4 } }] });
    await call('world.set', { world, facts: { x: 5, heat: 6 } });
    await until(async () => (await call('agent.get', { world, id: 'runner' })).states.m === 'fast');
    await call('world.pause', { world });
    await ui.select('state fast');
    await rename(ui.field('Name'), 'quick');
    await ui.tab('Facts');
    for (const name of ['speed', 'dt']) {
      await rename(ui.field('Name of pace'), name);
      await ui.editor.getByText(`'${name}' is built in`).waitFor();
    }
    await rename(ui.field('Name of pace'), 'tempo');
    await rename(ui.field('Name of x').first(), 'luck');
    await rename(ui.field('Name of heat'), 'warmth');
    await page.reload();
    await ui.apply();
    const { machines } = (await call('brain.get', { name: 'runner' })).brain;
    assert.equal(machines.m.states.slow.transitions[0].when, 'tempo > speed + home.x + luck');
    const agent = await call('agent.get', { world, id: 'runner' });
    assert.deepEqual([agent.facts.tempo, agent.facts.luck, agent.states.m], [9, 4, 'quick']);
    const shared = (await call('world.get', { world })).facts;
    assert.deepEqual([shared.x, shared.warmth], [5, 6]);
  });
});

test('a renamed brain downloads under its new name, in the encoding of its file', () =>
  withEditor(browser, {}, async ({ page, ui }) => {
    const utf16 = (name) => Buffer.from(`\uFEFF{"name": "${name}", "description": "é𝄞"}`, 'utf16le');
    await pick(ui, 'villager.json', utf16('villager'));
    await ui.field('name').fill('farmer');
    assert.equal(await ui.button('Apply').getAttribute('title'), 'Put it into the library');
    await ui.apply();
    const [download] = await Promise.all([page.waitForEvent('download'), ui.button('Download').click()]);
    assert.equal(download.suggestedFilename(), 'farmer.json');
    assert.deepEqual(readFileSync(await download.path()), utf16('farmer'));
  }));

test('a double click removes one thing', () => {
  const machines = { m: { states: { a: {}, b: {}, c: {}, d: {} } } };
  return withEditor(browser, { brains: [{ name: 'm', machines }] }, async ({ call, ui }) => {
    await ui.select('state d');
    await ui.button('Remove this state').dblclick();
    await ui.button('Remove b').dblclick();
    await ui.apply();
    assert.deepEqual((await call('brain.get', { name: 'm' })).brain.machines, { m: { states: { a: {}, c: {} } } });
  });
});

test('a reload keeps the open brain, and a clash with the world shows before Apply', () =>
  withEditor(browser, { brains: [COUNTER, { name: 'other', facts: { a: 0 } }] }, async ({ page, ui }) => {
    await start(ui, 'b').fill('1');
    await ui.field('Brain').selectOption('other');
    await until(() => page.url().includes('brain=other'));
    await page.reload();
    await ui.field('type').waitFor();
    assert.equal(await ui.field('Brain').inputValue(), 'other');
    await ui.field('type').selectOption('bool');
    await ui.box('a').getByText("but brain 'counter' in this world gives it type number").waitFor();
    assert.ok(await ui.button('Apply').isDisabled());
  }));

test('a version that comes between the last look and the put is not overwritten', () =>
  withCounter(async ({ page, call, ui }) => {
    let overtaken = false;
    await page.routeWebSocket(/rpc$/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage(async (message) => {
        if (message.includes('"brain.put"') && !overtaken) {
          overtaken = true;
          await call('brain.put', { brain: { ...COUNTER, facts: { ...COUNTER.facts, b: 9 } } });
        }
        server.send(message);
      });
    });
    await page.reload();
    await start(ui, 'a').fill('7');
    await ui.button('Apply').click();
    await asked(ui, '~ facts.b: 9 → 0');
    await ui.answer('Cancel');
    assert.deepEqual(await facts(call), { ...COUNTER.facts, b: 9 });
  }));

test('a version is rolled back, in one world or as the default, and values follow their old names', () =>
  withCounter(async ({ page, call, ui }) => {
    const live = async () => (await call('agent.get', { world: 'lab', id: 'counter' })).facts;
    await call('agent.set', { world: 'lab', agents: [{ id: 'counter', facts: { a: 5 } }] });
    await ui.field('Name of a').fill('alpha');
    await page.keyboard.press('Enter');
    await ui.apply();
    assert.equal((await live()).alpha, 5);
    await ui.button('Versions…').click();
    await asked(ui, '− facts.alpha: 0');
    await ui.answer('Run only in lab');
    await badge(ui, 'version 2 lab runs version 1');
    assert.equal((await live()).a, 5);
    await ui.button('Versions…').click();
    await ui.answer('Roll back');
    await badge(ui, 'not applied');
    assert.deepEqual(await facts(call), COUNTER.facts);
    await ui.button('Apply').click();
    await ui.answer('Replace it');
    await badge(ui, 'version 2');
    assert.equal((await live()).alpha, 5);
  }));
