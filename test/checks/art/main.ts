// Compares what the page draws with what Tiled's tmxrasterizer draws, on maps of our own and on any in a folder.
// Usage: npm run check:art -- [FOLDER]
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { chromium, type Page } from "playwright-core";
import { build, type Rolldown } from "vite";
import { createLog } from "../../../rooms/base/log.js";
import { packagePath } from "../../../rooms/base/package-root.js";
import { readArt } from "../../../src/maps/art/read.js";
import { type LoadedMap, loadMap } from "../../../src/maps/load.js";
import { looksLikeMap } from "../../../src/maps/map-files.js";
import { startServer } from "../../../src/server/start-server.js";
import { CHROMIUM_FLAGS, findChromium, NO_CHROMIUM } from "../../support/chromium.js";
import type { Compare } from "./in-browser.js";
import { writeOwnMaps } from "./own-maps.js";
import { exportAsJson, rasterize } from "./tiled.js";

const LEAST_SHARE = 0.99;
const ANIMATION_MS = [1, 150, 330, 720];

interface Case {
  readonly label: string;
  readonly map: LoadedMap;
  /** What Tiled draws, if not the map itself. */
  readonly reference?: LoadedMap;
  readonly nowMs: number;
}

async function ownCases(folder: string): Promise<Case[]> {
  const cases: Case[] = [];
  for (const tmx of writeOwnMaps(folder)) {
    const maps = [loadMap(tmx), loadMap(await exportAsJson(tmx))];
    for (const map of maps) {
      const label = basename(map.file);
      // The tmxrasterizer of Tiled 1.8 does not read templates, so it draws the copy that has none.
      const reference = map.name === "templates" ? maps[1] : undefined;
      if (map.name !== "animation") cases.push({ label, map, reference, nowMs: 0 });
      else cases.push(...ANIMATION_MS.map((nowMs) => ({ label: `${label} at ${nowMs} ms`, map, nowMs })));
    }
  }
  const finer = loadMap(join(folder, "isometric.tmx"), { cellsPerTile: 4 });
  return [...cases, { label: "isometric.tmx with 4 cells a tile", map: finer, nowMs: 0 }];
}

function casesIn(folder: string): Case[] {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(tmx|tmj|json)$/.test(name))
    .map((name) => join(folder, name))
    .filter(looksLikeMap);
  const cases = files.sort().flatMap((file) => {
    const label = relative(folder, file);
    try {
      const map = loadMap(file);
      const { art, why } = readArt(map);
      if (art) return [{ label, map, nowMs: 0 }];
      console.log(`none  ${label}: ${why}`);
    } catch (error) {
      console.log(`none  ${(error as Error).message}`);
    }
    return [];
  });
  if (cases.length === 0) throw new Error(`no map in ${folder} has its images`);
  return cases;
}

async function browserScript(): Promise<string> {
  const lib = {
    entry: packagePath("test/checks/art/in-browser.ts"),
    formats: ["iife" as const],
    name: "check",
  };
  const built = await build({ configFile: false, logLevel: "warn", build: { lib, write: false } });
  return (built as Rolldown.RolldownOutput[])[0].output[0].code;
}

async function matches(
  page: Page,
  { label, map, reference = map, nowMs }: Case,
  mapName: string,
  output: string,
): Promise<boolean> {
  try {
    const zeroPx = await rasterize(reference, output, nowMs);
    const { drawn, matching } = await page.evaluate(
      (task) => (globalThis as unknown as { compare: Compare }).compare(task),
      { mapName, referenceUrl: `reference?${mapName}`, zeroPx, nowMs },
    );
    const good = matching / drawn >= LEAST_SHARE;
    const share = (Math.floor((10_000 * matching) / drawn) / 100).toFixed(2);
    console.log(`${good ? "ok  " : "FAIL"}  ${label}: ${share}% of ${drawn.toLocaleString("en-US")} pixels`);
    return good;
  } catch (error) {
    console.log(`FAIL  ${label}: ${(error as Error).message}`);
    return false;
  }
}

async function allMatch(scratch: string, folder: string | undefined): Promise<boolean> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  const cases = [...(await ownCases(join(scratch, "maps"))), ...(folder ? casesIn(folder) : [])];
  const output = join(scratch, "reference.png");
  const browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  const server = await startServer({
    maps: cases.map(({ map }, index) => ({ ...map, name: `map${index}`, portals: [] })),
    port: 0,
    data: join(scratch, "data"),
    log: createLog("error"),
    express(app) {
      app.get("/blank", (_request, response) => void response.send("<!doctype html>"));
      app.get("/reference", (_request, response) => response.sendFile(output, { dotfiles: "allow" }));
    },
  });
  try {
    const page = await browser.newPage();
    await page.goto(`${server.url}/blank`);
    await page.addScriptTag({ content: await browserScript() });
    let matching = 0;
    for (const [index, one] of cases.entries())
      matching += Number(await matches(page, one, `map${index}`, output));
    console.log(`${matching} of ${cases.length} pictures match`);
    return matching === cases.length;
  } finally {
    await browser.close();
    await server.close();
  }
}

const scratch = mkdtempSync(join(tmpdir(), "truestep-art-"));
try {
  process.exitCode = (await allMatch(scratch, process.argv[2])) ? 0 : 1;
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
// Colyseus leaves timers behind.
process.exit();
