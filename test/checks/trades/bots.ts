import { setTimeout as sleep } from "node:timers/promises";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick } from "../../../shared/math/random.js";
import { connect, createGuestKey, type Player } from "../../../src/client/index.js";
import { HEIGHT, RING, WIDTH } from "../cluster/ring.js";

const STEP_MS = 200;
/** For each bot and step. */
const LOGOUT_CHANCE = 0.005;
const SECOND_LOGIN_CHANCE = 0.005;

/** Bots that walk, log out and in, and log in a second time. The game does their trading and travelling. */
export class Bots {
  readonly #urls: readonly string[];
  readonly #players: (Player | undefined)[];
  readonly #runs: Promise<void>[];
  #stopped = false;

  constructor(urls: readonly string[], count: number) {
    this.#urls = urls;
    this.#players = Array.from({ length: count });
    this.#runs = this.#players.map((_, index) => this.#play(index, createGuestKey()));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#runs);
  }

  async #play(index: number, guestKey: string): Promise<void> {
    const clients: Player[] = [];
    for (; !this.#stopped; await sleep(STEP_MS)) {
      const player = this.#players[index];
      if (player && Math.random() < LOGOUT_CHANCE) await player.leave();
      if (!player || player.status === "closed" || Math.random() < SECOND_LOGIN_CHANCE) {
        const url = Math.random() < 0.5 ? this.#urls : [...this.#urls].reverse();
        const next = await connect({ url, map: pick(RING, Math.random).name, guestKey }).catch(
          () => undefined,
        );
        if (next) clients.push(next);
        this.#players[index] = next ?? player;
      } else if (!player.moving) {
        player.moveTo(
          cellCenter(Math.floor(Math.random() * WIDTH), 1 + Math.floor(Math.random() * (HEIGHT - 1))),
        );
      }
    }
    await Promise.all(clients.map((client) => client.leave()));
  }
}
