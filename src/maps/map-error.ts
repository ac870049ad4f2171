import { printable } from "./wording.js";

/** Where something was read: a file, and a line, layer or object in it. */
export interface Place {
  readonly file: string;
  readonly at?: string;
}

/** A map that cannot be read. The message is one line: the file, the place and the cause. */
export class MapError extends Error {
  override readonly name = "MapError";
  readonly file: string;

  constructor(place: Place, cause: string) {
    super(printable([place.file, place.at, cause].filter(Boolean).join(": ")));
    this.file = place.file;
  }
}

export function within(place: Place, part: string): Place {
  return { file: place.file, at: place.at ? `${place.at}, ${part}` : part };
}

/** Has a fault in one part of a file, or in a file that it names, say which part that is. */
export function naming<T>(place: Place, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof MapError)) throw error;
    throw new MapError(place, error.message.replace(`${place.file}: `, ""));
  }
}
