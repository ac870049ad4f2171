import type { Warn } from "../warnings.js";
import { foldName, quote } from "../wording.js";
import { type PropertySet, propertyText } from "./properties.js";

const FLAG_NAMES = ["collides", "collision", "solid", "blocked"];
const TRUE_WORDS = ["true", "1", "yes", "on"];
const FALSE_WORDS = ["false", "0", "no", "off"];

/** The name of a flag property that is true, if there is one. */
export function trueFlag(properties: PropertySet, at: string | undefined, warn: Warn): string | undefined {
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
