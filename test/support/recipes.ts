import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { compileExamples, readDocs } from "./doc-examples.js";

const recipes = {};

/**
 * All that docs/recipes.md exports, and its `folder`, from before a file's first test. The recipes import the
 * build, so the same object has the build's Truestep for the tests to use.
 */
export function compiledRecipes() {
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), "truestep-"));
    recipes.folder = folder;
    const page = readDocs(packagePath()).filter(({ page }) => page === "docs/recipes.md");
    const own = compileExamples(page, folder).map((name) => `./${name.replace(/ts$/, "js")}`);
    const modules = [...own, "truestep", "truestep/shared", "truestep/testing"];
    writeFileSync(join(folder, "all.js"), modules.map((name) => `export * from "${name}";\n`).join(""));
    Object.assign(recipes, await import(join(folder, "all.js")));
  });
  afterAll(() => rmSync(recipes.folder, { recursive: true, force: true }));
  return recipes;
}

export const LAG = { roundTripMs: 150, jitterMs: 30 };
export const JUNK = [
  undefined,
  null,
  7,
  Number.NaN,
  true,
  [],
  ["x"],
  { length: 1 },
  { x: "1", y: {} },
  "x".repeat(201),
];
const FIELD = [".".repeat(120), `..${"~".repeat(5)}${".".repeat(113)}`, ".".repeat(120)];

/** Each has a spawn on (1, 0), a shrine on (30, 2), and water from (2, 1) to (6, 1). */
export function field(name, { rows = FIELD, ...rest } = {}) {
  return {
    name,
    grid: recipes.Grid.fromRows(rows),
    terrain: recipes.Terrain.fromRows(rows, { "~": { name: "water", speed: 0 } }),
    spawns: [
      { name: "", x: 1, y: 0 },
      { name: "shrine", x: 30, y: 2, arrivalOnly: true },
    ],
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
    ...rest,
  };
}

/** A world that fails the test if the recipe throws. Its players keep the game's messages in `heard`. */
export async function openGame(room, maps = [field("town")], options = {}) {
  const errors = [];
  const log = { info() {}, warn() {}, error: ({ err }) => errors.push(err) };
  const world = await recipes.testWorld({ maps, room, log, ...options });
  onTestFinished(async () => {
    await world.close();
    expect(errors).toEqual([]);
  });
  const roomOf = (player) => world.room(player.map.name);
  const actorOf = (player) => roomOf(player).actors.get(player.id);
  async function join(name, more) {
    const player = await world.join({ name, guestKey: name.padEnd(16, "-"), ...more });
    player.heard = [];
    for (const type of ["said", "whispered", "spell", "offered", "traded", "start"])
      player.onMessage(type, (message) => player.heard.push(message ?? type));
    return player;
  }
  async function send(player, type, ...messages) {
    for (const message of messages) player.send(type, message);
    await world.step(10);
  }
  return { world, errors, join, send, roomOf, actorOf, step: (ticks) => world.step(ticks) };
}
