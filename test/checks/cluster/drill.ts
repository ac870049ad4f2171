import { setTimeout as sleep } from "node:timers/promises";
import { CloseCode } from "@colyseus/sdk";
import { systemClock } from "../../../rooms/base/system-clock.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick } from "../../../shared/math/random.js";
import { withDeadline } from "../../../shared/time/clock.js";
import { connect, createGuestKey, type Player } from "../../../src/client/index.js";
import { auditCounters } from "./counter-ledger.js";
import { type Members, SLOTS } from "./members.js";
import { DOOR_COUNT, FIRST_DOOR_X, HEIGHT, mapsOfRelease, RING, WIDTH } from "./ring.js";

const BEAT_MS = 100;
const SECOND_LOGIN_CHANCE = 0.2;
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
  readonly #guestKeys: string[] = [];
  /** By index: the bots that are logging in a second time. */
  readonly #loggingIn = new Set<number>();
  /** By index: the clients that a second login has taken the place of. One that is offline does not know yet. */
  readonly #earlierClients: Player[][] = [];
  #secondLogins = 0;
  #wonByEarlierClients = 0;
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
        const guestKey = createGuestKey();
        this.#guestKeys[index] = guestKey;
        this.#watch(await connect({ url, map: RING[index % RING.length].name, guestKey }), index);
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

  /** With `mayLoseUnconfirmed`, a session may begin without the last counts of the one before. */
  checkCounters(mayLoseUnconfirmed: boolean): string {
    const { faults, entries, confirmed, rejected, setBacks } = auditCounters(this.#members.counterEvents);
    if (faults.length > 0) throw new Error(faults[0]);
    if (confirmed === 0) throw new Error("no save was confirmed");
    if (setBacks > 0 && !mayLoseUnconfirmed)
      throw new Error(`${setBacks} sessions began without the data that the one before ended with`);
    return `${confirmed} saves confirmed and ${rejected} rejected, through ${entries} entries with ${this.#secondLogins} second logins (${this.#wonByEarlierClients} undone by a client that was offline): no counter below a confirmed save, no stale write, and ${setBacks} entries without the last unconfirmed counts`;
  }

  /** How long it takes until a new player has got onto every map through every process. */
  async timeJoins(mostMs: number): Promise<number> {
    const startedMs = performance.now();
    let lastRefusal = "none";
    const join = async (url: string, map: string): Promise<Player> => {
      for (const guestKey = createGuestKey(); ; await sleep(BEAT_MS)) {
        try {
          const player = await connect({ url, map, guestKey });
          if (player.map.name === map) return player;
          this.#closures.push(`a new player who asked for ${map} was put on ${player.map.name}`);
          return player;
        } catch (error) {
          lastRefusal = `${(error as { code?: number }).code} ${(error as Error).message}`;
          if (performance.now() - startedMs > mostMs) throw error;
        }
      }
    };
    const joins = mapsOfRelease(this.#members.release).flatMap(({ name }) =>
      this.#members.urls.map((url) =>
        withDeadline(systemClock, join(url, name), mostMs, `a join to ${name}`),
      ),
    );
    const players = await Promise.all(joins).catch((error: Error) => {
      throw new Error(`${error.message} (last refusal: ${lastRefusal})`);
    });
    const tookMs = performance.now() - startedMs;
    await Promise.all(players.map((player) => player.leave()));
    return tookMs;
  }

  /** Waits until every bot has played again, every process is ready, and each channel is one room that Redis lists. */
  async untilHealed(listedRoomIds: () => Promise<string[]>): Promise<void> {
    // By index, since a second login puts another client in a bot's place.
    const away = new Set(this.#bots.keys());
    await this.#untilNoFault(async () => {
      const { faults, present } = this.#members.audit();
      const sessions = new Set([...present.values()].map(({ sessionId }) => sessionId));
      for (const [index, { id, status }] of this.#bots.entries())
        if (status === "connected" && sessions.has(id)) away.delete(index);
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
    this.#loggingIn.clear();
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
    if (Math.random() < SECOND_LOGIN_CHANCE)
      void this.#logInAgain(Math.floor(Math.random() * this.#bots.length));
  }

  #watch(bot: Player, index: number): void {
    this.#bots[index] = bot;
    bot.on("close", ({ cause, code, message }) => {
      if (cause === "replaced" && (this.#loggingIn.has(index) || this.#bots[index] !== bot)) return;
      // A stop clears the holder, and then the store cannot tell which of two clients logged in last.
      const earlier = this.#earlierClients[index]?.find((other) => other.status !== "closed");
      if (cause === "replaced" && earlier) {
        this.#bots[index] = earlier;
        this.#wonByEarlierClients++;
        return;
      }
      this.#closures.push(`a bot was lost (${cause}, ${code}): ${message}`);
    });
  }

  /** Whatever the bot's first client is doing. A login that is refused may have ended that one, so it is tried again. */
  async #logInAgain(index: number): Promise<void> {
    if (this.#loggingIn.has(index)) return;
    const { urls } = this.#members;
    for (this.#loggingIn.add(index); this.#loggingIn.has(index); await sleep(BEAT_MS)) {
      const options = {
        url: Math.random() < 0.5 ? urls : [...urls].reverse(),
        map: RING[0].name,
        guestKey: this.#guestKeys[index],
      };
      const bot = await connect(options).catch(() => undefined);
      if (!bot) continue;
      if (!this.#loggingIn.delete(index)) return bot.leave();
      this.#earlierClients[index] = [this.#bots[index], ...(this.#earlierClients[index] ?? [])];
      this.#watch(bot, index);
      this.#secondLogins++;
      return;
    }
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
      if (this.#loggingIn.size > 0) return "a second login has not got through";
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
