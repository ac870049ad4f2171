import type { Warn } from "../warnings.js";
import { foldName, quote } from "../wording.js";
import { type PropertySet, propertyText } from "./properties.js";

/** `ge_collide` is grid-engine's. */
const USUAL_NAMES = ["collides", "collision", "solid", "blocked", "ge_collide"];
const TRUE_WORDS = ["true", "1", "yes", "on"];
const FALSE_WORDS = ["false", "0", "no", "off"];

/** Reads the properties that mark a wall. */
export class Flags {
  /** Those of the game's own names that something has had. */
  readonly found = new Set<string>();
  readonly #named: readonly string[];
  readonly #names: readonly string[];
  readonly #warn: Warn;

  constructor(named: readonly string[], warn: Warn) {
    this.#named = named.map(foldName);
    this.#names = [...this.#named, ...USUAL_NAMES];
    this.#warn = warn;
  }

  /** Whether there is a flag, true or not. */
  areIn(properties: PropertySet): boolean {
    return this.#names.some((name) => properties.has(name));
  }

  /** Whether there is a flag that says false in so many words. */
  areFalseIn(properties: PropertySet): boolean {
    return this.#names.some((name) => isFalse(properties.get(name)));
  }

  /** The name of a flag that is true, if there is one. */
  trueIn(properties: PropertySet, at: string | undefined): string | undefined {
    const present = this.#names.filter((name) => properties.has(name));
    for (const name of present) if (this.#named.includes(name)) this.found.add(name);
    return present.find((name) => {
      const value = propertyText(properties.get(name));
      if (isTrue(value) || (value === "" && this.#named.includes(name))) return true;
      if (!isFalse(value))
        this.#warn(
          at,
          `the property ${quote(name)} is ${quote(value)}, neither true nor false; read as false`,
        );
      return false;
    });
  }
}

export function isTrue(value: unknown): boolean {
  return TRUE_WORDS.includes(foldName(propertyText(value)));
}

export function isFalse(value: unknown): boolean {
  return FALSE_WORDS.includes(foldName(propertyText(value)));
}
