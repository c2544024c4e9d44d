// What surrounds a value in a file's text: its line, its comma and its comments.
import type { Span } from './parse';

export interface Patch extends Span {
  text: string;
}

/** Patches must not overlap. Those at one place land in the order given. */
export function patched(text: string, patches: readonly Patch[]): string {
  let result = '';
  let done = 0;
  for (const patch of [...patches].sort((left, right) => left.start - right.start)) {
    result += text.slice(done, patch.start) + patch.text;
    done = patch.end;
  }
  return result + text.slice(done);
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash;
}

export function newlineOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Where `pattern`, which is sticky, ends if it matches at `offset`. */
export function skip(pattern: RegExp, text: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

export function indentAt(text: string, offset: number): string {
  const start = lineStart(text, offset);
  return text.slice(start, skip(/[ \t]*/y, text, start));
}

export function startsLine(text: string, offset: number): boolean {
  return lineStart(text, offset) + indentAt(text, offset).length === offset;
}

/** The offset of the comma that follows a value, past any comments. */
export function commaAfter(text: string, end: number): number | undefined {
  const next = skip(/(?:\s|\/\/[^\r\n]*|\/\*[^]*?\*\/)*/y, text, end) ?? end;
  return text[next] === ',' ? next : undefined;
}

/** From after a value's comma to the line's end, if nothing but a comment is there. */
export function trailer(text: string, end: number): Span | undefined {
  const start = skip(/[ \t]*,/y, text, end) ?? end;
  const stop = skip(/[ \t]*(?:\/\/[^\r\n]*|\/\*(?:(?!\*\/)[^\r\n])*\*\/[ \t]*)?(?=\r?\n)/y, text, start);
  return stop === undefined ? undefined : { start, end: stop };
}

/** The `//` lines just above a value that starts its line. They begin after `floor`. */
export function heading(text: string, offset: number, floor: number): Span | undefined {
  if (!startsLine(text, offset)) {
    return undefined;
  }
  const end = lineStart(text, offset);
  let start = end;
  // Inside a block comment, a line may only look like one.
  while (start > floor && !text.slice(floor, end).includes('/*')) {
    const above = lineStart(text, start - 1);
    if (above < floor || skip(/[ \t]*\/\//y, text, above) === undefined) {
      break;
    }
    start = above;
  }
  return { start, end };
}

/** As a text area holds it: no byte-order mark, and every line ends with \n. */
export function plain(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

/** Carries a change to `plain(text)` over to `text`, whose other bytes stay as they are. */
export function retype(text: string, typed: string): string {
  const shown = plain(text);
  const most = Math.min(shown.length, typed.length);
  let head = 0;
  let tail = 0;
  while (head < most && shown[head] === typed[head]) {
    head++;
  }
  while (head + tail < most && shown.at(-1 - tail) === typed.at(-1 - tail)) {
    tail++;
  }
  const offsetOf = (shownOffset: number): number => {
    let offset = text.startsWith('\uFEFF') ? 1 : 0;
    for (let seen = 0; seen < shownOffset; seen++) {
      offset += text.startsWith('\r\n', offset) ? 2 : 1;
    }
    return offset;
  };
  const middle = typed.slice(head, typed.length - tail).replaceAll('\n', newlineOf(text));
  return patched(text, [{ start: offsetOf(head), end: offsetOf(shown.length - tail), text: middle }]);
}
