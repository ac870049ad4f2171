import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { killAtExit } from "../../../loadtest/bots/leftovers.js";
import { run } from "../package/commands.js";

/** Where Debian's `wine64` puts its programs. */
const WINE_FOLDER = "/usr/lib/wine";

export interface WindowsProcess {
  readonly child: ChildProcess;
  readonly exited: Promise<number | null>;
  output(): string;
}

/** conda-forge's Node for Windows, in a Wine prefix of its own. */
export class WindowsNode {
  readonly #folder: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #kills: (() => Promise<void>)[] = [];

  constructor(folder: string, major: string) {
    if (!existsSync(join(WINE_FOLDER, "wine64"))) throw new Error("Wine is missing: apt-get install wine64");
    this.#folder = folder;
    // Without those two libraries, Wine does not offer to download Mono and Gecko.
    const quiet = { WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=" };
    this.#env = { PATH: process.env.PATH, HOME: folder, WINEPREFIX: join(folder, "prefix"), ...quiet };
    const flags = `-y -q -c conda-forge --platform win-64 --no-deps nodejs=${major}`.split(" ");
    run(folder, "micromamba", "create", "-p", join(folder, "node"), ...flags);
    this.#wine("wine64", "winecfg", "-v", "win10");
  }

  start(cwd: string, ...args: string[]): WindowsProcess {
    // Node for Windows cannot write to a Unix pipe.
    const file = join(this.#folder, `output-${this.#kills.length}.txt`);
    const descriptor = openSync(file, "a");
    const child = spawn(join(WINE_FOLDER, "wine64"), [join(this.#folder, "node/node.exe"), ...args], {
      cwd,
      env: this.#env,
      stdio: ["ignore", descriptor, descriptor],
    });
    closeSync(descriptor);
    this.#kills.push(killAtExit(child));
    return {
      child,
      exited: once(child, "exit").then(([code]) => code),
      output: () => readFileSync(file, "utf8"),
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.#kills.map((kill) => kill()));
    this.#wine("wineserver", "--wait");
  }

  #wine(program: string, ...args: string[]): void {
    execFileSync(join(WINE_FOLDER, program), args, { env: this.#env, stdio: "ignore", timeout: 300_000 });
  }
}
