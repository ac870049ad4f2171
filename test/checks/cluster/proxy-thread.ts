// Redis's address. In the bots' own thread, every command would wait for their work.
import { parentPort, workerData } from "node:worker_threads";
import { TcpProxy } from "../../support/tcp-proxy.js";

/** A port to lead to from now on, or to go silent. */
export type ProxyOrder = number | "silence";

const proxy = await TcpProxy.start(workerData);
parentPort?.on("message", (order: ProxyOrder) =>
  order === "silence" ? proxy.silence() : proxy.moveTo(order),
);
parentPort?.postMessage(proxy.port);
