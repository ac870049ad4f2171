import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { expect, test } from "vitest";
import { packagePath } from "../rooms/base/package-root.js";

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

/** The imports within a layer that are part of a circle, between the units that `unitOf` puts its files in. */
function circlesIn(layer, unitOf) {
  let left = imports
    .filter(({ file, target }) => file.startsWith(`${layer}/`) && target.startsWith(`./${layer}/`))
    .map(({ file, target }) => [unitOf(file), unitOf(target.slice(2).replace(/\.js$/, ".ts"))])
    .filter(([from, to]) => from !== to);
  expect(new Set(left.flat()).size).toBeGreaterThan(3);
  // Taking away the units that import nothing, or that nothing imports, again and again, leaves only the circles.
  for (let before = -1; before !== left.length; ) {
    before = left.length;
    const [importers, imported] = [0, 1].map((end) => new Set(left.map((edge) => edge[end])));
    left = left.filter(([from, to]) => imported.has(from) && importers.has(to));
  }
  return [...new Set(left.map((edge) => edge.join(" imports ")))];
}

test.each(["shared", "rooms", "src/client"])("no folder in %s/ imports one that imports it back", (layer) => {
  expect(circlesIn(layer, dirname)).toEqual([]);
});

test.each(["shared", "rooms", "src/client"])(
  "no files in %s/ import each other, not even for types",
  (layer) => {
    expect(circlesIn(layer, (file) => file)).toEqual([]);
  },
);

test("rooms/ has at most six loose files", () => {
  const loose = sources.map(({ file }) => file).filter((file) => dirname(file) === "rooms");
  expect(loose).toContain("rooms/map-room.ts");
  expect(loose.length, loose.join(" ")).toBeLessThanOrEqual(6);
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
    "Entity MapError MapRoom OWNER defineMapState loadMap loadMaps mountWorld openPostgresStore openRedisStore openSqliteStore reserveSeat startServer",
  );
  expect(await namesOf("../src/client/index.js")).toBe(
    "GRID_SIZE cellCenter cellOf connect createGuestKey pixelsToUnits unitsToPixels",
  );
  expect(await namesOf("../src/testing/index.js")).toBe("checkStore testWorld");
  expect(await namesOf("../shared/index.js")).toBe(
    "GRID_SIZE Grid JoinErrorCode LeaveCode MAX_REQUEST_DISTANCE MessageType Mover PROTOCOL_VERSION PathValidator REASONS Sides TICK_HZ TICK_MS Terrain World " +
      "cellCenter cellLineBlocked cellOf decodeMoveReq decodePathPacket decodeReply distance encodeMoveReq encodePathPacket " +
      "findPath legPosition lineBlocked normalize pixelsToUnits planRoute smoothPath unitsToPixels",
  );
});
