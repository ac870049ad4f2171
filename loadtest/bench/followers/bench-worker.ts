import { parentPort, workerData } from "node:worker_threads";
import { loadMap } from "../../../src/maps/load.js";
import type { ChaseOptions } from "./chase.js";
import { measureChase, type Side } from "./measure-chase.js";
import { measureSealed, type SealedOptions } from "./measure-sealed.js";

export type BenchJob = { readonly mapFile: string } & (
  | (ChaseOptions & { readonly side: Side })
  | SealedOptions
);

const job = workerData as BenchJob;
const map = loadMap(job.mapFile);
parentPort?.postMessage(await ("side" in job ? measureChase(map, job.side, job) : measureSealed(map, job)));
