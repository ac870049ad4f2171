import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { decodeChunk } from "../../shared/art/chunk.js";
import { loadMap, loadMaps } from "../../src/index.js";
import { artMap, BLUE, GREEN, RED, sheetOf, tileLayer, tilesetOf, writeFiles } from "../support/art-maps.js";
import { openMap } from "../support/maps.js";
import { testServer } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { get, loopback } from "./support.js";

const SECRET = "the password is swordfish";
const SHEET = sheetOf([GREEN]);
const ground = tileLayer("ground", 4, () => 1);
const mapOf = (image) => artMap(4, [tilesetOf(image)], [ground]);

const answerFor = async (server, name, headers = {}) =>
  JSON.parse((await get(server, `/art/map?name=${name}`, headers)).text);
const bytesAt = async (server, path) =>
  Buffer.from(await (await fetch(`${loopback(server)}/art/${path}`)).arrayBuffer());

function town() {
  const folder = tempFolder();
  writeFiles(folder, { "maps/town.tmj": mapOf("../images/tiles.png"), "images/tiles.png": SHEET });
  return { folder, load: () => loadMap(join(folder, "maps/town.tmj")) };
}

test("no map gets the server to hand out a file that is not an image", async () => {
  const folder = tempFolder();
  const secret = join(folder, "secret.txt");
  let fetched = 0;
  const names = {
    parent: "../secret.txt",
    backslashes: "..\\secret.txt",
    absolute: secret,
    disguised: "disguised.png",
    gif: "notes.gif",
    bmp: "notes.bmp",
    svg: "script.svg",
    folder: "folder.png",
    itself: "itself.tmj",
    fileUrl: pathToFileURL(secret).href,
    dataUrl: "data:text/html,<script>alert(1)</script>",
    nul: "../secret.txt\0.png",
    // Making a link takes a privilege on Windows.
    ...(process.platform !== "win32" && { link: "link.png" }),
  };
  writeFiles(folder, {
    "secret.txt": SECRET,
    "maps/disguised.png": SECRET,
    "maps/notes.gif": `GIF89a ${SECRET}`,
    "maps/notes.bmp": `BM ${SECRET}`,
    "maps/script.svg": `<svg xmlns="http://www.w3.org/2000/svg"><script>"${SECRET}"</script></svg>`,
  });
  mkdirSync(join(folder, "maps/folder.png"));
  if (names.link) symlinkSync(secret, join(folder, "maps/link.png"));
  const collection = (image) => [tilesetOf(undefined, 1, { tiles: [{ id: 0, image }] })];
  for (const [name, image] of Object.entries(names))
    writeFiles(folder, { [`maps/${name}.tmj`]: mapOf(image) });
  writeFiles(folder, {
    "maps/layer.tmj": artMap(4, [], [{ type: "imagelayer", name: "sky", image: secret }]),
    "maps/collection.tmj": artMap(4, collection(secret), [ground]),
  });
  const maps = loadMaps([join(folder, "maps")]);
  const server = await testServer({
    maps,
    express: (app) => void app.get("/tiles.png", (_request, response) => response.json(++fetched)),
  });

  const refused = async (name) => {
    const answer = await answerFor(server, name);
    expect(answer, name).toEqual({ why: expect.stringMatching(/^the image ".*" cannot be shown: /) });
    expect(answer.why).not.toContain(folder);
    expect(answer.why).not.toContain(SECRET);
  };
  expect(maps.length).toBe(Object.keys(names).length + 2);
  for (const { name } of maps) await refused(name);
  expect(server.logs.filter(({ message }) => message.includes("art"))).toHaveLength(maps.length);

  writeFiles(folder, { "maps/parent.tmj": mapOf(`${server.url}/tiles.png`) });
  await server.reloadMap(loadMap(join(folder, "maps/parent.tmj")));
  await refused("parent");
  expect(fetched).toBe(0);
});

test("an image is served as it was when checked, and no request names a file", async () => {
  const { folder, load } = town();
  const server = await testServer({ maps: [load()] });
  const { art } = await answerFor(server, "town");
  const path = `images/${art.tilesets[0].image.id}`;
  writeFiles(folder, { "secret.txt": SECRET, "other.txt": SECRET });
  renameSync(join(folder, "other.txt"), join(folder, "images/tiles.png"));

  expect(await bytesAt(server, path)).toEqual(SHEET);
  expect((await get(server, `/art/${path}`)).headers).toMatchObject({
    "content-type": "image/png",
    "x-content-type-options": "nosniff",
  });
  const secret = encodeURIComponent(join(folder, "secret.txt"));
  for (const name of [secret, "..%2F..%2Fsecret.txt", "tiles.png", "town.tmj", "__proto__", "%00"]) {
    for (const route of ["images/", "", `chunks/${name}/`]) {
      expect((await get(server, `/art/${route}${name}`)).status).toBeOneOf([400, 403, 404]);
    }
    expect(decodeChunk(await bytesAt(server, `chunks/${art.version}/${name}`)).tiles.size).toBe(0);
    expect((await answerFor(server, name)).art).toBeUndefined();
  }

  await server.reloadMap(load());
  expect((await answerFor(server, "town")).why).toMatch(/"tiles.png" cannot be shown: it is not a PNG/);
  expect((await get(server, `/art/${path}`)).status).toBe(404);
});

test("hidden layers and objects, their images, and all names and properties stay on the server", async () => {
  const folder = tempFolder();
  const hidden = (more) => tileLayer("swordfish", 4, () => 101, more);
  const object = (more) => ({ name: "swordfish", x: 0, y: 16, properties: { key: SECRET }, ...more });
  const layers = [
    tileLayer("swordfish", 4, () => 1, { properties: { key: SECRET } }),
    hidden({ visible: false }),
    hidden({ opacity: 0 }),
    { type: "group", name: "group", visible: false, layers: [hidden()] },
    { type: "imagelayer", name: "plan", visible: false, image: "secret.png" },
    {
      type: "objectgroup",
      objects: [object({ gid: 1 }), object({ gid: 101, visible: false }), object({ width: 9, height: 9 })],
    },
    { type: "objectgroup", visible: false, objects: [object({ gid: 101 })] },
  ];
  writeFiles(folder, {
    "town.tmj": artMap(4, [tilesetOf("tiles.png"), tilesetOf("secret.png", 101)], layers),
    "open.tmj": mapOf("secret.png"),
    "tiles.png": SHEET,
    "secret.png": sheetOf([RED]),
  });
  const server = await testServer({ maps: [loadMap(join(folder, "town.tmj"))] });
  const { art } = await answerFor(server, "town");
  expect(art.layers.map(({ kind }) => kind)).toEqual(["tiles", "objects"]);
  expect(art.tilesets).toHaveLength(1);
  for (const key of ["0_0", "overview"]) {
    const bytes = await bytesAt(server, `chunks/${art.version}/${key}`);
    const { tiles, objects } = decodeChunk(bytes);
    expect([[...tiles.keys()], objects.length]).toEqual([[0], 1]);
    expect(JSON.stringify(art) + bytes).not.toMatch(/swordfish|\.png/);
  }

  // Not even for someone who knows its id.
  await server.reloadMap({ ...loadMap(join(folder, "open.tmj")), name: "town" });
  const path = `/art/images/${(await answerFor(server, "town")).art.tilesets[0].image.id}`;
  expect((await get(server, path)).status).toBe(200);
  await server.reloadMap(loadMap(join(folder, "town.tmj")));
  expect((await get(server, path)).status).toBe(404);
});

const PROXIED = { "x-forwarded-for": "192.0.2.1" };

test.each([
  [{}, true, false],
  [{ art: false }, false, false],
  [{ trustProxy: ["127.0.0.1"] }, false, false],
  [{ publicAddress: "game.example:2567" }, false, false],
  [{ art: true, trustProxy: ["127.0.0.1"] }, true, true],
])("with %j, art is served directly: %s, through a proxy: %s", async (options, direct, proxied) => {
  const server = await testServer({ maps: [town().load()], ...options });
  const { art, why } = await answerFor(server, "town");
  expect([Boolean(art), why]).toEqual(direct ? [true, undefined] : [false, expect.stringContaining("--art")]);
  expect(Boolean((await answerFor(server, "town", PROXIED)).art)).toBe(proxied);
  const spawnsFor = async (headers) => JSON.parse((await get(server, "/art/spawns?name=town", headers)).text);
  expect([(await spawnsFor()).length > 0, (await spawnsFor(PROXIED)).length > 0]).toEqual([direct, proxied]);
  if (!art) return expect(server.art.filesOf("town")).toEqual([]);
  for (const path of [`images/${art.tilesets[0].image.id}`, `chunks/${art.version}/0_0`]) {
    expect((await get(server, `/art/${path}`, PROXIED)).status).toBe(proxied ? 200 : 404);
  }
});

test("art follows a reload, but not a refused one, and a game's own /art routes come first", async () => {
  const { folder, load } = town();
  const server = await testServer({
    maps: [load(), openMap("field", 8, 8)],
    express: (app) => void app.get("/art/images/hero", (_request, response) => response.send("ours")),
  });
  const version = async () => (await answerFor(server, "town")).art?.version;
  const first = await version();
  await server.reloadMap(load());
  expect(await version()).toBe(first);

  writeFiles(folder, { "images/tiles.png": sheetOf([BLUE]) });
  await expect(server.reloadMap({ ...load(), spawns: [] })).rejects.toThrow();
  expect(await version()).toBe(first);
  await server.reloadMap(load());
  expect(await version()).toMatch(new RegExp(`^(?!${first})\\w+$`));

  rmSync(join(folder, "images/tiles.png"));
  await server.reloadMap(load());
  expect((await answerFor(server, "town")).why).toBe(
    'the image "tiles.png" cannot be shown: no such file or folder',
  );
  expect(server.art.filesOf("town")).toEqual([join(folder, "images/tiles.png")]);
  expect((await answerFor(server, "field")).why).toBe("it was not loaded from a Tiled or LDtk file");
  expect((await get(server, "/art/images/hero")).text).toBe("ours");
});
