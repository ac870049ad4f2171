import { type Command, InvalidArgumentError } from "commander";
import { CELLS_PER_TILE } from "../../shared/map/game-map.js";
import type { LoadMapOptions } from "../maps/options.js";
import { importRules } from "./rules.js";

/** A parser for a numeric flag. `Number` alone would take "" and "0x10". */
export function numberWhere(accepts: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    if (!/^-?(\d+\.?\d*|\.\d+)$/.test(text) || !accepts(Number(text))) {
      throw new InvalidArgumentError(`It must be ${expected}.`);
    }
    return Number(text);
  };
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return numberWhere(
    (value) => Number.isInteger(value) && value >= min && value <= max,
    `a whole number from ${min} to ${max}`,
  );
}

export const positiveNumber = numberWhere((value) => value > 0 && Number.isFinite(value), "a number above 0");

/** A parser for a flag that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export interface MapFlags {
  readonly collisionLayer?: string[];
  readonly collisionProperty?: string[];
  readonly cellsPerTile?: number;
  readonly rules?: string;
}

/** Adds the flags that say how maps are read. */
export function withMapFlags(command: Command): Command {
  return command
    .option("--rules <file>", "a JavaScript module whose default export is load options, such as wallFrom")
    .option("--collision-layer <name>", "treat this Tiled layer as walls (repeatable)", collect)
    .option(
      "--collision-property <name>",
      "treat Tiled tiles and layers with this property as walls (repeatable)",
      collect,
    )
    .option(
      "--cells-per-tile <count>",
      "1, 2 or 4 cells along a tile's side, so that shapes block only their part of it (default: 1)",
      numberWhere((count) => CELLS_PER_TILE.includes(count), "1, 2 or 4"),
    );
}

/** The flags add to the lists of a rules file, and win over its other options. */
export async function mapOptionsOf(flags: MapFlags): Promise<LoadMapOptions> {
  const rules = flags.rules === undefined ? {} : await importRules(flags.rules);
  return {
    ...rules,
    collisionLayers: [...(rules.collisionLayers ?? []), ...(flags.collisionLayer ?? [])],
    collisionProperties: [...(rules.collisionProperties ?? []), ...(flags.collisionProperty ?? [])],
    cellsPerTile: flags.cellsPerTile ?? rules.cellsPerTile,
  };
}
