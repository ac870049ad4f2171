import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { keepBusy, RedisServer, run } from "../../support/redis-server.js";
import type { ProxyOrder } from "./proxy-thread.js";

const SYNC_TIMEOUT_MS = 20_000;

/** One address, behind which Redis can be busy, restart or fail over. Each fault has ended when its method resolves. */
export class TroubledRedis {
  readonly #folder: string;
  readonly #servers: RedisServer[] = [];
  #primary!: RedisServer;
  #proxy: Worker | undefined;
  #port = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get url(): string {
    return `redis://127.0.0.1:${this.#port}`;
  }

  async start(): Promise<void> {
    this.#primary = await this.#launch();
    this.#proxy = new Worker(new URL("proxy-thread.js", import.meta.url), { workerData: this.#primary.port });
    [this.#port] = await once(this.#proxy, "message");
  }

  async listedRoomIds(): Promise<string[]> {
    return (await run(this.#primary, ["HKEYS", "roomcaches"]))[0] as string[];
  }

  busy(forMs: number): Promise<void> {
    return keepBusy(this.#primary, forMs);
  }

  async restartEmpty(awayMs: number): Promise<void> {
    await this.#primary.kill();
    await sleep(awayMs);
    this.#switchTo(await this.#launch());
  }

  /** The writes of the last `lagMs` never reach the new primary. The old one is demoted, or goes silent. */
  async failOver(lagMs: number, oldPrimary: "demoted" | "silent"): Promise<void> {
    const old = this.#primary;
    const replica = await this.#launch();
    await run(old, ["CONFIG", "SET", "repl-diskless-sync-delay", "0"]);
    await run(replica, ["REPLICAOF", "127.0.0.1", old.port]);
    const isInSync = async (): Promise<boolean> =>
      String(await run(replica, ["INFO", "replication"])).includes("master_link_status:up");
    if (!(await holdsWithin(SYNC_TIMEOUT_MS, isInSync))) throw new Error("the replica did not catch up");
    await run(replica, ["REPLICAOF", "NO", "ONE"]);
    await sleep(lagMs);
    if (oldPrimary === "silent") this.#tellProxy("silence");
    else await run(old, ["REPLICAOF", "127.0.0.1", replica.port]);
    this.#switchTo(replica);
  }

  async stop(): Promise<void> {
    await Promise.all([this.#proxy?.terminate(), ...this.#servers.map((server) => server.kill())]);
  }

  #switchTo(primary: RedisServer): void {
    this.#primary = primary;
    this.#tellProxy(primary.port);
  }

  #tellProxy(order: ProxyOrder): void {
    this.#proxy?.postMessage(order);
  }

  async #launch(): Promise<RedisServer> {
    const server = await RedisServer.start(await mkdtemp(join(this.#folder, "redis-")));
    this.#servers.push(server);
    return server;
  }
}
