// The encodings that `clockwork check` reads: UTF-8, and UTF-16 with a byte-order mark.

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** The text keeps its byte-order mark. */
export function decode(bytes: Uint8Array, name: string): { text: string; encoding: Encoding } {
  const starts = (...mark: number[]): boolean => mark.every((byte, index) => bytes[index] === byte);
  if (starts(0xff, 0xfe, 0, 0) || starts(0, 0, 0xfe, 0xff)) {
    throw new Error(`${name} is UTF-32. Save it as UTF-8.`);
  }
  const encoding = starts(0xff, 0xfe) ? 'utf-16le' : starts(0xfe, 0xff) ? 'utf-16be' : 'utf-8';
  if (encoding === 'utf-8' && bytes.length > 1 && !bytes[0] !== !bytes[1]) {
    throw new Error(`${name} looks like UTF-16 without a byte-order mark. Save it as UTF-8.`);
  }
  try {
    return { text: new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes), encoding };
  } catch {
    throw new Error(`${name} is not ${encoding === 'utf-8' ? 'UTF-8' : 'whole UTF-16'} text.`);
  }
}

export function encode(text: string, encoding: Encoding): BlobPart {
  if (encoding === 'utf-8') {
    return text;
  }
  const marked = text.startsWith('\uFEFF') ? text : `\uFEFF${text}`;
  const units = new DataView(new ArrayBuffer(2 * marked.length));
  for (let index = 0; index < marked.length; index++) {
    units.setUint16(2 * index, marked.charCodeAt(index), encoding === 'utf-16le');
  }
  return units.buffer;
}
