import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { killAtExit } from "../../../loadtest/bots/leftovers.js";

/** A drill's server, which sends `{ url }` once it listens. */
export class ServerProcess {
  readonly url: Promise<string>;
  /** False while it starts, and from when it is told to halt. */
  running = false;
  readonly #child: ChildProcess;
  readonly #kill: () => Promise<void>;

  constructor(script: URL, args: readonly string[], onCrash: (what: string) => void) {
    const child = fork(script, args);
    this.#child = child;
    this.#kill = killAtExit(child);
    this.url = new Promise((resolve, reject) => {
      child.on("exit", (code) => {
        if (this.running) onCrash(`a server process ended by itself, with code ${code}`);
        reject(new Error("a server process ended while starting"));
      });
      // Colyseus's metrics for PM2 come over this channel too.
      child.on("message", ({ url }: { url?: string }) => {
        if (!url) return;
        this.running = true;
        resolve(url);
      });
    });
  }

  tell(order: string): void {
    if (this.running) this.#child.send(order, () => {});
  }

  kill(): Promise<void> {
    this.running = false;
    return this.#kill();
  }

  freeze(): void {
    this.running = false;
    this.#child.kill("SIGSTOP");
  }

  wake(): void {
    if (!this.#child.kill("SIGCONT")) throw new Error("a server process ended while it was to be frozen");
    this.running = true;
  }

  async stop(): Promise<void> {
    this.running = false;
    this.#child.kill("SIGTERM");
    const [code] = await once(this.#child, "close");
    if (code !== 0) throw new Error(`a server process stopped with code ${code}`);
  }
}
