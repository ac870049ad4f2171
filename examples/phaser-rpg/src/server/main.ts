import { networkInterfaces } from "node:os";
import express from "express";
import { startServer } from "truestep";
import { town, worldOptions } from "./world.js";

const EVERY_ADDRESS = "0.0.0.0";

for (const warning of town.warnings) console.warn(`town.tmj: ${warning}`);
const host = process.env.TRUESTEP_HOST || EVERY_ADDRESS;
const server = await startServer({
  ...worldOptions,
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
