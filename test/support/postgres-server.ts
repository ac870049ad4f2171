import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { freePort } from "./redis-server.js";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN_FOLDER = "/usr/lib/postgresql";
const LAUNCH_ATTEMPTS = 5;
export const POSTGRES_PASSWORD = "hunter2";

function programsFolder(): string | undefined {
  const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort().reverse() : [];
  return [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.map((version) => join(DEBIAN_FOLDER, version, "bin")),
  ].find((folder) => existsSync(join(folder, "initdb")));
}

export function hasPostgres(): boolean {
  return programsFolder() !== undefined;
}

/** PostgreSQL refuses to run as root. */
function owner(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  return { uid, gid };
}

/** A PostgreSQL of our own on a free loopback port, in a temporary folder that `close` removes. */
export class PostgresServer {
  readonly #programs: string;
  readonly #folder = mkdtempSync(join(tmpdir(), "truestep-postgres-"));
  readonly #owner = owner();
  readonly #endAtExit = (): void => void this.#child?.kill("SIGQUIT");
  #port = 0;
  #child: ChildProcess | undefined;
  #databaseCount = 0;

  private constructor(programs: string) {
    this.#programs = programs;
  }

  static async start(): Promise<PostgresServer> {
    const programs = programsFolder();
    if (!programs) throw new Error("PostgreSQL is not installed");
    const server = new PostgresServer(programs);
    await server.#initialize();
    // It cannot pick a port itself, and another program may take ours before it does.
    for (let left = LAUNCH_ATTEMPTS; ; left--) {
      server.#port = await freePort();
      try {
        await server.launch();
        return server;
      } catch (error) {
        if (left === 1) throw error;
      }
    }
  }

  get port(): number {
    return this.#port;
  }

  /** Of the database that it begins with. */
  get url(): string {
    return this.#urlOf("postgres");
  }

  /** Makes another, empty database, and returns its URL. */
  async createDatabase(settings = ""): Promise<string> {
    const name = `world${++this.#databaseCount}`;
    await query(this.url, `CREATE DATABASE ${name} ${settings}`);
    return this.#urlOf(name);
  }

  /** Starts it again after `kill` or `stop`. */
  async launch(): Promise<void> {
    const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "shared_buffers=32MB"];
    const flags = ["-D", "data", "-p", `${this.#port}`, ...settings.flatMap((setting) => ["-c", setting])];
    const child = this.#spawn("postgres", flags);
    this.#child = child;
    process.off("exit", this.#endAtExit).on("exit", this.#endAtExit);
    let output = "";
    await new Promise<void>((resolve, reject) => {
      child.stderr?.on("data", (chunk) => {
        output = output.slice(-2000) + chunk;
        if (output.includes("ready to accept connections")) resolve();
      });
      child.on("error", reject).on("exit", () => reject(new Error(`postgres ended: ${output}`)));
    });
  }

  /** A crash: it ends at once with no checkpoint, and recovers from its log at the next `launch`. */
  kill(): Promise<void> {
    return this.#end("SIGQUIT");
  }

  /** An orderly stop, which ends every connection. */
  stop(): Promise<void> {
    return this.#end("SIGINT");
  }

  async close(): Promise<void> {
    await this.kill();
    process.off("exit", this.#endAtExit);
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  async #initialize(): Promise<void> {
    writeFileSync(join(this.#folder, "password"), POSTGRES_PASSWORD);
    if (this.#owner) chownSync(this.#folder, this.#owner.uid, this.#owner.gid);
    const flags = "-D data -U truestep --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync";
    const initdb = this.#spawn("initdb", flags.split(" "));
    const [complaints, [code]] = await Promise.all([initdb.stderr?.toArray(), once(initdb, "exit")]);
    if (code !== 0) throw new Error(`initdb failed: ${complaints?.join("")}`);
  }

  #spawn(program: string, args: readonly string[]): ChildProcess {
    return spawn(join(this.#programs, program), args, {
      cwd: this.#folder,
      stdio: ["ignore", "ignore", "pipe"],
      ...this.#owner,
    });
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    if (this.#child?.kill(signal)) await once(this.#child, "exit");
  }

  #urlOf(database: string): string {
    return `postgres://truestep:${POSTGRES_PASSWORD}@127.0.0.1:${this.#port}/${database}`;
  }
}

/** Runs SQL on a connection of its own, and gives the rows. */
export async function query(
  url: string,
  sql: string,
  values?: unknown[],
): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}
