// The page when things around it go wrong or away: tokens, the daemon, worlds, other tabs and storage.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { controlsOf, withEditor } from './edit_page.mjs';
import { launchBrowser, openPage, startDaemon, until, withPage } from './helper.mjs';
import { button, follow, prepare, section, shows, tab } from './watch_page.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const COUNTER = { name: 'counter', facts: { n: 0 } };

test('a token is asked for, and the read token changes nothing', () =>
  withPage(browser, { prepare, env: { CLOCKWORK_TOKEN: 'full', CLOCKWORK_READ_TOKEN: 'read' } }, async ({ page }) => {
    const signIn = async (token) => {
      await page.getByLabel('Token').fill(token);
      await button(page, 'Connect').click();
    };
    await signIn('mistyped');
    await shows(page.getByRole('alert'), 'wrong token');
    await signIn('read');
    await shows(page.getByRole('banner'), 'Read only');
    await follow(page, 'ada');
    for (const name of ['Resume', 'Step', 'Force rest', 'Ban rest', 'Waive loot']) {
      assert.ok(await button(page, name).isDisabled(), name);
    }
    await tab(page, 'Facts');
    assert.ok(await page.getByLabel('zeal').isDisabled());
    await button(page, 'Sign out').click();
    await page.getByLabel('Token').waitFor();
    assert.doesNotMatch((await page.content()) + page.url(), /zeal|=ada/);
    await signIn('full');
    await button(page, 'Step').click();
    await shows(page, 'tick 11');
  }));

test('the followed agent and a draft outlive a restart of the daemon', async () => {
  let daemon = await startDaemon();
  let page;
  try {
    ({ page } = await openPage(browser, daemon.url));
    const ui = controlsOf(page);
    await shows(page, 'There is no world yet');
    await tab(page, 'Edit');
    await shows(page, 'The daemon has no brains yet');
    await prepare(daemon.call);
    await tab(page, 'Watch');
    await follow(page, 'tom');
    await tab(page, 'Edit');
    await ui.tab('Facts');
    await ui.field('default', ui.box('hunger')).fill('70');
    await daemon.stop();
    await shows(page, 'Connecting…');
    await ui.button('Apply').click();
    await shows(page.getByRole('alert'), 'not connected');

    daemon = await startDaemon({ http: new URL(daemon.url).host });
    await prepare(daemon.call);
    await daemon.call('world.step', { ticks: 5 });
    await shows(page, 'tick 15');
    assert.equal(await page.getByRole('alert').count(), 0);
    await ui.apply();
    assert.equal((await daemon.call('brain.get', { name: 'cat' })).brain.facts.hunger.default, 70);
    await tab(page, 'Watch');
    await daemon.call('agent.transition', { id: 'tom', machine: 'life', to: 'hiding' });
    await shows(section(page, 'Machine · life').locator('.state[aria-current=true]'), 'hiding');
  } finally {
    await page?.context().close();
    await daemon.stop();
  }
});

test("no world takes another's place, and stepping a game's own world asks first", () =>
  withPage(browser, { prepare }, async ({ page, call }) => {
    const chosen = page.getByLabel('World', { exact: true });
    await shows(page, '3 in view');
    await call('world.create', { world: 'arena', clock: 'manual' });
    await chosen.getByText('arena').waitFor({ state: 'attached' });
    assert.equal(await chosen.inputValue(), 'default');
    await follow(page, 'ada');
    await call('world.delete', { world: 'default' });
    await shows(page, 'The daemon has no world “default”');

    await chosen.selectOption('arena');
    for (const answer of ['dismiss', 'accept']) {
      const answered = page.waitForEvent('dialog').then((dialog) => dialog[answer]());
      await Promise.all([answered, button(page, 'Step').click()]);
    }
    await shows(page, 'tick 1 ·');
    await button(page, '+1 s').click();
    await shows(page, 'tick 31 ·');
  }));

test('two tabs share a draft and its revert, and full storage is owned up to', () =>
  withEditor(browser, { brains: [COUNTER] }, async ({ page, ui }) => {
    const holds = (controls, value) => until(async () => (await controls.field('default').inputValue()) === value);
    const second = await page.context().newPage();
    await second.goto(page.url());
    const other = controlsOf(second);
    await holds(other, '0');
    await ui.field('default').fill('7');
    await holds(other, '7');
    await ui.button('Revert').click();
    await ui.answer('Discard');
    await holds(other, '0');
    await shows(second, 'Another tab has reverted this draft');
    await second.close();

    await page.evaluate(() => {
      for (let size = 1 << 23, key = 0; size >= 1; key++) {
        try {
          localStorage.setItem(key, 'x'.repeat(size));
        } catch {
          size >>= 1;
        }
      }
    });
    const banner = ui.editor.getByText('The browser cannot keep this work');
    await ui.field('default').fill('8');
    await banner.waitFor();
    assert.match(await ui.download(() => ui.answer('Download')), /"n": 8/);
    await page.evaluate(() => localStorage.clear());
    await ui.field('default').fill('9');
    await banner.waitFor({ state: 'detached' });
  }));

test('the editor starts with the commonest brain that decides, and takes a file dropped on the map', () =>
  withPage(browser, { prepare }, async ({ page, call }) => {
    const brain = controlsOf(page).field('Brain');
    await call('brain.put', { brain: { name: 'rock' } });
    await call('agent.spawn', { brain: 'rock', count: 9 });
    await tab(page, 'Edit');
    assert.equal(await until(() => brain.inputValue()), 'smith');
    await tab(page, 'Watch');
    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], 'counter.json'));
      return transfer;
    }, JSON.stringify(COUNTER));
    await page.getByRole('img', { name: 'Map' }).dispatchEvent('drop', { dataTransfer });
    await shows(page, 'counter.json');
    assert.equal(await brain.inputValue(), 'counter');
  }));
