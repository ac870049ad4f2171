import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { removeFolder, temporaryFolder } from "../../../loadtest/bots/leftovers.js";
import { pick, type Random, seededRandom } from "../../../shared/math/random.js";
import { secondsOf } from "../cluster/drill.js";
import { ReportFile } from "../cluster/report-file.js";
import { ServerProcess } from "../cluster/server-process.js";
import { Bots } from "./bots.js";
import { Databases, openStoreAt, type StoreName } from "./databases.js";
import { audit, FIRST_PURSE, type Purse, type Trade } from "./ledger.js";
import type { MemberOptions, Report } from "./member.js";
import type { PlantedFault } from "./troubled-store.js";

const RECOVERY_TIMEOUT_MS = 60_000;
const CALM_MS = 1500;

export interface DrillOptions {
  readonly bots: number;
  readonly seconds: number;
  readonly seed: number;
  readonly logs?: true;
  readonly plant?: PlantedFault;
}

/** Resolves when the fault has ended, to what it was. */
type Fault = (slot: number, forMs: (least: number, most: number) => number) => Promise<string>;

/** Bots and chests trade on one store through rounds of faults. SQLite has one process, and the others two. */
export class TradeDrill {
  readonly #store: StoreName;
  readonly #options: DrillOptions;
  readonly #random: Random;
  readonly #folder = temporaryFolder();
  readonly #databases = new Databases(this.#folder);
  readonly #slots: readonly number[];
  readonly #servers: ServerProcess[] = [];
  readonly #urls: string[] = [];
  readonly #reportFiles: ReportFile<Report>[] = [];
  readonly #trades = new Map<string, Trade>();
  readonly #confirmed = new Set<string>();
  readonly #exits: Record<string, number> = {};
  #crash: string | undefined;
  #bots: Bots | undefined;

  constructor(store: StoreName, options: DrillOptions) {
    this.#store = store;
    this.#options = options;
    this.#random = seededRandom(options.seed);
    this.#slots = store === "sqlite" ? [0] : [0, 1];
  }

  /** Throws at the first fault that it finds. */
  async run(print: (line: string) => void): Promise<void> {
    try {
      await this.#databases.start(this.#store);
      await this.#startAll();
      this.#bots = new Bots(this.#urls, this.#options.bots);
      await this.#untilTrading();
      await this.#runFaults(print);
      const { left = 0, replaced = 0, travel = 0 } = this.#exits;
      print(
        `${await this.#killAllAndAudit()}; through ${left} logouts, ${replaced} second logins and ${travel} travels`,
      );
    } finally {
      await Promise.all([this.#bots?.stop(), ...this.#servers.map((server) => server.kill())]);
      await this.#databases.stop();
      for (const file of this.#reportFiles) file.close();
      removeFolder(this.#folder);
    }
  }

  /** Rounds of every fault, each in an order of its own, until the time is up and for one round at least. */
  async #runFaults(print: (line: string) => void): Promise<void> {
    const random = this.#random;
    const forMs = (least: number, most: number): number => Math.round(least + random() * (most - least));
    const faults = this.#faults();
    const endMs = performance.now() + this.#options.seconds * 1000;
    for (let round: Fault[] = [], count = 0; count < faults.length || performance.now() < endMs; count++) {
      if (round.length === 0) round = [...faults];
      const [fault] = round.splice(Math.floor(random() * round.length), 1);
      const what = await fault(pick(this.#slots, random), forMs);
      print(`${what}: all were trading again after ${secondsOf(await this.#untilTrading())}`);
    }
  }

  #faults(): Fault[] {
    const databases = this.#databases;
    const failWrites: Fault = async (_, forMs) => {
      const ms = forMs(3000, 6000);
      for (const server of this.#servers) server.tell("fail writes");
      await sleep(ms);
      for (const server of this.#servers) server.tell("stop failing");
      return `writes failed for ${secondsOf(ms)}`;
    };
    const freeze: Fault = async (slot, forMs) => {
      const ms = forMs(5000, 14_000);
      this.#servers[slot].freeze();
      await sleep(ms);
      this.#servers[slot].wake();
      return `a process frozen for ${secondsOf(ms)}`;
    };
    const killAll: Fault = async () => {
      const outcome = await this.#killAllAndAudit();
      await this.#startAll();
      return `every process killed, and ${outcome}`;
    };
    const killOne: Fault = async (slot, forMs) => {
      await this.#servers[slot].kill();
      await sleep(forMs(0, 3000));
      await this.#start(slot);
      return "a process killed";
    };
    const stopOne: Fault = async (slot) => {
      await this.#servers[slot].stop();
      await this.#start(slot);
      return "a process stopped and started";
    };
    const restartStore: Fault = async (_, forMs) => {
      await databases.restartStore(forMs(0, 4000));
      return "the database crashed and started again";
    };
    const loseRedis: Fault = async (_, forMs) => {
      await databases.restartRedisEmpty(forMs(0, 4000));
      return "Redis restarted empty";
    };
    const ofStore = {
      sqlite: [],
      redis: [killOne, restartStore],
      postgres: [killOne, restartStore, loseRedis],
    };
    return [failWrites, freeze, killAll, stopOne, ...ofStore[this.#store]];
  }

  async #startAll(): Promise<void> {
    await Promise.all(this.#slots.map((slot) => this.#start(slot)));
  }

  async #start(slot: number): Promise<void> {
    const options: MemberOptions = {
      storePlace: this.#databases.storePlace,
      redis: this.#databases.redisUrl,
      port: this.#urls[slot] ? Number(new URL(this.#urls[slot]).port) : 0,
      reportPath: join(this.#folder, `reports-${this.#reportFiles.length}`),
      logs: this.#options.logs ?? false,
      planted: this.#options.plant,
    };
    this.#reportFiles.push(new ReportFile(options.reportPath));
    this.#servers[slot] = new ServerProcess(
      new URL("member.js", import.meta.url),
      [JSON.stringify(options)],
      (what) => {
        this.#crash ??= what;
      },
    );
    this.#urls[slot] = await this.#servers[slot].url;
  }

  /** Until each bot has traded again and had that confirmed, so that no fault can pass by stopping the trade. */
  async #untilTrading(): Promise<number> {
    const startedMs = performance.now();
    this.#readReports();
    const traders = new Set<string>();
    const hasRecovered = await holdsWithin(RECOVERY_TIMEOUT_MS, () => {
      if (this.#crash) throw new Error(this.#crash);
      for (const id of this.#readReports())
        for (const { owner } of this.#trades.get(id)?.sides ?? [])
          if (owner.startsWith("guest:")) traders.add(owner);
      return traders.size === this.#options.bots;
    });
    if (!hasRecovered)
      throw new Error(`${this.#options.bots - traders.size} bots have no confirmed trade any more`);
    const tookMs = performance.now() - startedMs;
    await sleep(CALM_MS);
    return tookMs;
  }

  /** In the middle of their trading. Then nobody writes, and the store can be read as one. */
  async #killAllAndAudit(): Promise<string> {
    await Promise.all(this.#servers.map((server) => server.kill()));
    // The database may still be carrying out their last commands.
    await sleep(500);
    this.#readReports();
    const store = await openStoreAt(this.#databases.storePlace);
    const purses = new Map<string, Purse>();
    for await (const page of store.list?.() ?? [])
      for (const { playerId, record } of page)
        purses.set(playerId, record.data ? JSON.parse(record.data) : FIRST_PURSE);
    await store.close();
    const { faults, stored } = audit(purses, this.#trades, this.#confirmed);
    if (faults.length > 0) throw new Error(`on ${this.#store}, ${faults.join(", and ")}`);
    return `${purses.size} purses have their ${purses.size * FIRST_PURSE.coins} coins after ${stored} stored trades, with all ${this.#confirmed.size} confirmed ones`;
  }

  /** Returns the trades that have been confirmed since the last call. */
  #readReports(): string[] {
    const confirmed: string[] = [];
    for (const report of this.#reportFiles.flatMap((file) => file.readNew())) {
      if ("trade" in report) this.#trades.set(report.trade.id, report.trade);
      else if ("exit" in report) this.#exits[report.exit] = (this.#exits[report.exit] ?? 0) + 1;
      else confirmed.push(report.confirmed);
    }
    for (const id of confirmed) this.#confirmed.add(id);
    return confirmed;
  }
}
