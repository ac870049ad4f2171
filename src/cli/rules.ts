import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { MapError } from "../maps/map-error.js";
import { type LoadMapOptions, settledOptions } from "../maps/options.js";
import { readText } from "../maps/read-text.js";

/** The load options that a module exports. A mistake in it, or later in one of its functions, names the file. */
export async function importRules(file: string): Promise<LoadMapOptions> {
  // For the usual words about a file that cannot be read.
  readText(file);
  const fault = (error: unknown, at?: string): MapError =>
    new MapError({ file, at }, error instanceof Error ? error.message : String(error));
  try {
    const { default: rules } = await import(pathToFileURL(resolve(file)).href);
    if (typeof rules !== "object" || rules === null)
      throw new Error("its default export must be load options, as in: export default { wallFrom }");
    settledOptions(rules);
    const guarded = Object.entries(rules).map(([name, value]) => {
      const call = (...given: unknown[]): unknown => {
        try {
          return rules[name](...given);
        } catch (error) {
          throw fault(error, name);
        }
      };
      return [name, typeof value === "function" ? call : value];
    });
    return Object.fromEntries(guarded);
  } catch (error) {
    throw fault(error);
  }
}
