import { setTimeout as sleep } from "node:timers/promises";
import { CloseCode } from "@colyseus/sdk";
import { systemClock } from "../../../rooms/base/system-clock.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick } from "../../../shared/math/random.js";
import { withDeadline } from "../../../shared/time/clock.js";
import { connect, createGuestKey, type Player } from "../../../src/client/index.js";
import { type Members, SLOTS } from "./members.js";
import { DOOR_COUNT, FIRST_DOOR_X, HEIGHT, mapsOfRelease, RING, WIDTH } from "./ring.js";

const BEAT_MS = 100;
const SETTLE_TIMEOUT_MS = 45_000;
/** Longer than the time between two saves, so that the kill has something saved and something to lose. */
const STROLL_MS = 3000;

export function secondsOf(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** Bots that play on a cluster's processes, and the checks on what becomes of them. Each step throws at the first fault. */
export class Drill {
  readonly #members: Members;
  readonly #bots: Player[] = [];
  readonly #closures: string[] = [];
  #crossing: { readonly sinceMs: number; readonly cutsPerSecond: number; cuts: number } | undefined;
  #driver: NodeJS.Timeout | undefined;

  constructor(members: Members) {
    this.#members = members;
  }

  async start(botCount: number): Promise<string> {
    await Promise.all(SLOTS.map((slot) => this.#members.start(slot)));
    const { urls, sightings } = this.#members;
    await Promise.all(
      Array.from({ length: botCount }, async (_, index) => {
        const url = index % 2 ? urls : [...urls].reverse();
        const bot = await connect({ url, map: RING[index % RING.length].name, guestKey: createGuestKey() });
        bot.on("close", ({ cause, code, message }) =>
          this.#closures.push(`a bot was lost (${cause}, ${code}): ${message}`),
        );
        this.#bots.push(bot);
      }),
    );
    await this.#settle();
    const mapsOn = (index: number): string[] => [
      ...new Set(sightings.filter(({ process }) => process === index).map(({ map }) => map)),
    ];
    if (mapsOn(0).length === 0 || mapsOn(1).length === 0) throw new Error("all maps opened on one process");
    this.#driver = setInterval(() => this.#driveBots(), BEAT_MS);
    return `${botCount} bots joined; one process runs ${mapsOn(0).join(", ")} and the other ${mapsOn(1).join(", ")}`;
  }

  /** The bots cross portals, and connections are cut, for as long as `meanwhile` takes. */
  async crossPortals(cutsPerSecond: number, meanwhile: () => Promise<unknown>): Promise<string> {
    const crossing = { sinceMs: performance.now(), cutsPerSecond, cuts: 0 };
    this.#crossing = crossing;
    await meanwhile();
    const seconds = Math.round((performance.now() - crossing.sinceMs) / 1000);
    this.#crossing = undefined;
    for (const bot of this.#bots) bot.stop();
    await sleep(STROLL_MS);
    await this.#settle();
    const { crossings, crossingsBetweenProcesses, rejoins } = this.#members.audit();
    if (crossingsBetweenProcesses === 0) throw new Error("no bot crossed from one process to the other");
    return `${crossings} crossings in ${seconds} s (${crossingsBetweenProcesses} between processes), ${crossing.cuts} cuts, ${rejoins} fresh joins: nobody duplicated or lost`;
  }

  async killOne(): Promise<string> {
    const everyone = [...this.#members.audit().present.values()];
    const { process: doomed } = pick(everyone, Math.random);
    const victims = everyone.filter(({ process }) => process === doomed);
    const killedAtMs = performance.now();
    await this.#members.kill(this.#members.slotOf(doomed));
    await this.#settle();
    return `one process killed: its ${victims.length} players were back on the other in ${secondsOf(performance.now() - killedAtMs)}, at their saved positions, having lost at most ${secondsOf(this.#members.audit().mostLostMs)} of walking`;
  }

  /** How long it takes until a new player has got onto every map through every process. */
  async timeJoins(mostMs: number): Promise<number> {
    const startedMs = performance.now();
    const join = async (url: string, map: string): Promise<Player> => {
      for (const guestKey = createGuestKey(); ; await sleep(BEAT_MS)) {
        try {
          const player = await connect({ url, map, guestKey });
          if (player.map.name === map) return player;
          this.#closures.push(`a new player who asked for ${map} was put on ${player.map.name}`);
          return player;
        } catch (error) {
          if (performance.now() - startedMs > mostMs) throw error;
        }
      }
    };
    const joins = mapsOfRelease(this.#members.release).flatMap(({ name }) =>
      this.#members.urls.map((url) =>
        withDeadline(systemClock, join(url, name), mostMs, `a join to ${name}`),
      ),
    );
    const players = await Promise.all(joins);
    const tookMs = performance.now() - startedMs;
    await Promise.all(players.map((player) => player.leave()));
    return tookMs;
  }

  /** Waits until every bot has played again, every process is ready, and each channel is one room that Redis lists. */
  async untilHealed(listedRoomIds: () => Promise<string[]>): Promise<void> {
    const away = new Set(this.#bots);
    await this.#untilNoFault(async () => {
      const { faults, present } = this.#members.audit();
      const sessions = new Set([...present.values()].map(({ sessionId }) => sessionId));
      for (const bot of away) if (bot.status === "connected" && sessions.has(bot.id)) away.delete(bot);
      if (faults.length > 0) return faults[0];
      if (away.size > 0) return `${away.size} bots have not come back`;
      const { rooms, urls } = this.#members;
      const twice = rooms.find(
        ({ channel }, index) => rooms.findIndex((room) => room.channel === channel) < index,
      );
      if (twice) return `${twice.channel} is open twice`;
      const [open, listed] = [rooms.map(({ roomId }) => roomId), await listedRoomIds()].map(
        (ids) => `${ids.sort()}`,
      );
      if (open !== listed) return `the rooms ${open} are open, but Redis lists ${listed}`;
      const answers = await Promise.all(urls.map(async (url) => (await fetch(`${url}/readyz`)).text()));
      const unready = answers.find((text) => JSON.parse(text).status !== "ok");
      return unready && `a process is not ready: ${unready}`;
    });
  }

  async stop(): Promise<void> {
    clearInterval(this.#driver);
    await Promise.all(this.#bots.map((bot) => bot.leave()));
    await this.#members.killAll();
  }

  #driveBots(): void {
    const crossing = this.#crossing;
    const doors = Math.min(this.#members.release, DOOR_COUNT);
    for (const bot of this.#bots) {
      if (bot.moving || bot.status !== "connected") continue;
      const inland = 1 + Math.floor(Math.random() * (WIDTH - 2));
      const x = crossing ? pick([0, WIDTH - 1, inland], Math.random) : inland;
      const toAnnex = crossing && doors > 0 && x === inland;
      bot.moveTo(
        toAnnex
          ? cellCenter(FIRST_DOOR_X + doors - 1, 0)
          : cellCenter(x, 1 + Math.floor(Math.random() * (HEIGHT - 1))),
      );
    }
    if (!crossing) return;
    const due = (crossing.cutsPerSecond * (performance.now() - crossing.sinceMs)) / 1000;
    for (; crossing.cuts < due; crossing.cuts++) this.#cutOne();
  }

  /** From the server's side or the bot's, and by preference while a bot is between two maps. */
  #cutOne(): void {
    if (Math.random() < 0.5) {
      this.#members.cutOneConnection(pick(SLOTS, Math.random));
      return;
    }
    const travellers = this.#bots.filter(({ status }) => status === "travelling");
    pick(travellers.length > 0 ? travellers : this.#bots, Math.random).room.connection.close(
      CloseCode.MAY_TRY_RECONNECT,
    );
  }

  /** Waits until the servers have exactly one entity for each bot, and it is the one that the bot plays. */
  #settle(): Promise<void> {
    return this.#untilNoFault(async () => {
      const { faults, present } = this.#members.audit();
      const sessions = new Set([...present.values()].map(({ sessionId }) => sessionId));
      const missing = this.#bots.filter(({ id, status }) => status !== "connected" || !sessions.has(id));
      if (faults.length === 0 && missing.length === 0 && present.size === this.#bots.length) return undefined;
      return faults[0] ?? `${missing.length} bots are lost; the servers have ${present.size} players`;
    });
  }

  /** One process's report may overtake the other's, so a fault counts only if it stays. */
  async #untilNoFault(findFault: () => Promise<string | undefined>): Promise<void> {
    for (const deadlineMs = performance.now() + SETTLE_TIMEOUT_MS; ; await sleep(BEAT_MS)) {
      const [final] = [...this.#members.crashes, ...this.#closures];
      const fault = final ?? (await findFault());
      if (!fault) return;
      if (final || performance.now() > deadlineMs) throw new Error(fault);
    }
  }
}
