import { randomUUID } from "node:crypto";
import type { Point } from "../../shared/math/geometry.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { joinBare } from "./bare-connection.js";
import { Bot } from "./bot.js";
import { type Connection, type ConnectionListener, causeOf, JOIN_TIMEOUT_MS } from "./connection.js";
import { holdsWithin } from "./holds-within.js";
import { KnownRoom } from "./known-room.js";
import { joinWithSdk, type SdkConnection, watchDecoder } from "./sdk-connection.js";
import { addOne, type BotFigures, Tally } from "./tally.js";
import { ViewCheck, type ViewFault } from "./view-check.js";
import type { Gait } from "./walker.js";

const UPDATE_INTERVAL_MS = 10;
const SAMPLE_EVERY_UPDATES = 10;
/** A join takes several turns of a busy server, so few at a time would take minutes for thousands. */
const CONCURRENT_JOINS = 100;
/** Bots set off over this long, and not all in one tick. */
const SET_OFF_MS = 600;
const UNANSWERED_MS = 1000;
const LEAVE_TIMEOUT_MS = 3000;

export interface SwarmOptions {
  readonly url: string;
  readonly map: string;
  readonly gait: Gait;
  /** How many of the bots use the stock SDK and check what they see. At most every second one does. */
  readonly sdkBots: number;
  /** Whether bots have guest keys, so that the server stores them. */
  readonly guestKeys: boolean;
  readonly seed: number;
  /** False if the game hides or reveals actors in ways that the bots cannot know. */
  readonly rangeChecks?: boolean;
  /** The game hides each bot whose number is a multiple of this. */
  readonly hiddenEvery?: number;
  /** How many times slower than real time the server's clock runs. */
  readonly slowdown?: number;
}

/** Many bots on one timer. */
export class Swarm {
  readonly #options: SwarmOptions;
  readonly #bots = new Set<Bot>();
  readonly #rooms = new Map<string, KnownRoom>();
  readonly #tallies: Tally[] = [];
  readonly #timer = setInterval(() => this.#update(), UPDATE_INTERVAL_MS);
  readonly #random;
  /** Those that are leaving included. */
  readonly #connections = new Set<Connection>();
  readonly #hidden = new WeakSet<Bot>();
  #joinCount = 0;
  #sdkCount = 0;
  #updateCount = 0;
  #updatedAtMs = performance.now();
  #walking = false;

  constructor(options: SwarmOptions) {
    this.#options = options;
    this.#random = seededRandom(options.seed);
  }

  get size(): number {
    return this.#bots.size;
  }

  /** Adds bots, and resolves when each knows where it stands. */
  async join(count: number): Promise<void> {
    const joined: Bot[] = [];
    let left = count;
    let failure: unknown;
    const joinInTurn = async (): Promise<void> => {
      while (left-- > 0 && !failure) {
        await this.#joinOne().then(
          (bot) => joined.push(bot),
          (error) => {
            failure ??= error;
          },
        );
      }
    };
    await Promise.all(Array.from({ length: Math.min(count, CONCURRENT_JOINS) }, joinInTurn));
    const { map, url } = this.#options;
    if (failure)
      throw new Error(`bot ${this.size + 1} could not join "${map}" at ${url}: ${causeOf(failure)}`);
    const placed = (): boolean => joined.every((bot) => bot.walker || !this.#bots.has(bot));
    if (!(await holdsWithin(JOIN_TIMEOUT_MS, placed)))
      throw new Error(`the room "${map}" did not answer Hello with its map; is it a Truestep map?`);
  }

  /** Sets everyone walking, and those who join later too. */
  walk(): void {
    this.#walking = true;
    const setOffMs = SET_OFF_MS * (this.#options.slowdown ?? 1);
    for (const bot of this.#bots) bot.startAtMs = performance.now() + this.#random() * setOffMs;
  }

  /** Replaces a random bot with a new one. */
  async replaceOne(how: "leave" | "drop"): Promise<void> {
    const bot: Bot | undefined = pick([...this.#bots], this.#random);
    if (bot && this.#forget(bot)) bot.connection[how]();
    await this.join(1);
  }

  /** Starts a measurement, which the returned function ends. Several may be under way. */
  measure(): () => BotFigures {
    const tally = new Tally();
    this.#tallies.push(tally);
    return () => {
      this.#tallies.splice(this.#tallies.indexOf(tally), 1);
      const overdueMs = performance.now() - UNANSWERED_MS;
      const waiting = [...this.#bots].filter(
        ({ sentAtMs }) => sentAtMs !== undefined && sentAtMs < overdueMs,
      );
      return tally.figures(this.size, waiting.length);
    };
  }

  /** Everyone leaves, so that the server keeps no places for them. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    for (const bot of this.#bots) if (this.#forget(bot)) bot.connection.leave();
    await holdsWithin(LEAVE_TIMEOUT_MS, () => this.#connections.size === 0);
    for (const connection of this.#connections) connection.drop();
  }

  async #joinOne(): Promise<Bot> {
    const { url, map, gait, sdkBots, guestKeys, hiddenEvery } = this.#options;
    const number = ++this.#joinCount;
    const onSdk = number % 2 === 0 && this.#sdkCount < sdkBots;
    if (onSdk) this.#sdkCount++;
    const tallies = this.#tallies;
    let bot: Bot | undefined;
    const listener: ConnectionListener = {
      message: (type, payload) => bot?.receive(type, payload),
      traffic: (receivedBytes, sentBytes) => {
        for (const tally of tallies) {
          tally.bytesDown += receivedBytes;
          tally.bytesUp += sentBytes;
        }
      },
      closed: (why) => {
        if (!bot) return;
        this.#connections.delete(bot.connection);
        if (this.#forget(bot)) for (const tally of tallies) addOne(tally.disconnections, why);
      },
    };
    const options = { name: `Bot ${number}`, guestKey: guestKeys ? randomUUID() : undefined };
    const connection = await (onSdk ? joinWithSdk : joinBare)({ url, map, options }, listener);
    const room = this.#rooms.get(connection.roomId) ?? new KnownRoom(this.#options.slowdown);
    this.#rooms.set(connection.roomId, room);
    bot = new Bot({ connection, room, gait, random: this.#random, tallies });
    if (onSdk) bot.view = this.#checkView(connection as SdkConnection, room);
    if (hiddenEvery && number % hiddenEvery === 0) this.#hidden.add(bot);
    if (this.#walking) bot.startAtMs = 0;
    this.#bots.add(bot);
    this.#connections.add(connection);
    return bot;
  }

  #forget(bot: Bot): boolean {
    if (!this.#bots.delete(bot)) return false;
    if (bot.view) this.#sdkCount--;
    bot.view = undefined;
    if (bot.walker) bot.room.walkers.delete(bot.walker);
    return true;
  }

  #checkView({ room, sessionId }: SdkConnection, known: KnownRoom): ViewCheck {
    const fault = (kind: ViewFault): void => {
      for (const tally of this.#tallies) addOne(tally.viewFaults, kind);
    };
    const view = new ViewCheck({
      ownId: sessionId,
      entities: () => room.state?.entities,
      aoiBlockCells: () =>
        this.#options.rangeChecks === false ? undefined : (known.map?.aoiBlockCells ?? 0),
      othersAt: (tick) => this.#positionsIn(known, tick),
      checked: () => {
        for (const { views } of this.#tallies) views.checks++;
      },
      fault,
    });
    watchDecoder(room, () => fault("decoder error"));
    room.onStateChange(() => view.patched());
    return view;
  }

  *#positionsIn(room: KnownRoom, tick: number): Generator<[string, Point]> {
    for (const bot of this.#bots) {
      const position = bot.room === room && !this.#hidden.has(bot) && bot.certainPositionAt(tick);
      if (position) yield [bot.connection.sessionId, position];
    }
  }

  #update(): void {
    const nowMs = performance.now();
    const bareBotSeconds = (Math.max(0, this.size - this.#sdkCount) * (nowMs - this.#updatedAtMs)) / 1000;
    this.#updatedAtMs = nowMs;
    for (const tally of this.#tallies) tally.bareBotSeconds += bareBotSeconds;
    if (this.#updateCount++ % SAMPLE_EVERY_UPDATES === 0) this.#sample(nowMs);
    for (const bot of this.#bots) bot.update(nowMs);
  }

  #sample(nowMs: number): void {
    let moving = 0;
    let viewers = 0;
    let othersSeen = 0;
    for (const { walker, room, view } of this.#bots) {
      // Moves start on whole ticks, so the samples must not keep one place within the tick.
      if (walker?.movingAt(room.tickAt(nowMs) + Math.random())) moving++;
      if (!walker || !view) continue;
      viewers++;
      othersSeen += view.othersSeen;
    }
    for (const { motionSamples, views } of this.#tallies) {
      motionSamples.all += this.size;
      motionSamples.moving += moving;
      views.samples += viewers;
      views.othersSeen += othersSeen;
    }
  }
}
