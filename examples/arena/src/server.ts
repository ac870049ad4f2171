import { networkInterfaces } from "node:os";
import express from "express";
import { startServer } from "truestep";
import { Grid, Terrain } from "truestep/shared";
import { Arena } from "./room.js";
import { ROWS } from "./rules.js";

const EVERY_ADDRESS = "0.0.0.0";

const map = {
  name: "arena",
  grid: Grid.fromRows(ROWS),
  terrain: Terrain.fromRows(ROWS, {
    "*": { name: "bush", conceals: true },
    "~": { name: "water", speed: 0 },
  }),
  spawns: [{ name: "", x: 3, y: 12 }],
  portals: [],
  tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 } as const,
};
const host = process.env.TRUESTEP_HOST || EVERY_ADDRESS;
const server = await startServer({
  maps: [map],
  room: Arena,
  radius: 3,
  speed: 36,
  limits: { roomSize: 10, guestExpiryDays: 1 },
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
