import { type ChildProcess, fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { CloseCode } from "@colyseus/sdk";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick } from "../../../shared/math/random.js";
import { connect, createGuestKey, type Player } from "../../../src/client/index.js";
import { openRedisStore } from "../../../src/store/redis-store.js";
import { killChild } from "../../support/redis-server.js";
import { audit, machineNowMs, type Sighting } from "./ledger.js";
import type { Report, Step } from "./member.js";
import { HEIGHT, RING, WIDTH } from "./ring.js";

const BEAT_MS = 100;
const SETTLE_TIMEOUT_MS = 45_000;
const MOST_LOST_MS = 5000;
/** Longer than the time between two saves, so that the kill has something saved and something to lose. */
const STROLL_MS = 3000;

/** Two server processes on one Redis, and bots that play on them. Each step throws at the first fault. */
export class Drill {
  readonly #redisUrl: string;
  readonly #children: ChildProcess[] = [];
  readonly #sightings: Sighting[] = [];
  /** Kept only from the end of the crossings. */
  readonly #steps: Step[] = [];
  readonly #bots: Player[] = [];
  readonly #closures: string[] = [];
  #crossing = true;
  #driver: NodeJS.Timeout | undefined;

  constructor(redisUrl: string) {
    this.#redisUrl = redisUrl;
  }

  async start(botCount: number): Promise<string> {
    const urls = await Promise.all([0, 1].map((index) => this.#startMember(index)));
    await Promise.all(
      Array.from({ length: botCount }, async (_, index) => {
        const url = index % 2 ? urls : [...urls].reverse();
        const bot = await connect({ url, map: RING[index % RING.length].name, guestKey: createGuestKey() });
        bot.on("close", ({ cause, message }) => this.#closures.push(`a bot was lost (${cause}): ${message}`));
        this.#bots.push(bot);
      }),
    );
    await this.#settle();
    const mapsOn = (index: number): string[] => [
      ...new Set(this.#sightings.filter(({ process }) => process === index).map(({ map }) => map)),
    ];
    if (mapsOn(0).length === 0 || mapsOn(1).length === 0) throw new Error("all maps opened on one process");
    this.#driver = setInterval(() => this.#driveBots(), BEAT_MS);
    return `${botCount} bots joined; one process runs ${mapsOn(0).join(", ")} and the other ${mapsOn(1).join(", ")}`;
  }

  async crossPortals(seconds: number, cutsPerSecond: number): Promise<string> {
    let cuts = 0;
    const startedMs = performance.now();
    for (let elapsedMs = 0; elapsedMs < seconds * 1000; elapsedMs = performance.now() - startedMs) {
      for (; cuts < (cutsPerSecond * elapsedMs) / 1000; cuts++) this.#cutOne();
      await sleep(BEAT_MS);
    }
    this.#crossing = false;
    for (const bot of this.#bots) bot.stop();
    await sleep(STROLL_MS);
    await this.#settle();
    const { crossings, crossingsBetweenProcesses, rejoins } = audit(this.#sightings);
    if (crossingsBetweenProcesses === 0) throw new Error("no bot crossed from one process to the other");
    return `${crossings} crossings in ${seconds} s (${crossingsBetweenProcesses} between processes), ${cuts} cuts, ${rejoins} fresh joins: nobody duplicated or lost`;
  }

  async killOne(): Promise<string> {
    const everyone = [...audit(this.#sightings).present.values()];
    const { process: doomed } = pick(everyone, Math.random);
    const victims = everyone.filter(({ process }) => process === doomed);
    const store = await openRedisStore(this.#redisUrl);
    const killedAtMs = Date.now();
    let lostMs = 0;
    try {
      await killChild(this.#children[doomed]);
      const atMs = machineNowMs();
      // The dead cannot report, so the saved record stands as each one's exit.
      await Promise.all(
        victims.map(async (victim) => {
          const { record } = await store.load(victim.playerId);
          if (!record) throw new Error(`${victim.playerId} was never saved`);
          // An old record of a player who has stood still since has lost nothing.
          const firstLost = this.#steps.find(
            (step) => step.sessionId === victim.sessionId && step.atMs > record.savedAtMs,
          );
          if (firstLost) lostMs = Math.max(lostMs, killedAtMs - firstLost.atMs);
          this.#sightings.push({ ...victim, kind: "exit", map: record.map, x: record.x, y: record.y, atMs });
        }),
      );
    } finally {
      await store.close();
    }
    if (lostMs > MOST_LOST_MS) throw new Error(`a player lost ${lostMs} ms of walking`);
    await this.#settle();
    return `one process killed: its ${victims.length} players were back on the other in ${((Date.now() - killedAtMs) / 1000).toFixed(1)} s, at their saved positions, having lost at most ${(lostMs / 1000).toFixed(1)} s of walking`;
  }

  async stop(): Promise<void> {
    clearInterval(this.#driver);
    await Promise.all(this.#bots.map((bot) => bot.leave()));
    await Promise.all(this.#children.map(killChild));
  }

  /** Resolves to its URL. */
  #startMember(index: number): Promise<string> {
    const child = fork(new URL("member.js", import.meta.url), [this.#redisUrl, `${index}`]);
    this.#children[index] = child;
    return new Promise((resolve, reject) => {
      child.on("exit", () => reject(new Error("a server process ended while starting")));
      child.on("message", (report: Report) => {
        // Colyseus's metrics for PM2 come over this channel too.
        if ("url" in report) resolve(report.url);
        else if ("sighting" in report) this.#sightings.push(report.sighting);
        else if ("step" in report && !this.#crossing) this.#steps.push(report.step);
      });
    });
  }

  #driveBots(): void {
    for (const bot of this.#bots) {
      if (bot.moving || bot.status !== "connected") continue;
      const inland = 1 + Math.floor(Math.random() * (WIDTH - 2));
      const x = this.#crossing ? pick([0, WIDTH - 1, inland], Math.random) : inland;
      bot.moveTo(cellCenter(x, Math.floor(Math.random() * HEIGHT)));
    }
  }

  /** From the server's side or the bot's, and by preference while a bot is between two maps. */
  #cutOne(): void {
    if (Math.random() < 0.5) {
      pick(this.#children, Math.random).send("cut");
      return;
    }
    const travellers = this.#bots.filter(({ status }) => status === "travelling");
    pick(travellers.length > 0 ? travellers : this.#bots, Math.random).room.connection.close(
      CloseCode.MAY_TRY_RECONNECT,
    );
  }

  /** Waits until the servers have exactly one entity for each bot, and it is the one that the bot plays. */
  async #settle(): Promise<void> {
    for (const deadlineMs = performance.now() + SETTLE_TIMEOUT_MS; ; await sleep(BEAT_MS)) {
      const { faults, present } = audit(this.#sightings);
      const sessions = new Set([...present.values()].map(({ sessionId }) => sessionId));
      const missing = this.#bots.filter(({ id, status }) => status !== "connected" || !sessions.has(id));
      const [fault] = [...this.#closures, ...faults];
      if (!fault && missing.length === 0 && present.size === this.#bots.length) return;
      // One process's report may overtake the other's, so a fault counts only if it stays.
      if (performance.now() < deadlineMs && this.#closures.length === 0) continue;
      throw new Error(fault ?? `${missing.length} bots are lost; the servers have ${present.size} players`);
    }
  }
}
