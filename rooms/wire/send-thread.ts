import { parentPort, workerData } from "node:worker_threads";
import { Outboxes } from "./outboxes.js";

export interface SendThreadData {
  readonly memory: SharedArrayBuffer;
  readonly sender: number;
}

/** Once, that it runs. After that, each descriptor whose socket has to wait or has failed. */
export type SendThreadNews = "running" | number;

const { memory, sender } = workerData as SendThreadData;
const tell = (news: SendThreadNews): void => parentPort?.postMessage(news);
tell("running");
new Outboxes(memory).sendUntilStopped(sender, tell);
// This ends only the thread, which a timer of a preloaded module would keep alive.
process.exit();
