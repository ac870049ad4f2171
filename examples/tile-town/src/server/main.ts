import { networkInterfaces } from "node:os";
import express from "express";
import { loadMap, startServer } from "truestep";
import { TownRoom } from "./room.js";

const EVERY_ADDRESS = "0.0.0.0";

const land = loadMap("public/land.world");
for (const warning of land.warnings) console.warn(`land.world: ${warning}`);
const host = process.env.TRUESTEP_HOST || EVERY_ADDRESS;
const server = await startServer({
  maps: [land],
  room: TownRoom,
  solid: true,
  // A client gets everyone within this many tiles, at the least.
  aoiBlockCells: 32,
  host,
  express: (app) => void app.use(express.static("dist/page")),
}).catch((error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});

console.log(`listening on ${server.url.replace(EVERY_ADDRESS, "127.0.0.1")}`);
for (const own of host === EVERY_ADDRESS ? Object.values(networkInterfaces()).flat() : []) {
  if (own?.family === "IPv4" && !own.internal)
    console.log(`on a phone in this network, open http://${own.address}:${server.port}`);
}
