// A short tour of both tabs in Firefox.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { controlsOf } from './edit_page.mjs';
import { launchFirefox, until, withPage } from './helper.mjs';
import { follow, prepare, section, shows, tab } from './watch_page.mjs';

// Without its security updates, Debian 12 has a Firefox that lacks a command of the driver's.
const browser = await launchFirefox().catch((error) => {
  if (!error.message.includes('unknown command')) {
    throw error;
  }
});
const skip = !browser && 'this Firefox is too old for the driver';
after(() => browser?.close());

test('an agent is followed, and its brain is edited and applied', { skip }, () =>
  withPage(browser, { prepare }, async ({ page, call }) => {
    const ui = controlsOf(page);
    await shows(page, '3 in view');
    await follow(page, 'tom');
    await shows(section(page, 'Machine · life'), 'begging');
    await tab(page, 'Edit');
    await ui.select('state hiding');
    await ui.field('Name').fill('lurking');
    await page.keyboard.press('Enter');
    await ui.button('+ Tree').click();
    await ui.button('Add action doze').click();
    await ui.tab('life');
    await ui.select('state lurking');
    await ui.field('run').selectOption('tree');
    await ui.apply();
    await call('agent.transition', { id: 'tom', machine: 'life', to: 'lurking' });
    await call('world.step', { ticks: 40 });
    await tab(page, 'Watch');
    await until(() => section(page, 'Tree · tree').locator('[aria-current=true]').count());
    assert.equal((await call('agent.get', { id: 'tom' })).action.name, 'doze');
  }),
);
