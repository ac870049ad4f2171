import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mapFault } from "../../rooms/zone/map-check.js";
import { DEFAULT_PROFILE } from "../../shared/map/profile.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { readArt } from "../../src/maps/art/read.js";
import { portalWarnings } from "../../src/maps/links.js";
import { loadMaps } from "../../src/maps/load.js";
import { MapError } from "../../src/maps/map-error.js";
import { GREEN, sheetOf } from "../support/art-maps.js";
import { entity, field, level, project, reference, tile } from "./ldtk-support.js";
import { fixture, folderOf } from "./support.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 100);
const ODD = [
  null,
  true,
  0,
  -1,
  1,
  0.5,
  7,
  48,
  1e9,
  -1e9,
  1e300,
  "",
  "x",
  "16",
  "__proto__",
  "constructor",
  "\0",
  ".",
  "(",
  [],
  {},
  [null],
  [[]],
  { cx: 1 },
];

/** Replaces, removes or repeats a few values anywhere in some JSON. */
function mutated(json, random) {
  const copy = structuredClone(json);
  const slots = [];
  const visit = (node) => {
    for (const key of Object.keys(node)) {
      slots.push([node, key]);
      if (node[key] && typeof node[key] === "object") visit(node[key]);
    }
  };
  visit(copy);
  for (let left = pick([1, 1, 2, 3], random); left > 0; left--) {
    const [node, key] = pick(slots, random);
    const [other, otherKey] = pick(slots, random);
    const roll = random();
    if (roll < 0.2) delete node[key];
    else node[key] = structuredClone(roll < 0.4 ? other[otherKey] : pick(ODD, random));
  }
  const text = JSON.stringify(copy);
  return random() < 0.03 ? text.slice(0, random() * text.length) : text;
}

const things = [
  { ...entity("Player", 0, 0), __tile: { tilesetUid: 9, x: 0, y: 0, w: 16, h: 16 } },
  entity("Portal", 1, 0, [reference("to", "B", "Player"), field("way", "Array<Point>", [{ cx: 1, cy: 1 }])]),
];
const tiles = [tile(0, 0, 0), tile(2, 3, 0, { a: 0.5 })];
const background = {
  bgRelPath: "sheet.png",
  __bgPos: { topLeftPx: [0, 0], scale: [1, 1], cropRect: [0, 0, 9, 9] },
};
const far = level("B", ["..", "31"], { at: [2, 1], entities: things, tiles });

const FORMATS = {
  "land.world": {
    "land.world": {
      maps: [{ fileName: "a.tmj", x: -64, y: 16, width: 80 }],
      patterns: [{ regexp: "p(\\d)_(\\d)", multiplierX: 80, multiplierY: 48, offsetX: 0 }],
    },
    "a.tmj": JSON.parse(fixture("inputs/named-warp/yard.tmj")),
    "p0_0.tmj": JSON.parse(fixture("inputs/two-floors.tmj")),
  },
  "game.ldtk": {
    "game.ldtk": project([
      level("A", ["..2", "14."], { entities: things, tiles, ...background }),
      { ...far, layerInstances: null, externalRelPath: "b.ldtkl" },
    ]),
    "b.ldtkl": far,
  },
};

test.each(Object.entries(FORMATS))(
  "whatever becomes of %s, the end is a map that can be served, or a MapError",
  (main, files) => {
    const folder = folderOf({ "sheet.png": sheetOf([GREEN, GREEN, GREEN]) });
    let loaded = 0;
    for (let seed = 1; seed <= RUNS; seed++) {
      const random = seededRandom(seed);
      const victim = pick([main, ...Object.keys(files)], random);
      for (const [name, json] of Object.entries(files))
        writeFileSync(join(folder, name), name === victim ? mutated(json, random) : JSON.stringify(json));
      try {
        const maps = loadMaps([join(folder, main)], { cellsPerTile: pick([1, 1, 2], random) });
        portalWarnings(maps);
        for (const map of maps) {
          expect(mapFault(map, DEFAULT_PROFILE)).toBeUndefined();
          readArt(map);
        }
        loaded++;
      } catch (error) {
        if (!(error instanceof MapError)) throw new Error(`seed ${seed}, in ${victim}: ${error.stack}`);
      }
    }
    expect(loaded).toBeGreaterThan(RUNS / 5);
    expect(loaded).toBeLessThan(RUNS);
  },
  30_000 + 50 * RUNS,
);
