import express from "express";
import { startServer } from "truestep";
import { town, worldOptions } from "./world.js";

for (const warning of town.warnings) console.warn(`town.tmj: ${warning}`);
const server = await startServer({
  ...worldOptions,
  port: Number(process.env.PORT ?? 2567),
  express: (app) => void app.use(express.static("dist/page")),
});
console.log(`listening on ${server.url}`);
