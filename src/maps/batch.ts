import type { MapNames } from "./names.js";
import type { ReadOptions } from "./options.js";
import type { LinkedFiles } from "./tiled/document.js";

/** What the maps that are read together have in common. */
export interface Batch {
  readonly options: ReadOptions;
  readonly names: MapNames;
  readonly linked: LinkedFiles;
  /** A thorough reading lists every warning, and takes the time to find them on a large map. */
  readonly thorough: boolean;
}
