import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Clock } from "../../shared/time/clock.js";
import { portalWarnings } from "../maps/links.js";
import { type LoadedMap, type LoadMapOptions, loadAgain, mapFilesAt } from "../maps/load.js";
import { printable, quote } from "../maps/wording.js";

const POLL_MS = 150;
/** A broken map may be mended by a file that nothing has named yet, so it is tried again. */
const RETRY_MS = 1000;
/** Which takes at most this share of the time, however large the map is. */
const RETRY_SHARE = 0.1;

export interface MapWatcherOptions {
  /** The files and folders that the maps came from. */
  readonly paths: readonly string[];
  readonly maps: readonly LoadedMap[];
  readonly loadOptions: LoadMapOptions;
  /** The time of day just before the maps were read. */
  readonly readAtUnixMs: number;
  readonly clock: Clock;
  reloadMap(map: LoadedMap): Promise<void>;
  /** Further files whose change is a reason to reload the map. */
  filesOf?(map: LoadedMap): readonly string[];
  /** What keeps the page from showing the art of a map that has been reloaded. */
  artFaultOf?(map: LoadedMap): string | undefined;
  print(line: string): void;
}

/**
 * Reloads a map when one of its files has been saved. It polls, since change events miss saves that replace a
 * file or its folder, and saves on network drives and from outside a container. chokidar, polling or not, misses
 * a file that is deleted and comes back later, as when a branch is switched.
 */
export class MapWatcher {
  readonly #options: MapWatcherOptions;
  #maps: readonly LoadedMap[];
  #readAtUnixMs: number;
  /** By path: its size, identity and times when last seen. */
  #stamps = new Map<string, string>();
  /** The paths that have changed, until a save seems to be over. */
  readonly #saved = new Set<string>();
  /** By the map's file. */
  readonly #faults = new Map<string, { readonly message: string; readonly retryAtMs: number }>();
  readonly #knownMapFiles: Set<string>;

  constructor(options: MapWatcherOptions) {
    this.#options = options;
    this.#maps = options.maps;
    this.#readAtUnixMs = options.readAtUnixMs;
    this.#knownMapFiles = new Set(options.maps.map(({ file }) => resolve(file)));
  }

  /** Polls for as long as the process runs. */
  start(): void {
    this.#options.clock.after(POLL_MS, () => this.poll().finally(() => this.start()), { background: true });
  }

  /** A change is taken up by the first poll that finds no further one, so that half a save is not read. */
  async poll(): Promise<void> {
    const { paths, clock, filesOf } = this.#options;
    const filesByMap = this.#maps.map((map) => [...map.sources, ...(filesOf?.(map) ?? [])]);
    const changed = await this.#changedAmong(new Set([...paths, ...filesByMap.flat()]));
    for (const path of changed) this.#saved.add(path);
    if (changed.length > 0) return;

    const isSaved = (index: number): boolean => filesByMap[index].some((path) => this.#saved.has(path));
    // One file may hold several maps.
    const savedFiles = new Set(this.#maps.filter((_, index) => isSaved(index)).map(({ file }) => file));
    for (const file of new Set(this.#maps.map((map) => map.file))) {
      const saved = savedFiles.has(file);
      if (saved) this.#faults.delete(file);
      if (saved || clock.nowMs() >= (this.#faults.get(file)?.retryAtMs ?? Infinity)) await this.#reload(file);
    }
    for (const path of paths) if (this.#saved.has(path)) this.#reportNewMaps(path);
    this.#saved.clear();
  }

  async #changedAmong(paths: ReadonlySet<string>): Promise<string[]> {
    const stamps = new Map<string, string>();
    const changed: string[] = [];
    const look = async (path: string): Promise<void> => {
      const stats = await stat(path).catch(() => undefined);
      const stamp = stats ? `${stats.size} ${stats.ino} ${stats.mtimeMs} ${stats.ctimeMs}` : "missing";
      const before = this.#stamps.get(path);
      stamps.set(path, stamp);
      // One that is seen for the first time may have been saved since it was read.
      if (before === undefined ? (stats?.mtimeMs ?? 0) > this.#readAtUnixMs : stamp !== before)
        changed.push(path);
    };
    await Promise.all([...paths].map(look));
    this.#stamps = stamps;
    return changed;
  }

  async #reload(file: string): Promise<void> {
    const { loadOptions, clock, reloadMap, artFaultOf, print } = this.#options;
    const startedMs = clock.nowMs();
    const warned = new Set(warningsOf(this.#maps));
    this.#readAtUnixMs = clock.unixMs();
    try {
      const next = loadAgain(file, this.#maps, loadOptions);
      const isServed = ({ name }: LoadedMap): boolean => this.#maps.some((map) => map.name === name);
      for (const { name } of next.filter((map) => !isServed(map)))
        print(`warning: ${quote(name)} is a new map; restart the server to serve it`);
      // Other maps change too if their portals now spell a spawn differently.
      const changed = next.filter((map) => isServed(map) && !this.#maps.includes(map));
      for (const map of changed.sort((a, b) => Number(b.file === file) - Number(a.file === file))) {
        await reloadMap(map);
        this.#maps = this.#maps.map((other) => (other.name === map.name ? map : other));
      }
      this.#faults.delete(file);
      const artFault = changed.map((map) => artFaultOf?.(map)).find(Boolean);
      if (artFault)
        print(`error: ${printable(artFault)}; the page cannot show the art of ${printable(file)}`);
      else print(`reloaded ${printable(file)}`);
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#faults.get(file)?.message)
        print(`error: ${printable(message)}; the map stays as it was`);
      const waitMs = Math.max(RETRY_MS, (clock.nowMs() - startedMs) / RETRY_SHARE);
      this.#faults.set(file, { message, retryAtMs: clock.nowMs() + waitMs });
    }
    for (const warning of warningsOf(this.#maps)) if (!warned.has(warning)) print(warning);
  }

  #reportNewMaps(path: string): void {
    for (const file of mapFilesOrNone(path)) {
      const isPart = this.#maps.some(({ sources }) => sources.includes(resolve(file)));
      if (isPart || this.#knownMapFiles.has(resolve(file))) continue;
      this.#knownMapFiles.add(resolve(file));
      this.#options.print(`warning: ${printable(file)} is a new map; restart the server to serve it`);
    }
  }
}

/** If the path is gone, that is reported for each of its maps. */
function mapFilesOrNone(path: string): string[] {
  try {
    return mapFilesAt(path);
  } catch {
    return [];
  }
}

export function warningsOf(maps: readonly LoadedMap[]): string[] {
  return [
    ...maps.flatMap(({ file, warnings }) => warnings.map((warning) => `${file}: ${warning}`)),
    ...portalWarnings(maps),
  ].map((warning) => `warning: ${printable(warning)}`);
}
