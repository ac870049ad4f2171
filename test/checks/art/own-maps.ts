// Small maps that each show one way of drawing, so that a mistake in it is far more than 1% of the pixels.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashAt } from "../../../src/web/scene/noise.js";
import { pngOf } from "../../support/png.js";

const SIDE = 20;
const KEY_COLOR = [255, 0, 255];

/** Blocks of 4 pixels in unrelated colours, so that no flip or shift of a tile looks like the tile. */
function blocks(width: number, height: number, salt: number, holes?: readonly number[]): Buffer {
  return pngOf(width, height, (x, y) => {
    const luck = (channel: number): number => hashAt(x >> 2, y >> 2, 4 * salt + channel);
    return holes && luck(3) < 0.3 ? holes : [0, 1, 2].map((channel) => 40 + Math.floor(200 * luck(channel)));
  });
}

const IMAGES = {
  "ground.png": blocks(64, 64, 1),
  "spaced.png": blocks(2 + 4 * 19 - 3, 2 + 2 * 19 - 3, 2),
  "large.png": blocks(96, 96, 3, [0, 0, 0, 0]),
  "keyed.png": blocks(64, 32, 4, KEY_COLOR),
  "glass.png": blocks(64, 32, 5, [200, 220, 40, 128]),
  "rock.png": blocks(24, 20, 6),
  "tower.png": blocks(16, 56, 7, [0, 0, 0, 0]),
  "wide.png": blocks(128, 96, 8, [0, 0, 0, 0]),
};

const sheet = (
  image: string,
  width: number,
  height: number,
  more = "",
  inside = "",
  imageMore = "",
): string =>
  `<tileset name="${image}" tilewidth="${width}" tileheight="${height}" ${more}><image source="../images/${image}" ${imageMore}/>${inside}</tileset>`;

const ANIMATIONS = [0, 1, 2, 3].map(
  (id) =>
    `<tile id="${id}"><animation><frame tileid="${id + 4}" duration="100"/><frame tileid="${id + 8}" duration="${100 + 150 * id}"/><frame tileid="${id + 12}" duration="200"/></animation></tile>`,
);

/** A map's nth tileset starts at 100 n + 1. */
const TILESETS = {
  ground: sheet("ground.png", 16, 16),
  spaced: sheet("spaced.png", 16, 16, 'margin="2" spacing="3"'),
  large: sheet("large.png", 32, 48, "", '<tileoffset x="-6" y="10"/>'),
  centred: sheet("large.png", 32, 48, 'objectalignment="center"'),
  keyed: sheet("keyed.png", 16, 16, "", "", 'trans="ff00ff"'),
  glass: sheet("glass.png", 16, 16),
  animated: sheet("ground.png", 16, 16, "", ANIMATIONS.join("")),
  things:
    '<tileset name="things" tilewidth="24" tileheight="56" columns="0"><tile id="0"><image source="../images/rock.png"/></tile><tile id="5"><image source="../images/tower.png"/></tile></tileset>',
};

type Pick = (x: number, y: number) => number;

/** One of `count` tiles from `first`, on this share of the cells. */
const some =
  (first: number, count: number, share = 1): Pick =>
  (x, y) =>
    hashAt(x, y, first + 1) < share ? first + Math.floor(count * hashAt(x, y, first)) : 0;
const flipped =
  (pick: Pick): Pick =>
  (x, y) =>
    pick(x, y) && pick(x, y) + 2 ** 29 * Math.floor(8 * hashAt(x, y, 99));
const thing: Pick = (x, y) => [0, 0, 0, 101, 106][Math.floor(5 * hashAt(x, y))];

function csv(pick: Pick, left: number, top: number, width: number, height: number): string {
  return Array.from({ length: width * height }, (_, at) =>
    pick(left + (at % width), top + Math.floor(at / width)),
  ).join();
}

function layer(pick: Pick, more = 'name="tiles"', width = SIDE, height = SIDE): string {
  return `<layer ${more} width="${width}" height="${height}"><data encoding="csv">${csv(pick, 0, 0, width, height)}</data></layer>`;
}

function chunked(pick: Pick, corners: readonly number[][]): string {
  const chunks = corners.map(
    ([x, y]) => `<chunk x="${x}" y="${y}" width="16" height="16">${csv(pick, x, y, 16, 16)}</chunk>`,
  );
  return `<layer name="tiles" width="${SIDE}" height="${SIDE}"><data encoding="csv">${chunks.join("")}</data></layer>`;
}

function objects(describe: (index: number) => string, more = ""): string {
  const list = Array.from({ length: 40 }, (_, id) => {
    // Steps of 2 keep the anchors of an isometric map on whole pixels.
    const [x, y] = [1, 2].map((salt) => 2 * Math.floor(8 * SIDE * hashAt(id, salt)));
    return `<object id="${id + 1}" x="${x}" y="${y}" ${describe(id)}/>`;
  });
  return `<objectgroup name="objects" ${more}>${list.join("")}</objectgroup>`;
}

function map(tilesets: readonly (keyof typeof TILESETS)[], layers: readonly string[], own = {}): string {
  const fields = {
    orientation: "orthogonal",
    width: SIDE,
    height: SIDE,
    tilewidth: 16,
    tileheight: 16,
    ...own,
  };
  const attributes = Object.entries(fields).map(([name, value]) => `${name}="${value}"`);
  const uses = tilesets.map(
    (name, index) => `<tileset firstgid="${100 * index + 1}" source="sets/${name}.tsx"/>`,
  );
  return `<?xml version="1.0"?><map version="1.8" ${attributes.join(" ")}>${uses.join("")}${layers.join("")}</map>`;
}

const GROUND = layer(some(1, 16));
const ISOMETRIC = { orientation: "isometric", tilewidth: 32 };
const CORNERS = [
  [-32, -16],
  [-16, -16],
  [0, 0],
  [48, 0],
  [48, 64],
];
const sizedAndTurned = (id: number): string =>
  `gid="${101 + (id % 6) + 2 ** 30 * (id % 4)}" width="${id % 3 ? 32 : 64}" height="48" rotation="${90 * (id % 5)}" visible="${id % 7 ? 1 : 0}"`;

const MAPS: Record<string, string> = {
  spacing: map(["spaced"], [layer(some(1, 8))]),
  flips: map(["ground"], [layer(flipped(some(1, 16)))]),
  "large-flipped": map(["ground", "large"], [GROUND, layer(flipped(some(101, 6, 0.2)))]),
  ...Object.fromEntries(
    ["right-down", "right-up", "left-down", "left-up"].map((renderorder) => [
      renderorder,
      map(["large"], [layer(some(1, 6, 0.5))], { renderorder }),
    ]),
  ),
  transparency: map(
    ["ground", "keyed", "glass"],
    [GROUND, layer(some(101, 8, 0.5)), layer(some(201, 8, 0.5))],
  ),
  groups: map(
    ["ground", "large", "spaced"],
    [
      GROUND,
      `<group name="outer" opacity="0.8" offsetx="5" offsety="-7" tintcolor="#ffc080">${layer(some(201, 8, 0.4), 'name="inner" opacity="0.5" offsetx="20" tintcolor="#80ffff"')}${layer(some(101, 6, 0.1))}</group>`,
      `<group name="hidden" visible="0">${layer(some(201, 8))}</group>`,
      layer(some(201, 8), 'name="hidden too" visible="0"'),
    ],
  ),
  roofs: map(
    ["ground", "glass", "keyed"],
    [
      GROUND,
      layer(some(101, 8, 0.6), 'name="Roofs" opacity="0.7"'),
      layer(some(201, 8, 0.5), 'name="later" opacity="0.6"'),
    ],
  ),
  collection: map(["ground", "things"], [GROUND, layer(flipped(thing))]),
  animation: map(["animated"], [layer(some(1, 6))]),
  objects: map(["ground", "large"], [GROUND, objects(sizedAndTurned, 'offsetx="4" opacity="0.9"')]),
  "objects-by-index": map(["ground", "centred"], [GROUND, objects(sizedAndTurned, 'draworder="index"')]),
  templates: map(
    ["ground", "things"],
    [GROUND, objects((id) => (id % 2 ? 'template="sets/tower.tx"' : 'gid="101"'))],
  ),
  "image-layers": map(
    ["keyed"],
    [
      '<imagelayer name="sky" repeatx="1" repeaty="1"><image source="images/ground.png"/></imagelayer>',
      layer(some(1, 8, 0.3)),
      '<imagelayer name="sign" opacity="0.7" tintcolor="#ff8080"><image source="images/wide.png"/></imagelayer>',
    ],
  ),
  oblong: map(["large"], [layer(some(1, 6, 0.5), undefined, 150, 70)], {
    width: 150,
    height: 70,
    tilewidth: 24,
    tileheight: 10,
  }),
  infinite: map(["large"], [chunked(some(1, 6, 0.5), CORNERS)], { infinite: 1 }),
  isometric: map(
    ["large"],
    [
      layer(flipped(some(1, 6, 0.6)), undefined, 70, 30),
      '<imagelayer name="sign"><image source="images/wide.png"/></imagelayer>',
    ],
    { ...ISOMETRIC, width: 70, height: 30 },
  ),
  "isometric-objects": map(
    ["ground", "large"],
    [GROUND, objects(sizedAndTurned, 'draworder="index"')],
    ISOMETRIC,
  ),
};

/** Returns the maps' files. */
export function writeOwnMaps(folder: string): string[] {
  const files: Record<string, string | Buffer> = {
    "sets/tower.tx":
      '<template><tileset firstgid="1" source="things.tsx"/><object gid="6" width="32" height="56"/></template>',
  };
  for (const [name, bytes] of Object.entries(IMAGES)) files[`images/${name}`] = bytes;
  for (const [name, text] of Object.entries(TILESETS)) files[`sets/${name}.tsx`] = text;
  for (const [name, text] of Object.entries(MAPS)) files[`${name}.tmx`] = text;
  for (const inner of ["images", "sets"]) mkdirSync(join(folder, inner), { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return Object.keys(MAPS).map((name) => join(folder, `${name}.tmx`));
}
