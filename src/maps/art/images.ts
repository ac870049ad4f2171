import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { PNG } from "pngjs";
import { MapError } from "../map-error.js";
import { onDisk } from "../read-text.js";
import { locate } from "../tiled/document.js";
import { quote } from "../wording.js";
import { parseColor } from "./colors.js";
import { isIntact } from "./intact.js";

const MAX_IMAGE_BYTES = 64 * 2 ** 20;
const MAX_BYTES_A_MAP = 256 * 2 ** 20;
const SNIFFED_BYTES = 18;

/**
 * How each format starts, in hexadecimal. SVG is left out, since it can hold scripts. These decide what may be
 * served, and `file-type` takes any text that starts with "BM" or "GIF" for an image.
 */
const SIGNATURES: readonly (readonly [type: string, start: RegExp])[] = [
  ["image/png", /^89504e470d0a1a0a0000000d49484452/],
  ["image/jpeg", /^ffd8ff/],
  // Its signature is plain text, so the zeros of a real header are asked for too.
  ["image/gif", /^47494638(37|39)61.{10}(00..|..00)/],
  ["image/webp", /^52494646.{8}57454250565038/],
  ["image/bmp", /^424d.{24}(0c|28|34|38|6c|7c)000000/],
];

/** The bytes are kept, so that what is served is what was checked, whatever becomes of the file. */
export interface ImageFile {
  readonly id: string;
  readonly type: string;
  readonly bytes: Buffer;
}

const PLAIN = "color:";

/** What stands for an image of one pixel of a colour. */
export function plainImage(color: string): string {
  return PLAIN + color;
}

/** A reason why a map has no art. Its message is for the page, and so names no folder. */
export class NoArt extends Error {}

/** Reads the images of one map. */
export class ImageReader {
  readonly byId = new Map<string, ImageFile>();
  /** Every file that was asked for, even in vain. */
  readonly files = new Set<string>();
  /** The first that could not be read. The rest are still looked for, so that `files` is complete. */
  fault: NoArt | undefined;
  /** Files that seem to be broken. They are served all the same, since the browser has the last word. */
  readonly damaged = new Set<string>();
  readonly #byFile: Map<string, ImageFile>;
  #bytes = 0;

  /** Maps that are read together may share `byFile`, and then read each file once. */
  constructor(byFile: Map<string, ImageFile>) {
    this.#byFile = byFile;
  }

  /** The id of the image that a map or tileset names. */
  read(namedIn: string, source: string): string {
    try {
      const image = this.#find(namedIn, source);
      if (!this.byId.has(image.id)) this.#bytes += image.bytes.length;
      this.byId.set(image.id, image);
      return image.id;
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      const name = source.split(/[\\/]/).at(-1) ?? "";
      this.fault ??= new NoArt(
        `the image ${quote(name)} cannot be shown: ${error.message.split(": ").at(-1)}`,
        {
          cause: error,
        },
      );
      return "";
    }
  }

  #find(namedIn: string, source: string): ImageFile {
    const color = source.startsWith(PLAIN)
      ? (parseColor(source.slice(PLAIN.length)) ?? [0, 0, 0, 0])
      : undefined;
    if (color) {
      const bytes = PNG.sync.write(
        Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from(color) }),
      );
      return { id: hashOf([bytes]), type: "image/png", bytes };
    }
    // On Windows, merely looking at a path that starts with two slashes would contact another machine.
    if (/^\s*([a-z][\w+.-]+:|[\\/]{2})/i.test(source) || source.includes("\0")) {
      throw new MapError({ file: source }, "it is not a file on this machine");
    }
    const file = resolve(locate(dirname(namedIn), source));
    this.files.add(file);
    if (this.#bytes > MAX_BYTES_A_MAP) {
      throw new MapError({ file }, `the map's images take more than ${MAX_BYTES_A_MAP / 2 ** 20} MiB`);
    }
    const image = this.#byFile.get(file) ?? readImage(file);
    this.#byFile.set(file, image);
    if (!this.byId.has(image.id) && !isIntact(image.type, image.bytes)) this.damaged.add(file);
    return image;
  }
}

function readImage(file: string): ImageFile {
  if (!onDisk(file, () => statSync(file)).isFile()) throw new MapError({ file }, "it is not a regular file");
  // Without blocking, in case a pipe has just taken the file's place.
  const handle = onDisk(file, () => openSync(file, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0)));
  try {
    const { size } = fstatSync(handle);
    if (size > MAX_IMAGE_BYTES) throw new MapError({ file }, `it is over ${MAX_IMAGE_BYTES / 2 ** 20} MiB`);
    const room = Buffer.alloc(size);
    const bytes = room.subarray(
      0,
      onDisk(file, () => readSync(handle, room)),
    );
    const start = bytes.toString("hex", 0, SNIFFED_BYTES);
    const [type] = SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
    if (!type) throw new MapError({ file }, "it is not a PNG, JPEG, GIF, WebP or BMP file");
    return { id: hashOf([bytes]), type, bytes };
  } finally {
    closeSync(handle);
  }
}

export function hashOf(parts: Iterable<Uint8Array | string>): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex").slice(0, 32);
}
