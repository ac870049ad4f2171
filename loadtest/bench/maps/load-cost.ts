// Measures what loading a map costs in each format, and prints a Markdown table.
// Usage: node dist/loadtest/bench/maps/load-cost.js [PATTERN], for the rows that match (the zstd row needs the `zstd` program).
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync, gzipSync } from "node:zlib";
import { seededRandom } from "../../../shared/math/random.js";
import { loadMap } from "../../../src/maps/load.js";

const SIDES_CELLS = [1024, 4096];
const CHUNK_SIDE_CELLS = 16;
const PART_SIDE_CELLS = 256;
const RUNS = 3;
const WALL_SHARE = 0.2;
const MIB = 2 ** 20;

interface Cost {
  readonly ms: number;
  readonly peakBytes: number;
  readonly blocked: number;
}

interface Format {
  readonly label: string;
  readonly extension: string;
  readonly write: (cells: Uint8Array, side: number) => string;
  /** The cells are saved as a world of maps with this side. */
  readonly partSide?: number;
}

const MAP_FORMATS: Format[] = [
  { label: "text", extension: "txt", write: (cells, side) => rows(cells, side, [".", "#"]) },
  {
    label: "MovingAI",
    extension: "map",
    write: (cells, side) =>
      `type octile\nheight ${side}\nwidth ${side}\nmap\n${rows(cells, side, [".", "@"])}`,
  },
  {
    label: "TMX, CSV",
    extension: "tmx",
    write: (cells, side) => tmx(side, 'encoding="csv"', rows(cells, side, ["0,", "1,"]).slice(0, -1)),
  },
  base64Tmx("", (bytes) => bytes),
  base64Tmx("zlib", deflateSync),
  base64Tmx("gzip", gzipSync),
  base64Tmx("zstd", (input) => execFileSync("zstd", ["-c"], { input, maxBuffer: input.length })),
  { label: "TMX, infinite, CSV", extension: "tmx", write: chunkedTmx },
  {
    label: "JSON, array",
    extension: "tmj",
    write: (cells, side) =>
      `{"width":${side},"height":${side},"tilewidth":16,"tileheight":16,"tilesets":[{"firstgid":1}],` +
      `"layers":[{"type":"tilelayer","name":"Collision","data":[${rows(cells, side, ["0,", "1,"]).slice(0, -1)}]}]}`,
  },
];

const FORMATS: Format[] = [
  ...MAP_FORMATS,
  ...MAP_FORMATS.filter(({ label }) => ["TMX, CSV", "TMX, zlib"].includes(label)).map((format) => ({
    ...format,
    label: `world of ${PART_SIDE_CELLS}² maps, ${format.label}`,
    partSide: PART_SIDE_CELLS,
  })),
];

function rows(cells: Uint8Array, side: number, symbols: readonly [string, string]): string {
  return Array.from({ length: side }, (_, y) =>
    Array.from(cells.subarray(y * side, (y + 1) * side), (cell) => symbols[cell]).join(""),
  ).join("\n");
}

function tmx(side: number, attributes: string, data: string): string {
  return `<map width="${side}" height="${side}" tilewidth="16" tileheight="16"><tileset firstgid="1"/>
<layer name="Collision"><data ${attributes}>${data}</data></layer></map>`;
}

/** The cells are random, so each run of them can stand for a chunk. */
function chunkedTmx(cells: Uint8Array, side: number): string {
  const chunkCells = CHUNK_SIDE_CELLS ** 2;
  const chunks = Array.from({ length: cells.length / chunkCells }, (_, index) => {
    const x = (index * CHUNK_SIDE_CELLS) % side;
    const y = Math.floor((index * CHUNK_SIDE_CELLS) / side) * CHUNK_SIDE_CELLS;
    const data = cells.subarray(index * chunkCells, (index + 1) * chunkCells).join(",");
    return `<chunk x="${x}" y="${y}" width="${CHUNK_SIDE_CELLS}" height="${CHUNK_SIDE_CELLS}">${data}</chunk>`;
  });
  return tmx(side, 'encoding="csv"', chunks.join("\n")).replace("<map", '<map infinite="1"');
}

function base64Tmx(compression: string, pack: (bytes: Buffer) => Buffer): Format {
  const write = (cells: Uint8Array, side: number): string => {
    const data = pack(Buffer.from(new Uint32Array(cells).buffer)).toString("base64");
    return tmx(side, `encoding="base64" compression="${compression}"`, data);
  };
  return { label: `TMX, ${compression || "base64"}`, extension: "tmx", write };
}

/** Runs in a process of its own, so that the peak is this load's and the code is as cold as at start-up. */
function measureHere(file: string): Cost {
  const bytesBefore = process.memoryUsage.rss();
  const startMs = performance.now();
  const { grid } = loadMap(file);
  const ms = performance.now() - startMs;
  const peakBytes = process.resourceUsage().maxRSS * 1024 - bytesBefore;
  return { ms, peakBytes, blocked: countBlocked(grid.cells) };
}

function countBlocked(cells: Uint8Array): number {
  return cells.reduce((sum, cell) => sum + cell, 0);
}

function runStep(...args: string[]): string {
  return execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...args], { encoding: "utf8" });
}

/** Also in its own process: on Linux, a child's peak starts from its parent's size. */
function writeHere(file: string, format: Format, side: number): number {
  const random = seededRandom(side);
  const cells = new Uint8Array(side * side).map(() => (random() < WALL_SHARE ? 1 : 0));
  writeFileSync(
    file,
    format.partSide ? writeParts(file, format, cells, side, format.partSide) : format.write(cells, side),
  );
  return countBlocked(cells);
}

/** Returns the text of their world. The cells are random, so each run of them can stand for a part. */
function writeParts(
  world: string,
  format: Format,
  cells: Uint8Array,
  side: number,
  partSide: number,
): string {
  const across = side / partSide;
  const maps = Array.from({ length: across ** 2 }, (_, index) => {
    const fileName = `part-${index}.${format.extension}`;
    const own = cells.subarray(index * partSide ** 2, (index + 1) * partSide ** 2);
    writeFileSync(join(dirname(world), fileName), format.write(own, partSide));
    return { fileName, x: (index % across) * partSide * 16, y: Math.floor(index / across) * partSide * 16 };
  });
  return JSON.stringify({ maps });
}

function medianCost(parent: string, format: Format, side: number): string {
  const folder = mkdtempSync(join(parent, "map-"));
  const file = join(folder, `map.${format.partSide ? "world" : format.extension}`);
  const blocked = Number(runStep("write", file, format.label, String(side)));
  const costs = Array.from({ length: RUNS }, (): Cost => JSON.parse(runStep("measure", file)));
  if (costs.some((cost) => cost.blocked !== blocked)) throw new Error(`${format.label} was misread`);
  const { ms, peakBytes } = costs.sort((a, b) => a.ms - b.ms)[Math.floor(RUNS / 2)];
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  rmSync(folder, { recursive: true });
  return `${(bytes / MIB).toFixed(1)} MiB | ${Math.round(ms)} ms | ${Math.round(peakBytes / MIB)} MiB`;
}

function printTable(only = ""): void {
  const folder = mkdtempSync(join(tmpdir(), "truestep-load-cost-"));
  try {
    console.log(
      `| format | ${SIDES_CELLS.map((side) => `${side}² file | time | peak memory`).join(" | ")} |`,
    );
    console.log(`|---|${"---:|".repeat(3 * SIDES_CELLS.length)}`);
    for (const format of FORMATS.filter(({ label }) => new RegExp(only).test(label))) {
      console.log(
        `| ${format.label} | ${SIDES_CELLS.map((side) => medianCost(folder, format, side)).join(" | ")} |`,
      );
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [step, file, label, side] = process.argv.slice(2);
const format = FORMATS.find((candidate) => candidate.label === label);
if (step === "write" && format) console.log(String(writeHere(file, format, Number(side))));
else if (step === "measure") console.log(JSON.stringify(measureHere(file)));
else printTable(step);
