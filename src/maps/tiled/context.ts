import type { Batch } from "../batch.js";
import type { Warn } from "../warnings.js";
import type { Flags } from "./flags.js";
import type { Project } from "./project.js";

/** What every part of the reader needs while one map is read. */
export interface Context extends Batch {
  readonly file: string;
  /** The map's own. */
  readonly name: string;
  /** Collects the absolute paths of the files that are opened or looked for. */
  readonly sources: Set<string>;
  readonly project: Project;
  readonly flags: Flags;
  readonly warn: Warn;
}
