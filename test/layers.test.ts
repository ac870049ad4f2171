import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { expect, test } from "vitest";
import { packagePath } from "../src/package-root.js";

const sources = ["shared", "rooms", "src", "loadtest"].flatMap((layer) =>
  readdirSync(packagePath(layer), { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.endsWith("vite.config.ts"))
    .map((name) => ({
      file: join(layer, name.replaceAll("\\", "/")),
      text: readFileSync(packagePath(layer, name), "utf8"),
    })),
);

const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:\bfrom |^import |\bimport\()"([^"]+)"/gm)].map(([, target]) => ({
    file,
    target: target.startsWith(".") ? `./${join(dirname(file), target)}` : target,
  })),
);

test.each([
  ["shared/", /^(\.\/shared\/|crc-32$|fflate$|robust-predicates$)/],
  ["rooms/", /^(\.\/(shared|rooms)\/|(?!\.|colyseus$))/],
  ["src/", /^(\.\/(shared|rooms|src)\/|(?!\.))/],
  ["src/client/", /^(\.\/(shared|src\/client)\/|@colyseus\/sdk$)/],
  ["src/web/", /^\.\/(shared|src\/client|src\/web)\//],
  ["loadtest/", /^(?!\.\/test\/)/],
])("%s imports only what lies below it", (folder, allowed) => {
  const own = imports.filter(({ file }) => file.startsWith(folder));
  expect(own.length).toBeGreaterThan(10);
  expect(own.filter(({ target }) => !allowed.test(target))).toEqual([]);
});

test.each(["shared", "rooms", "src/client"])("no folder in %s/ imports one that imports it back", (layer) => {
  const edges = imports
    .filter(({ file, target }) => file.startsWith(`${layer}/`) && target.startsWith(`./${layer}/`))
    .map(({ file, target }) => [dirname(file), dirname(target.slice(2))])
    .filter(([from, to]) => from !== to);
  expect(new Set(edges.flat()).size).toBeGreaterThan(3);
  // Taking away the folders that import nothing, again and again, leaves only the cycles.
  let left = edges;
  for (let before = -1; before !== left.length; ) {
    before = left.length;
    left = left.filter(([, to]) => left.some(([from]) => from === to));
  }
  expect([...new Set(left.map((edge) => edge.join(" imports ")))]).toEqual([]);
});

test("a zone and its replication know no connection", () => {
  const own = imports.filter(({ file }) => /^rooms\/(zone|replication)\//.test(file));
  expect(own.length).toBeGreaterThan(10);
  expect(
    own.filter(({ target }) => /^(ws|node:net|\.\/rooms\/(session|colyseus)\/.*)$/.test(target)),
  ).toEqual([]);
});

test("shared/ reads no clock, no host object, and no function that engines round differently", () => {
  const impure =
    /\b(Date|performance|process|Buffer|window|document)\.\w|setTimeout\(|Math\.(random|hypot|pow|sin|cos|atan2?|exp|log)\(/;
  expect(
    sources
      .filter(({ file, text }) => file.startsWith("shared/") && impure.test(text))
      .map(({ file }) => file),
  ).toEqual([]);
});

test("the entries export what has been promised, and nothing by accident", async () => {
  const namesOf = async (entry) =>
    Object.keys(await import(entry))
      .sort()
      .join(" ");
  expect(await namesOf("../src/index.js")).toBe(
    "Entity MapError MapRoom OWNER defineMapState loadMap loadMaps mountWorld openRedisStore openSqliteStore reserveSeat startServer",
  );
  expect(await namesOf("../src/client/index.js")).toBe(
    "GRID_SIZE cellCenter cellOf connect createGuestKey pixelsToUnits unitsToPixels",
  );
  expect(await namesOf("../src/testing/index.js")).toBe("testWorld");
  expect(await namesOf("../shared/index.js")).toBe(
    "GRID_SIZE Grid JoinErrorCode LeaveCode MAX_REQUEST_DISTANCE MessageType Mover PathValidator REASONS TICK_HZ TICK_MS Terrain World " +
      "cellCenter cellLineBlocked cellOf decodeMoveReq decodePathPacket decodeReply distance encodeMoveReq encodePathPacket " +
      "findPath legPosition lineBlocked normalize pixelsToUnits planRoute smoothPath unitsToPixels",
  );
});
