import { type MapPart, partAt } from "../../../shared/map/parts.js";
import type { Batch } from "../batch.js";
import type { MapDraft, TiledFindings } from "../draft.js";
import { checkExtent, checkPortalCount, checkSpawnCount, MAX_PART_CELLS } from "../limits.js";
import { finishMap, type LoadedMap, noProperties, trialOfFinerCells } from "../loaded-map.js";
import { MapError, naming } from "../map-error.js";
import { openEdgeWarnings } from "../open-edges.js";
import { cellGeometry, type Extent } from "../scale.js";
import { settleSpawns } from "../spawns.js";
import { gridOnFoot } from "../terrain-walls.js";
import { unionOf } from "../tiled/layers.js";
import { geometryOf, readTiledMap } from "../tiled/read.js";
import { cellText, foldName, quote } from "../wording.js";
import { joinCells, joinDirections } from "./cells.js";
import { type Layout, type PartSource, WorldGrid } from "./layout.js";
import { joinSpawns, objectsOf, portalsOf } from "./markers.js";
import { Overlaps } from "./overlaps.js";
import type { ReadPart } from "./part.js";

/** Reads each part as it would be read alone, and puts them together as one map. */
export function readWorld(layout: Layout, batch: Batch): LoadedMap {
  const { file, format } = layout;
  const { parts, grid } = readParts(layout, batch);
  const extent = unionOf(parts);
  const overlaps = new Overlaps(parts, extent);
  const cells = joinCells(file, parts, extent, overlaps);
  const directions = joinDirections(file, parts, extent, overlaps);
  const settled = joinSpawns(parts, gridOnFoot(cells), directions.sides);
  const portals = parts.flatMap(portalsOf);
  checkSpawnCount({ file }, settled.spawns.length);
  checkPortalCount({ file }, portals.length);

  const places = parts.map(({ name, x, y, width, height, origin }, index): MapPart => {
    const ceded = overlaps.cededBy(index);
    return { name, x, y, width, height, ...(origin && { origin }), ...(ceded && { ceded }) };
  });
  const ofEach = (lines: (part: ReadPart) => readonly string[]): string[] =>
    parts.flatMap((part) => lines(part).map((line) => `part ${quote(part.name)}: ${line}`));
  const once = (list: (findings: TiledFindings) => readonly string[]): string[] => [
    ...new Set(parts.flatMap(({ draft }) => list(draft.tiled))),
  ];
  const draft: MapDraft = {
    format,
    ...cells,
    ...directions,
    tiles: cellGeometry(grid.tiles, batch.options.cellsPerTile),
    parts: places,
    objects: parts.flatMap(objectsOf),
    tileProperties: propertiesByPart(places, parts),
    spawns: [],
    portals,
    blockedBy: countsOf(parts, extent, overlaps),
    layers: [...new Set(parts.flatMap(({ draft }) => draft.layers))],
    warnings: [...layout.warnings, ...overlaps.warnings, ...ofEach(({ draft }) => draft.warnings)],
    tiled: {
      sources: [...new Set([...layout.sources, ...once(({ sources }) => sources)])],
      tilePropertyNames: once(({ tilePropertyNames }) => tilePropertyNames),
      collisionPropertiesFound: once(({ collisionPropertiesFound }) => collisionPropertiesFound),
      otherSpawns: ofEach(({ draft }) => draft.tiled.otherSpawns),
      unreadStarts: ofEach(({ draft }) => draft.tiled.unreadStarts),
      unreadExits: [],
      farEnds: parts.flatMap(({ draft }) => draft.tiled.farEnds),
    },
  };
  // The name of a part always means the part.
  const isTaken = parts.some(({ name }) => foldName(name) === foldName(layout.name));
  const name = isTaken ? `${layout.name}.world` : layout.name;
  return finishMap({ name, file, pictures: picturesOf(layout.parts) }, draft, settled, batch);
}

/** One at a time, so that only one file is in memory, and a world past a limit is refused where it passes it. */
function readParts(layout: Layout, batch: Batch): { parts: ReadPart[]; grid: WorldGrid } {
  const { file } = layout;
  const { cellsPerTile } = batch.options;
  const parts: ReadPart[] = [];
  let grid: WorldGrid | undefined;
  let cells = 0;
  for (const source of layout.parts) {
    const place = { file, at: `part ${quote(source.name)}` };
    const document = naming(place, () => source.document());
    const own = naming(place, () => geometryOf(source.file, document));
    grid ??= new WorldGrid(layout, own, cellsPerTile);
    const { tile, isExact } = grid.place(source, own);
    const draft = naming(place, () => readTiledMap({ ...source, document }, batch));
    const { width, height, origin } = draft.grid;
    const offset = { x: tile.x * cellsPerTile, y: tile.y * cellsPerTile };
    const box = { x: offset.x + origin.x, y: offset.y + origin.y, width, height };
    const extent = unionOf([...parts, box]);
    checkExtent({ file, at: `with part ${quote(source.name)}` }, extent.width, extent.height, extent.origin);
    cells += width * height;
    if (cells > MAX_PART_CELLS)
      throw new MapError(
        { file },
        `its parts overlap so much that they have over ${MAX_PART_CELLS} cells in all`,
      );

    const settled = settleSpawns(draft, cellsPerTile);
    const offGrid = `at (${source.xPx}, ${source.yPx}) px it is off the grid of tiles, so it is put on tile ${cellText(tile)}`;
    const warnings = [
      ...(isExact ? [] : [offGrid]),
      ...trialOfFinerCells(draft, batch, layout.parts.length),
      ...openEdgeWarnings(draft, settled.spawns, cellsPerTile),
      ...draft.warnings,
      ...settled.warnings,
    ];
    parts.push({
      name: source.name,
      ...box,
      origin: origin.x || origin.y ? origin : undefined,
      offset,
      isInfinite: document.infinite,
      settled,
      // `gridAt` holds the whole document.
      draft: { ...draft, warnings, tiled: { ...draft.tiled, gridAt: undefined } },
    });
  }
  return { parts, grid: grid as WorldGrid };
}

function countsOf(parts: readonly ReadPart[], extent: Extent, overlaps: Overlaps): MapDraft["blockedBy"] {
  const counts = new Map<string, number>();
  let gaps = extent.width * extent.height;
  parts.forEach(({ draft }, index) => {
    for (const { rule, cells } of draft.blockedBy) counts.set(rule, (counts.get(rule) ?? 0) + cells);
    overlaps.forEachRun(index, (_from, _to, length) => {
      gaps -= length;
    });
  });
  if (gaps > 0) counts.set("gaps between the parts", gaps);
  return [...counts].map(([rule, cells]) => ({ rule, cells }));
}

// These closures stand apart, so that the map does not keep its parts' cells alive.

function propertiesByPart(
  places: readonly MapPart[],
  parts: readonly ReadPart[],
): LoadedMap["tileProperties"] {
  const byName = new Map(
    parts.map(({ name, draft, offset }) => [name, { at: draft.tileProperties, offset }]),
  );
  return (cell) => {
    const { at = noProperties, offset = cell } = byName.get(partAt(places, cell)?.name ?? "") ?? {};
    return at({ x: cell.x - offset.x, y: cell.y - offset.y });
  };
}

export function picturesOf(
  sources: readonly Pick<PartSource, "file" | "name" | "picture">[],
): LoadedMap["pictures"] {
  return function* () {
    for (const { file, name, picture } of sources) yield { file, name, document: picture() };
  };
}
