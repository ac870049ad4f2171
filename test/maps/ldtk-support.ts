import { join } from "node:path";
import { loadMaps } from "../../src/maps/load.js";
import { folderOf } from "./support.js";

const value = (number, identifier, groupUid = 0) => ({
  value: number,
  identifier,
  groupUid,
  color: "#102030",
});

const LAYERS = [
  { uid: 1, identifier: "Things", __type: "Entities", gridSize: 16 },
  {
    uid: 2,
    identifier: "Land",
    __type: "IntGrid",
    gridSize: 16,
    intGridValues: [value(2, "swamp"), value(1, "walls"), value(3, "cliff", 7), value(4, null)],
    intGridValuesGroups: [{ uid: 7, identifier: "Collision" }],
  },
  { uid: 3, identifier: "Paint", __type: "Tiles", gridSize: 16 },
];

const TILESET = {
  ...{ uid: 9, identifier: "Sheet", relPath: "sheet.png", pxWid: 48, pxHei: 16, tileGridSize: 16 },
  enumTags: [{ enumValueId: "Solid", tileIds: [1] }],
  customData: [{ tileId: 2, data: '{"terrain": "bush", "conceals": true}' }],
};

/** The tile of that number on the sheet, at a pixel. */
export const tile = (id, x, y, more = {}) => ({ px: [x, y], src: [16 * id, 0], f: 0, t: id, a: 1, ...more });

export const field = (name, type, given) => ({ __identifier: name, __type: type, __value: given });
export const reference = (name, levelIid, entityIid) => field(name, "EntityRef", { levelIid, entityIid });

/** It fills a tile, and stands on the middle of its bottom edge. */
export const entity = (name, x, y, fieldInstances = [], iid = name) => ({
  ...{ __identifier: name, iid, __pivot: [0.5, 1], __tags: ["thing"], fieldInstances },
  ...{ px: [16 * x + 8, 16 * y + 16], width: 16, height: 16 },
});

/** Rows are of IntGrid values, with `.` for none. Its iid is its name. */
export function level(name, rows, { at = [0, 0], entities = [], tiles = [], land = {}, ...more } = {}) {
  const [width, height] = [rows[0].length, rows.length];
  const layer = ({ uid, identifier, __type }, fields) => ({
    ...{ __identifier: identifier, __type, layerDefUid: uid, __cWid: width, __cHei: height, __gridSize: 16 },
    ...fields,
  });
  return {
    ...{
      identifier: name,
      iid: name,
      worldX: 16 * at[0],
      worldY: 16 * at[1],
      pxWid: 16 * width,
      pxHei: 16 * height,
    },
    __bgColor: "#405060",
    layerInstances: [
      layer(LAYERS[0], { entityInstances: entities }),
      layer(LAYERS[1], { intGridCsv: [...rows.join("")].map((cell) => Number(cell) || 0), ...land }),
      layer(LAYERS[2], { gridTiles: tiles, __tilesetDefUid: 9 }),
    ],
    ...more,
  };
}

export const project = (levels, more = {}) => ({
  ...{ jsonVersion: "1.5.3", bgColor: "#000000", defaultGridSize: 16, worldLayout: "Free", worlds: [] },
  defs: { layers: LAYERS, tilesets: [TILESET], entities: [] },
  levels,
  ...more,
});

export const projectFiles = (json, more = {}) => ({ "game.ldtk": JSON.stringify(json), ...more });

export const mapsOf = (json, options?, more = {}) =>
  loadMaps([join(folderOf(projectFiles(json, more)), "game.ldtk")], options);
