// Going back in time, and the level under the map.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { controlsOf } from './edit_page.mjs';
import { launchBrowser, until, withPage } from './helper.mjs';
import { button, follow, section, shows, tab } from './watch_page.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const CLOCK = {
  name: 'clock',
  facts: { age: 0, pace: 1 },
  think: { every: 0 },
  sensors: { grow: ['age += pace'] },
  actions: { play: { duration: 1e6 }, work: { duration: 1e6 } },
  machines: {
    life: { states: { young: { run: 'play', transitions: [{ when: 'age >= 50', to: 'old' }] }, old: { run: 'work' } } },
  },
};

async function withClock(call) {
  await call('brain.put', { brain: CLOCK });
  await call('world.create', { paused: true, actions: 'simulated', rewind_seconds: 60 });
  await call('agent.spawn', { brain: 'clock', ids: ['ada'] });
  await call('world.step', { ticks: 100 });
}

const copies = async (call) => (await call('world.list')).worlds.filter(({ world }) => world !== 'default');
const age = async (call, world) => (await call('agent.get', { world, id: 'ada' })).facts.age;

test('the past is shown, changed and stepped, and its copies are cleared away', () =>
  withPage(browser, { prepare: withClock }, async ({ page, call }) => {
    const { hash } = await call('world.get');
    const onlyCopyAt = (tick) =>
      until(async () => {
        const all = await copies(call);
        return all.length === 1 && all[0].tick === tick && all[0].world;
      });
    await follow(page, 'ada');
    await page.getByRole('list', { name: 'Lane life' }).getByTitle('old: age >= 50').waitFor();
    await page.getByRole('list', { name: 'Lane actions' }).getByTitle('play: cancelled').click();
    await shows(page, 'In the past');
    await page.getByRole('slider').fill('20');
    const past = await onlyCopyAt(20);
    await shows(section(page, 'Past'), '2.7 s ago');
    await shows(page.locator('.panel'), 'young');
    assert.deepEqual(await page.getByLabel('World').locator('option').allTextContents(), ['default']);

    await tab(page, 'Facts');
    await page.getByLabel('pace', { exact: true }).fill('3');
    await page.keyboard.press('Enter');
    await until(async () => (await call('agent.get', { world: past, id: 'ada' })).facts.pace === 3);
    await button(page, 'Step').click();
    await until(async () => (await age(call, past)) === 23);

    const ui = controlsOf(page);
    await tab(page, 'Edit');
    await ui.open('clock.json', JSON.stringify({ ...CLOCK, sensors: { grow: ['age += 100'] } }));
    await ui.apply();
    await button(page, 'Step').click();
    await until(async () => (await age(call, past)) === 123);
    assert.equal((await call('brain.get', { name: 'clock' })).version, 1);
    assert.equal((await call('world.get')).hash, hash);

    await button(page, 'Back to live').click();
    await until(async () => (await copies(call)).length === 0);
    await tab(page, 'Watch');
    await page.getByRole('slider').fill('70');
    await onlyCopyAt(70);
    await shows(page, 'In the past');
    await page.goto('about:blank');
    await until(async () => (await copies(call)).length === 0);
  }));

const TOWER = {
  name: 'tower',
  mesh: {
    vertices: [0, 4].flatMap((y) => [0, 20].flatMap((x) => [0, 20].map((z) => [x, y, z]))),
    polygons: [
      [0, 1, 3, 2],
      [4, 5, 7, 6],
    ],
  },
  doors: { gate: { from: [14, 0], to: [14, 20], open_when: 'open' } },
};

async function withTower(call) {
  await call('brain.put', { brain: { ...CLOCK, world_facts: { open: false } } });
  await call('level.put', { level: TOWER });
  await call('world.create', { paused: true, level: 'tower' });
  await call('agent.spawn', { brain: 'clock', ids: ['ada'], facts: { position: [10, 0, 10] } });
  await call('agent.spawn', { brain: 'clock', ids: ['bo'], facts: { position: [10, 4, 10] } });
  await call('world.step');
}

test('the level is drawn with its doors, floors and sight, and a click asks for a path', () =>
  withPage(browser, { prepare: withTower }, async ({ page, call }) => {
    const map = page.getByRole('img', { name: 'Map' });
    // The camera is on (10, 10), and 20 m take nine tenths of the map's shorter side.
    const at = async (x, z) => {
      const { width, height } = await map.boundingBox();
      const scale = (0.9 * Math.min(width, height)) / 20;
      return { x: width / 2 + (x - 10) * scale, y: height / 2 + (z - 10) * scale };
    };
    const isPainted = async (x, z, colour) => {
      const place = await at(x, z);
      await until(() =>
        map.evaluate(
          (canvas, [{ x, y }, name]) => {
            const pixel = [...canvas.getContext('2d').getImageData(x, y, 1, 1).data.slice(0, 3)];
            const hex = pixel.map((part) => part.toString(16).padStart(2, '0')).join('');
            return getComputedStyle(canvas).getPropertyValue(name).trim() === `#${hex}`;
          },
          [place, colour],
        ),
      );
    };
    await shows(page, '2 in view');
    await isPainted(7.3, 6.3, '--floor');
    await isPainted(14, 6.3, '--bad');
    await page.getByLabel('Floor').selectOption('0');
    await shows(page, '1 in view');
    await follow(page, 'ada');
    await isPainted(7.3, 6.3, '--sight');
    await isPainted(17.3, 6.3, '--floor');
    await map.click({ position: await at(18, 10) });
    await shows(page, 'It is unreachable');
    await call('world.set', { facts: { open: true } });
    await call('world.step');
    await isPainted(17.3, 6.3, '--sight');
    await map.click({ position: await at(18, 10) });
    await shows(page, /The path is (7\.9|8)\S* m long/);
    await button(page, 'Keep 60 s').click();
    await page.getByRole('slider').waitFor();
  }));
