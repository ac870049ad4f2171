import { Grid } from "../../../shared/map/grid.js";
import type { Directions } from "../../../shared/map/ground.js";
import { Sides } from "../../../shared/map/sides.js";
import { MAX_TERRAIN_KINDS, Terrain, type TerrainKind } from "../../../shared/map/terrain.js";
import { MapError } from "../map-error.js";
import type { Extent } from "../scale.js";
import type { MapCells } from "../terrain-walls.js";
import { quote } from "../wording.js";
import type { Overlaps } from "./overlaps.js";
import type { ReadPart } from "./part.js";

/** Copies the parts' cells into the world's. Gaps are walls. */
export function joinCells(
  file: string,
  parts: readonly ReadPart[],
  extent: Extent,
  overlaps: Overlaps,
): MapCells {
  const { width, height, origin } = extent;
  const grid = new Grid(width, height, new Uint8Array(width * height).fill(1), origin);
  parts.forEach(({ draft }, index) => {
    overlaps.forEachRun(index, (from, to, length) =>
      grid.cells.set(draft.grid.cells.subarray(from, from + length), to),
    );
  });
  if (!parts.some(({ draft }) => draft.terrain)) return { grid };

  const kinds = joinKinds(file, parts);
  const cells = new Uint8Array(width * height);
  parts.forEach(({ draft: { terrain } }, index) => {
    if (!terrain) return;
    const numbers = [
      0,
      ...terrain.kinds.map(({ name }) => kinds.findIndex((kind) => kind.name === name) + 1),
    ];
    overlaps.forEachRun(index, (from, to, length) => {
      for (let step = 0; step < length; step++) cells[to + step] = numbers[terrain.cells[from + step]];
    });
  });
  return { grid, terrain: new Terrain(width, height, kinds, cells, origin) };
}

/** A world has the steps of those of its parts that have any. */
export function joinDirections(
  file: string,
  parts: readonly ReadPart[],
  extent: Extent,
  overlaps: Overlaps,
): Directions {
  const [first, ...others] = parts.filter(({ draft }) => draft.steps);
  const other = others.find(({ draft }) => draft.steps !== first.draft.steps);
  if (other)
    throw new MapError(
      { file },
      `"steps" is ${first.draft.steps} on ${quote(first.name)}, but ${other.draft.steps} on ${quote(other.name)}`,
    );
  const steps = first && { steps: first.draft.steps };
  if (!parts.some(({ draft }) => draft.sides)) return { ...steps };

  const { width, height, origin } = extent;
  const cells = new Uint8Array(width * height);
  parts.forEach(({ draft: { sides } }, index) => {
    if (sides)
      overlaps.forEachRun(index, (from, to, length) =>
        cells.set(sides.cells.subarray(from, from + length), to),
      );
  });
  return { ...steps, sides: new Sides(width, height, cells, origin) };
}

function joinKinds(file: string, parts: readonly ReadPart[]): TerrainKind[] {
  const byName = new Map<string, { kind: TerrainKind; part: string }>();
  const describe = ({ speed, conceals }: TerrainKind): string =>
    `speed ${speed}${conceals ? " and conceals" : ""}`;
  for (const { name: part, draft } of parts) {
    for (const kind of draft.terrain?.kinds ?? []) {
      const first = byName.get(kind.name) ?? { kind, part };
      byName.set(kind.name, first);
      if (describe(first.kind) === describe(kind)) continue;
      throw new MapError(
        { file },
        `terrain ${quote(kind.name)} has ${describe(first.kind)} on ${quote(first.part)}, but ${describe(kind)} on ${quote(part)}`,
      );
    }
  }
  if (byName.size > MAX_TERRAIN_KINDS)
    throw new MapError(
      { file },
      `its parts have ${byName.size} kinds of terrain; the limit is ${MAX_TERRAIN_KINDS}`,
    );
  return [...byName.values()].map(({ kind }) => kind);
}
