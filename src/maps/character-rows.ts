import { Grid } from "../../shared/map/grid.js";
import type { DrawnSpawn, MapDraft } from "./draft.js";
import { checkSpawnCount } from "./limits.js";
import { MapError } from "./map-error.js";
import { counted, quote } from "./wording.js";

export interface Line {
  /** From 1, as an editor counts. */
  readonly number: number;
  /** Without the spaces around it. */
  readonly text: string;
  readonly indent: number;
}

/** The characters of a format that draws one cell with one character. */
export interface Legend {
  readonly format: MapDraft["format"];
  readonly free: string;
  readonly blocked: string;
  readonly spawn: string;
}

const UNKNOWN = 0;
const FREE = 1;
const BLOCKED = 2;
const SPAWN = 3;

/** The lines that are not blank, lazily, so that a reader can stop at a limit. */
export function* filledLines(text: string): Generator<Line, void> {
  const lineEnd = /\r{0,2}\n|\r/g;
  for (let start = 0, number = 1; start < text.length; number++) {
    const end = lineEnd.exec(text);
    const line = text.slice(start, end?.index).trimEnd();
    const trimmed = line.trimStart();
    if (trimmed) yield { number, text: trimmed, indent: line.length - trimmed.length };
    start = end ? lineEnd.lastIndex : text.length;
  }
}

export function draftFromRows(file: string, rows: readonly Line[], width: number, legend: Legend): MapDraft {
  const meanings = new Uint8Array(128);
  for (const character of legend.free) meanings[character.charCodeAt(0)] = FREE;
  for (const character of legend.blocked) meanings[character.charCodeAt(0)] = BLOCKED;
  for (const character of legend.spawn) meanings[character.charCodeAt(0)] = SPAWN;

  const cells = new Uint8Array(width * rows.length);
  const blockedCounts = new Uint32Array(128);
  const spawns: DrawnSpawn[] = [];
  const rule = `character "${legend.spawn}"`;
  rows.forEach((row, y) => {
    const place = { file, at: `line ${row.number}` };
    for (let x = 0; x < Math.min(row.text.length, width + 1); x++) {
      const code = row.text.charCodeAt(x);
      const meaning = code < meanings.length ? meanings[code] : UNKNOWN;
      if (meaning === UNKNOWN) throw unknownCharacter(file, row, x, legend);
      if (meaning === SPAWN) checkSpawnCount(place, spawns.push({ name: "", x, y, kind: "start", rule }));
      if (meaning === BLOCKED) {
        cells[y * width + x] = 1;
        blockedCounts[code]++;
      }
    }
    if (row.text.length !== width) {
      throw new MapError(
        place,
        `the row has ${counted(row.text.length, "cell")}, but the map is ${width} wide`,
      );
    }
    if (row.indent !== rows[0].indent) {
      throw new MapError(place, "the row is indented differently from the first; a space is not a cell");
    }
  });

  return {
    format: legend.format,
    grid: new Grid(width, rows.length, cells),
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
    spawns,
    portals: [],
    blockedBy: [...legend.blocked]
      .map((character) => ({
        rule: `character "${character}"`,
        cells: blockedCounts[character.charCodeAt(0)],
      }))
      .filter(({ cells }) => cells > 0),
    layers: [],
    warnings: [],
  };
}

function unknownCharacter(file: string, row: Line, x: number, legend: Legend): MapError {
  const character = String.fromCodePoint(row.text.codePointAt(x) ?? 0);
  const known = [...legend.blocked, ...legend.free, ...legend.spawn].join(" ");
  return new MapError(
    { file, at: `line ${row.number}, column ${row.indent + x + 1}` },
    `unknown character ${quote(character)}; a ${legend.format} map has only ${known}`,
  );
}
