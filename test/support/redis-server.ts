import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { Redis } from "ioredis";

const PORT_ATTEMPTS = 5;
const DURABLE = ["--appendonly", "yes", "--appendfsync", "always"];

export function hasRedisServer(): boolean {
  return spawnSync("redis-server", ["--version"]).status === 0;
}

/** A `redis-server` of our own on a free loopback port. It keeps its files in `folder`. */
export class RedisServer {
  readonly #folder: string;
  readonly #settings: readonly string[];
  #port = 0;
  #child: ChildProcess | undefined;

  private constructor(folder: string, settings: readonly string[]) {
    this.#folder = folder;
    this.#settings = settings;
  }

  /** `settings` are more flags, such as `--appendonly no`. */
  static async start(folder: string, settings: readonly string[] = []): Promise<RedisServer> {
    const redis = new RedisServer(folder, settings);
    // Redis cannot pick a port itself, and another program may take ours before it does.
    for (let left = PORT_ATTEMPTS; ; left--) {
      redis.#port = await freePort();
      try {
        await redis.launch();
        return redis;
      } catch (error) {
        if (left === 1) throw error;
      }
    }
  }

  get port(): number {
    return this.#port;
  }

  get url(): string {
    return `redis://127.0.0.1:${this.#port}`;
  }

  /** Starts it again after `kill`. It has lost all since its last SAVE, unless it is to `keep` its append-only file. */
  launch({ keep = false } = {}): Promise<void> {
    if (!keep) this.#goBackToSnapshot();
    const flags = ["--port", `${this.#port}`, "--bind", "127.0.0.1", "--dir", this.#folder, "--save", ""];
    const child = spawn("redis-server", [...flags, ...DURABLE, ...this.#settings], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.#child = child;
    return new Promise((resolve, reject) => {
      let output = "";
      child.stdout.on("data", (chunk) => {
        output += chunk;
        if (output.includes("Ready to accept connections")) resolve();
      });
      child.on("error", (error) => reject(new Error(`cannot run redis-server: ${error.message}`)));
      child.on("exit", () => reject(new Error(`redis-server ended: ${output.trim().split("\n").at(-1)}`)));
    });
  }

  kill(): Promise<void> {
    return killChild(this.#child);
  }

  /** Stops and continues it, as a machine that hangs. */
  signal(signal: "SIGSTOP" | "SIGCONT"): void {
    this.#child?.kill(signal);
  }

  /** Redis reads a snapshot as the beginning of an append-only file. */
  #goBackToSnapshot(): void {
    const [snapshot, log, logs] = ["dump.rdb", "appendonly.aof", "appendonlydir"].map((name) =>
      join(this.#folder, name),
    );
    for (const path of [log, logs]) rmSync(path, { recursive: true, force: true });
    if (existsSync(snapshot)) copyFileSync(snapshot, log);
  }
}

/** Runs commands on a connection of their own, and gives their results. */
export async function run(
  redis: { readonly url: string },
  ...commands: readonly [name: string, ...args: (string | number)[]][]
): Promise<unknown[]> {
  const client = new Redis(redis.url);
  try {
    const results = [];
    for (const command of commands) results.push(await client.call(...command));
    return results;
  } finally {
    client.disconnect();
  }
}

/** Runs a script for this long, during which Redis answers BUSY to everyone else. */
export async function keepBusy(redis: RedisServer, forMs: number): Promise<void> {
  const script = `
    local function nowMs() local time = redis.call("TIME") return time[1] * 1000 + time[2] / 1000 end
    local endMs = nowMs() + ARGV[1]
    while nowMs() < endMs do end`;
  await run(redis, ["CONFIG", "SET", "lua-time-limit", 10], ["EVAL", script, 0, forMs]);
}

export async function killChild(child: ChildProcess | undefined): Promise<void> {
  if (child?.kill("SIGKILL")) await once(child, "exit");
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}
