import { loadMap } from "truestep";
import { generateDungeon } from "./dungeon.js";
import { GameRoom } from "./room.js";

export const town = loadMap("public/town.tmj");

/** The server and the tests open the same world. */
export const worldOptions = {
  maps: [town],
  generators: { dungeon: generateDungeon },
  room: GameRoom,
  radius: 3,
  // A client gets everyone within this many tiles, at the least.
  aoiBlockCells: 32,
};
