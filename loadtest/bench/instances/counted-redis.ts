import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Redis } from "ioredis";
import { killAtExit, temporaryFolder } from "../../bots/leftovers.js";

export interface CountedRedis {
  readonly url: string;
  readonly client: Redis;
  stop(): Promise<void>;
}

/** A `redis-server` on loopback, with its files in a temporary folder. */
export async function startRedis(): Promise<CountedRedis> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const flags = [
    "--port",
    `${port}`,
    "--bind",
    "127.0.0.1",
    "--dir",
    temporaryFolder(),
    "--appendonly",
    "yes",
  ];
  const child = spawn("redis-server", flags, { stdio: "ignore" });
  const kill = killAtExit(child);
  await once(child, "spawn").catch(({ message }) => {
    throw new Error(`cannot run redis-server: ${message}`);
  });
  const url = `redis://127.0.0.1:${port}`;
  // It is refused until the server listens, and tries again.
  const client = new Redis(url).on("error", () => {});
  await client.ping();
  return {
    url,
    client,
    stop(): Promise<void> {
      client.disconnect();
      return kill();
    },
  };
}

/** The bytes into and out of Redis while `work` runs, less the answer to the first INFO. */
export async function trafficOf(client: Redis, work: () => Promise<unknown>): Promise<number> {
  const total = (stats: string): number =>
    [...stats.matchAll(/^total_net_(?:in|out)put_bytes:(\d+)/gm)].reduce((sum, [, n]) => sum + Number(n), 0);
  const before = await client.info("stats");
  await work();
  return total(await client.info("stats")) - total(before) - before.length;
}
