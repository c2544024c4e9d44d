// The editor's document model, for the tests that need no browser.
import { importSource } from './helper.mjs';

const modules = [
  'change',
  'differences',
  'facts',
  'format',
  'history',
  'includes',
  'lines',
  'machines',
  'nodes',
  'parse',
  'planning',
  'rename',
  'renameLog',
  'trees',
  'value',
];
export const model = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => importSource(`edit/model/${name}.ts`)))),
);
const { Change, parse } = model;

export function changed(text, make, inherited) {
  const change = new Change(text, inherited);
  make(change);
  return change.text;
}

export const valueOf = (plain) => parse(JSON.stringify(plain)).value;
export const edited = (plain, make, inherited) =>
  JSON.parse(changed(JSON.stringify(plain), make, inherited && valueOf(inherited)));
