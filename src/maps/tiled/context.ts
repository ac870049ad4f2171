import type { Warn } from "../warnings.js";
import type { Project } from "./project.js";

/** What every part of the reader needs while one map is read. */
export interface Context {
  readonly file: string;
  /** Collects the absolute paths of the files that are opened or looked for. */
  readonly sources: Set<string>;
  readonly project: Project;
  readonly warn: Warn;
}
