import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { WebSocket } from "ws";
import { killAtExit, temporaryFolder } from "../../../loadtest/bots/leftovers.js";
import { systemClock } from "../../../rooms/base/system-clock.js";
import { withDeadline } from "../../../shared/time/clock.js";

const ANSWER_TIMEOUT_MS = 60_000;
/** The page is reached by its address, so Firefox needs no name, and its own services reach nobody. */
const PREFERENCES = 'user_pref("network.dns.disabled", true);\n';

type Answer = ReturnType<typeof JSON.parse>;

/** A headless stock Firefox, driven by WebDriver BiDi. Playwright can drive only its own patched build. */
export class Firefox {
  /** The page's uncaught errors, and those on its console. */
  readonly errors: string[] = [];
  readonly close: () => Promise<void>;
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;

  private constructor(socket: WebSocket, kill: () => Promise<void>) {
    this.#socket = socket;
    this.close = (): Promise<void> => {
      socket.terminate();
      return kill();
    };
    socket.on("message", (text) => {
      const message = JSON.parse(String(text));
      if (message.method === "log.entryAdded" && message.params.level === "error")
        this.errors.push(message.params.text);
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    });
  }

  static async launch(program: string): Promise<Firefox> {
    const profile = temporaryFolder();
    writeFileSync(join(profile, "user.js"), PREFERENCES);
    const args = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"];
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
    const kill = killAtExit(child);
    let output = "";
    const announced = new Promise<string>((resolve, reject) => {
      child.stderr.on("data", (text) => {
        output += text;
        const [, url] = /BiDi listening on (\S+)\n/.exec(output) ?? [];
        if (url) resolve(url);
      });
      child.on("exit", () => reject(new Error(`Firefox ended: ${output}`)));
      child.on("error", () =>
        reject(new Error(`${program} was not found: install it, or set FIREFOX to its path`)),
      );
    });
    const socket = new WebSocket(
      `${await withDeadline(systemClock, announced, ANSWER_TIMEOUT_MS, "Firefox")}/session`,
    );
    await once(socket, "open");
    return new Firefox(socket, kill);
  }

  async send(method: string, params: object): Promise<Answer> {
    const id = ++this.#lastId;
    const answered = new Promise<Answer>((resolve) => this.#waiting.set(id, resolve));
    this.#socket.send(JSON.stringify({ id, method, params }));
    const answer = await withDeadline(systemClock, answered, ANSWER_TIMEOUT_MS, "Firefox");
    if (answer.type === "error") throw new Error(`${method} failed: ${answer.message}`);
    return answer.result;
  }
}
