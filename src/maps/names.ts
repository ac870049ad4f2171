import { existsSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { mapNameOf } from "./map-files.js";
import { foldName } from "./wording.js";

/** Names the maps that are read together. Those of one file name are told apart by their folders, as in `north/inn`. */
export class MapNames {
  /** By folded file name, without the extension. */
  readonly #namesakes = new Map<string, string[]>();

  constructor(files: readonly string[]) {
    for (const file of new Set(files.map((path) => resolve(path)))) {
      const key = foldName(mapNameOf(file));
      this.#namesakes.set(key, [...(this.#namesakes.get(key) ?? []), file]);
    }
  }

  /** With as few folders as it takes. Two maps of one folder get one name, which the caller refuses. */
  of(file: string): string {
    const others = this.#namesakesOf(file).filter((other) => dirname(other) !== dirname(resolve(file)));
    for (let folders = 0; ; folders++) {
      const name = nameWith(folders, file);
      const isShared = others.some((other) => foldName(nameWith(folders, other)) === foldName(name));
      if (!isShared || name === nameWith(folders + 1, file)) return name;
    }
  }

  /** The map that a portal in a file means by a name, or by a path from that file. */
  meantBy(file: string, written: string): string {
    const path = written.replaceAll("\\", "/");
    const target = resolve(dirname(file), path);
    const namesakes = this.#namesakesOf(path);
    if (namesakes.length > 1) {
      const ending = foldName(`/${join(dirname(path), mapNameOf(path)).replaceAll(sep, "/")}`);
      const byEnding = namesakes.filter((other) => foldName(nameWith(Infinity, other)).endsWith(ending));
      const beside = namesakes.find((other) => foldName(dirname(other)) === foldName(dirname(target)));
      const meant = beside ?? (byEnding.length === 1 ? byEnding[0] : undefined);
      return meant ? this.of(meant) : path;
    }
    // A namesake that is not served must not be taken for the portal's own map.
    const isElsewhere =
      namesakes[0] === resolve(file) &&
      [target, resolve(dirname(file), "..", path)].some(
        (place) =>
          path.includes("/") && existsSync(dirname(place)) && dirname(place) !== dirname(namesakes[0]),
      );
    return isElsewhere ? nameWith(1, target) : mapNameOf(path);
  }

  #namesakesOf(file: string): string[] {
    return this.#namesakes.get(foldName(mapNameOf(file))) ?? [];
  }
}

function nameWith(folders: number, file: string): string {
  const above = dirname(resolve(file)).normalize("NFC").split(sep);
  return [...above.slice(Math.max(0, above.length - folders)), mapNameOf(file)].join("/");
}
