import { foldName, quote } from "../wording.js";
import type { Properties } from "./schema.js";

const FLAG_NAMES = ["collides", "collision", "solid", "blocked"];
const TRUE_WORDS = ["true", "1", "yes", "on"];
const FALSE_WORDS = ["false", "0", "no", "off"];

/** Records a warning about a part of the map. */
export type Warn = (at: string | undefined, text: string) => void;

/** The name of a flag property that is true, if there is one. */
export function trueFlag(properties: Properties, at: string | undefined, warn: Warn): string | undefined {
  return FLAG_NAMES.find((name) => {
    if (!properties.has(name)) return false;
    const value = propertyText(properties.get(name));
    if (TRUE_WORDS.includes(foldName(value))) return true;
    if (!FALSE_WORDS.includes(foldName(value))) {
      warn(at, `the property "${name}" is ${quote(value)}, neither true nor false; read as false`);
    }
    return false;
  });
}

export function propertyText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return (typeof value === "object" ? JSON.stringify(value) : String(value)).trim();
}
