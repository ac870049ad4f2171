import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { RawClient } from "../../../loadtest/bots/raw-client.js";
import { percentile } from "../../../loadtest/report/statistics.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { Random } from "../../../shared/math/random.js";
import { moveMessage } from "../../support/raw-messages.js";
import { MAP_NAME } from "./target.js";

const STEP_UNITS = 2 * GRID_SIZE;
const LAST_REPLY_WAIT_MS = 10_000;

/** Honest clients that walk about by MoveReq, and keep count of what becomes of each request. */
export class Bystanders {
  sent = 0;
  /** Replies that came in their turn, with a finite position and without `RateLimited`. */
  answered = 0;
  dropped = 0;
  readonly #latenciesMs: number[] = [];
  readonly #timers: NodeJS.Timeout[] = [];

  async add(url: string, intervalMs: number, random: Random): Promise<void> {
    const client = await RawClient.join(url, MAP_NAME, { name: "Bystander" });
    const waiting: { echo: number; sentAtMs: number }[] = [];
    let position: Point = { x: 0, y: 0 };
    let heading = 0;
    client.closed.then(() => this.dropped++);
    client.onReply = (reply) => {
      const request = waiting.shift();
      if (request?.echo !== reply.echo || reply.reason === "RateLimited") return;
      if (!Number.isFinite(reply.x + reply.y)) return;
      this.answered++;
      this.#latenciesMs.push(performance.now() - request.sentAtMs);
      position = reply;
      if (reply.reason !== "Ok") heading = random() * 2 * Math.PI;
    };
    const step = (): void => {
      heading += random() - 0.5;
      const goal = {
        x: position.x + STEP_UNITS * Math.cos(heading),
        y: position.y + STEP_UNITS * Math.sin(heading),
      };
      waiting.push({ echo: ++this.sent, sentAtMs: performance.now() });
      client.socket.send(moveMessage(goal, this.sent));
    };
    this.#timers.push(setInterval(step, intervalMs));
  }

  /** Stops sending, and waits for the replies that are still due. */
  async stop(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    await holdsWithin(LAST_REPLY_WAIT_MS, () => this.answered >= this.sent);
  }

  describe(): string {
    const at = (percent: number): string => percentile(this.#latenciesMs, percent).toFixed(0);
    return (
      `${this.answered} of ${this.sent} requests answered in order, ${this.dropped} clients dropped; ` +
      `reply after ${at(50)} ms (median), ${at(99)} ms (99th percentile), ${at(100)} ms (longest)`
    );
  }
}
