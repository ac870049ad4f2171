// Colyseus decodes a client's MessagePack with all of msgpackr's extensions on, and offers no way to
// turn them off. This walks over the tokens without building anything, to see what decoding would cost.

/**
 * Bundled strings, errors, references (two codes), sets and regular expressions. No SDK sends them. With
 * references, a few hundred bytes describe a tree that takes hours to print, and msgpackr does print it.
 */
const REFUSED_EXTENSIONS: ReadonlySet<number> = new Set([0x62, 0x65, 0x69, 0x70, 0x73, 0x78]);
/** Declares the keys of an object. msgpackr may compile a function for each declaration. */
const RECORD_EXTENSION = 0x72;
const RECORDS_PER_MESSAGE = 4;
const FIXEXT_1 = 0xd4;

/** By marker from 0xc4 to 0xdf: the bytes that follow it, not counting an extension's type or any data. */
const FOLLOWING_BYTES = [1, 2, 4, 1, 2, 4, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 16, 1, 2, 4, 2, 4, 2, 4];

/** How many plain messages the MessagePack from `start` on counts as; nothing if it must not be decoded. */
export function msgpackWeight(bytes: Uint8Array, start: number): number | undefined {
  let records = 0;
  for (let at = start; at < bytes.length; ) {
    const marker = bytes[at++];
    if (marker >= 0xa0 && marker < 0xc0) at += marker & 0x1f;
    if (marker < 0xc4 || marker > 0xdf) continue;

    const following = FOLLOWING_BYTES[marker - 0xc4];
    if (at + following > bytes.length) return undefined;
    const hasLength = marker <= 0xc9 || (marker >= 0xd9 && marker <= 0xdb);
    const dataBytes = hasLength
      ? bytes.subarray(at, at + following).reduce((sum, byte) => sum * 256 + byte)
      : following;
    if (hasLength) at += following;
    const isExtension = (marker >= 0xc7 && marker <= 0xc9) || (marker >= FIXEXT_1 && marker <= 0xd8);
    if (isExtension) {
      const type = bytes[at++];
      // The longer form of a record puts bytes between the tokens, behind which anything could hide.
      if (REFUSED_EXTENSIONS.has(type) || (type === RECORD_EXTENSION && marker !== FIXEXT_1))
        return undefined;
      if (type === RECORD_EXTENSION) records++;
    }
    at += dataBytes;
  }
  return Math.max(1, Math.ceil(records / RECORDS_PER_MESSAGE));
}
