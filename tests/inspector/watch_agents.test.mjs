// The Watch tab's reasons, fields and trees, and what it does to agents.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser, until, withPage } from './helper.mjs';
import { button, follow, prepare, section, shows, tab } from './watch_page.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const SENTRY = {
  name: 'sentry',
  facts: {
    ammo: { type: 'int', min: 0, max: 3 },
    foe: { type: 'agent' },
    drift: 0.0004,
    route: { type: 'list', of: { type: 'vec3' }, max: 3, default: [[1, 0, 1]] },
    stock: { type: 'map', keys: ['wood', 'ore'], of: { type: 'int' } },
  },
  world_facts: { weather: { type: 'enum', values: ['dry', 'wet'] } },
  events: { noise: { at: [0, 0, 0] } },
  actions: { walk: {}, aim: { channel: 'arms' }, fire: { effects: ['ammo -= 1'], channel: 'arms' } },
  trees: {
    duty: {
      selector: [
        { run: 'fire', when: 'drift < 1 and ammo > 0' },
        { name: 'rounds', parallel: ['walk', 'aim', { wait_for: 'relief' }] },
      ],
    },
  },
};

async function withSentry(call) {
  await prepare(call);
  await call('brain.put', { brain: SENTRY });
  await call('agent.spawn', { brain: 'sentry', ids: ['sam'], facts: { foe: 'tom' } });
  await call('world.step');
}

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

test('a live tree shows what runs and what failed, and fields go by their declared types', () =>
  withPage(browser, { prepare: withSentry }, async ({ page, call }) => {
    const facts = async () => (await call('agent.get', { id: 'sam' })).facts;
    await enter(page, 'Find an agent', 'SA');
    const tree = section(page, 'Tree · duty');
    await shows(tree, 'ammo > 0 (it is 0)');
    assert.deepEqual(await tree.locator('[aria-current=true] code').allTextContents(), ['walk', 'aim', 'relief']);
    await shows(page.getByRole('group', { name: 'Doing' }), 'arms: aim');
    await enter(page, 'at', '1, 2');
    await shows(page.getByRole('alert'), 'is not three numbers');
    await enter(page, 'at', '1, 2, 3');
    await button(page, 'Send').click();
    await shows(page, 'delivered to 1');
    await tab(page, 'Actions');
    await shows(page.getByRole('group', { name: 'fire' }), 'ammo would leave its range');

    await tab(page, 'Facts');
    assert.equal(await page.getByLabel('drift').inputValue(), '0.0004');
    await enter(page, 'foe', 'tomm');
    await shows(page.getByRole('alert'), 'No agent has the id “tomm”');
    await button(page, 'Add to route').click();
    await enter(page, 'route[1]', '5 0 6');
    await until(async () => (await facts()).route[1][0] === 5);
    await enter(page, 'stock.ore', '4');
    await page.getByLabel('weather').selectOption('wet');
    await until(async () => (await call('world.get')).facts.weather === 'wet');
    const { foe, stock } = await facts();
    assert.deepEqual([foe, stock], ['tom', { wood: 0, ore: 4 }]);
  }));

test('goals hold still under the pointer, quick bans add up, and Mind shows them', () =>
  withPage(browser, { prepare }, async ({ page, call, signal }) => {
    await follow(page, 'ada');
    await shows(section(page, 'Plan'), 'forge');
    const place = await button(page, 'Ban rest').boundingBox();
    signal('SIGSTOP');
    try {
      await button(page, 'Ban arm').click();
      await button(page, 'Ban get_rich').click();
      await shows(page.getByRole('banner'), 'Not answering');
    } finally {
      signal('SIGCONT');
    }
    await shows(page.getByRole('banner'), 'Connected');
    await until(async () => (await page.getByRole('button', { name: 'Ban', pressed: true }).count()) === 2);
    await call('world.step', { ticks: 10 });
    await shows(section(page, 'Plan'), 'nap');
    assert.deepEqual(await button(page, 'Ban rest').boundingBox(), place);
    await shows(page.getByRole('group', { name: 'loot' }), '✗ key');

    await call('agent.override', { ids: ['tom'], ban_goals: ['be_fed'], force_goal: 'be_rested' });
    await follow(page, 'tom');
    await tab(page, 'Mind');
    await shows(page.getByRole('group', { name: 'feed' }), 'banned');
    await shows(page.getByRole('group', { name: 'laze' }), 'runs be_rested');
    await shows(page.getByRole('group', { name: 'laze' }), 'forced');
    await shows(section(page, 'Machine · life'), 'hunger > 90 (it is 50)');
  }));

test('agents are spawned, moved, given another brain and removed, also in a narrow window', () =>
  withPage(browser, { prepare }, async ({ page, call }) => {
    const map = page.getByRole('img', { name: 'Map' });
    const agent = () => call('agent.get', { id: 'newt' });
    await call('brain.put', { brain: SENTRY });
    await shows(page, '3 in view');
    await page.getByLabel('Brain to spawn').selectOption('sentry');
    await page.getByLabel('New tags').fill('red, team.a');
    await enter(page, 'New id', 'newt');
    await map.click();
    await page.getByRole('heading', { name: 'newt' }).waitFor();
    assert.deepEqual((await agent()).tags.sort(), ['red', 'team.a']);
    await button(page, 'Move…').click();
    await map.click({ position: { x: 30, y: 300 } });
    await until(async () => (await agent()).facts.position[0] < -1);
    await page.getByLabel('Its brain').selectOption('cat');
    await button(page, 'Change its brain').click();
    await section(page, 'Machine · life').waitFor();

    for (const [width, view] of [900, 600].flatMap((width) => ['Edit', 'Watch'].map((view) => [width, view]))) {
      await page.setViewportSize({ width, height: 700 });
      await tab(page, view);
      await (view === 'Edit' ? button(page, 'Apply') : map).waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, view);
    }
    const long = 'a_very_long_name_'.repeat(8);
    await call('agent.spawn', { brain: 'cat', ids: [long] });
    await follow(page, long);
    await page.getByRole('heading', { name: long }).hover();
    await page.getByTitle(long).waitFor();
    await button(page, 'Remove…').click();
    await button(page, 'Remove it').click();
    await until(async () => (await call('world.get')).agents === 4);
  }));
