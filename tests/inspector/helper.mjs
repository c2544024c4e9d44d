// Starts daemons and browser pages for the inspector's tests. $CLOCKWORK is the program's path.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
/** Loads one of the inspector's packages. */
export const require = createRequire(join(root, 'server/inspector/package.json'));

const PATIENCE_MS = 60_000;

/** Imports a module of the page, such as 'shared/layout.ts'. */
export async function importSource(path) {
  const { outputFiles } = await require('esbuild').build({
    entryPoints: [join(root, 'server/inspector/src', path)],
    bundle: true,
    write: false,
    format: 'esm',
    mainFields: ['module', 'main'],
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}

/** Waits until `check` gives something true, and returns that. */
export async function until(check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const result = await check();
    if (result) {
      return result;
    }
  }
  assert.fail(`never came true: ${check}`);
}

// `call(method, params)` over TCP, as a game would.
function clientOf(socket) {
  const answers = createInterface({ input: socket })[Symbol.asyncIterator]();
  return async (method, params = {}) => {
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    const { result, error } = JSON.parse((await answers.next()).value);
    assert.equal(error, undefined, `${method}: ${error?.message}`);
    return result;
  };
}

/** Gives `{url, call, stop, signal}`. `args` are added to `clockwork serve`, and `env` to its environment. */
export async function startDaemon({ args = [], env = {}, http = '127.0.0.1:0' } = {}) {
  const program = process.env.CLOCKWORK ?? join(root, 'build/clockwork');
  const child = spawn(program, ['serve', '--listen', '127.0.0.1:0', '--http', http, '--workers', '1', ...args], {
    cwd: root,
    env: { ...process.env, ...env },
  });
  const exited = once(child, 'exit');
  let log = '';
  child.stdout.on('data', (text) => (log += text));
  child.stderr.on('data', (text) => (log += text));
  const [port, url] = await until(() => {
    assert.equal(child.exitCode, null, log);
    const found = [/listening on [\d.]+:(\d+)\s/.exec(log)?.[1], /(http:\/\/[\d.]+:\d+)\D/.exec(log)?.[1]];
    return found.every(Boolean) && found;
  });
  const socket = connect(Number(port), '127.0.0.1');
  const call = clientOf(socket);
  if (env.CLOCKWORK_TOKEN) {
    await call('server.auth', { token: env.CLOCKWORK_TOKEN });
  }
  async function stop() {
    socket.destroy();
    child.kill();
    assert.deepEqual(await exited, [0, null], log);
  }
  return { url, call, stop, signal: (name) => child.kill(name) };
}

// This list replaces Playwright's, whose entries come first. The rest are hidden pages that Chromium
// would start for every window, at a third of a short test's CPU time.
// prettier-ignore
const UNWANTED_FEATURES = [
  'AcceptCHFrame', 'AvoidUnnecessaryBeforeUnloadCheckSync', 'DestroyProfileOnBrowserClose', 'DialMediaRouteProvider',
  'GlobalMediaControls', 'HttpsUpgrades', 'LensOverlay', 'MediaRouter', 'PaintHolding', 'RenderDocument',
  'ThirdPartyStoragePartitioning', 'Translate',
  'InitialWebUI', 'PreloadTopChromeWebUI', 'SpareRendererForSitePerProcess', 'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup', 'WebUIOmniboxPopup', 'WebUIReloadButton',
];

/** The program that the variable names, or else the one on PATH. */
function findProgram(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `${name} is not on PATH, and $${variable} is not set`);
  return path;
}

/** Playwright's `firefox` is a patched build. This drives an ordinary one, over WebDriver BiDi. */
export function launchFirefox() {
  const executablePath = findProgram('firefox-esr', 'FIREFOX');
  return require('playwright-core')._bidiFirefox.launch({ executablePath });
}

export function launchBrowser() {
  return require('playwright-core').chromium.launch({
    executablePath: findProgram('chromium', 'CHROMIUM'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      `--disable-features=${UNWANTED_FEATURES}`,
    ],
  });
}

/** Gives `{page, faults}`, where `faults` collects console errors, exceptions and outside requests. */
export async function openPage(browser, url, viewport = { width: 1440, height: 900 }) {
  const page = await (await browser.newContext({ viewport })).newPage();
  const faults = [];
  const check = (request) => {
    const { host } = new URL(request.url().replace(/^blob:/, ''));
    if (host && host !== new URL(url).host) {
      faults.push(`outside request: ${request.url()}`);
    }
  };
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('request', check).on('websocket', check);
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  await page.goto(url);
  return { page, faults };
}

/**
 * Runs `body({page, call, url, signal})` on a daemon and a page of its own, and fails if the page has faults.
 * `options` are those of startDaemon, and `prepare(call)`, which runs before the page opens.
 */
export async function withPage(browser, options, body) {
  const { url, call, stop, signal } = await startDaemon(options);
  let opened;
  try {
    await options.prepare?.(call);
    opened = await openPage(browser, url);
    await body({ page: opened.page, call, url, signal });
    assert.deepEqual(opened.faults, []);
  } finally {
    await opened?.page.context().close();
    await stop();
  }
}
