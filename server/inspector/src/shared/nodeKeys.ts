// The keys that decorate a node of a behaviour tree, in words.

const DECORATIONS: [key: string, phrase: (value: string) => string][] = [
  ['reactive', (value) => (value === 'true' ? 'reactive' : '')],
  ['order', (value) => (value === 'random' ? 'random order' : '')],
  ['until', (value) => `until ${value}`],
  ['when', (value) => `when ${value}`],
  ['while', (value) => `while ${value}`],
  ['repeat', (value) => `repeat ${value}`],
  ['retry', (value) => `retry ${value}`],
  ['timeout', (value) => `timeout ${value}`],
  ['cooldown', (value) => `cooldown ${value}`],
  ['result', (value) => (value === 'invert' ? 'invert' : `always ${value}`)],
  ['resume', (value) => (value === 'true' ? 'resumes' : '')],
  ['then', () => 'then…'],
  ['on_start', () => 'on start…'],
  ['on_end', () => 'on end…'],
];

/** `textOf` spells the node's value for a key, if it has one. */
export function decorationsOf(textOf: (key: string) => string | undefined): { key: string; text: string }[] {
  return DECORATIONS.flatMap(([key, phrase]) => {
    const value = textOf(key);
    const text = value === undefined ? '' : phrase(value);
    return text ? [{ key, text }] : [];
  });
}
