// One server process of the drill. Its game passes coins about, and reports each trade to its parent.
import { randomUUID } from "node:crypto";
import { createLog } from "../../../rooms/base/log.js";
import { pick } from "../../../shared/math/random.js";
import { type Actor, MapRoom, type SavedData, startServer } from "../../../src/index.js";
import { ReportFile } from "../cluster/report-file.js";
import { RING } from "../cluster/ring.js";
import { openStoreAt } from "./databases.js";
import { FIRST_PURSE, type Purse, type Trade } from "./ledger.js";
import { type PlantedFault, troubleWrites } from "./troubled-store.js";

export interface MemberOptions {
  readonly storePlace: string;
  readonly redis: string | undefined;
  readonly port: number;
  readonly reportPath: string;
  readonly logs: boolean;
  readonly planted: PlantedFault | undefined;
}

export type Report = { readonly trade: Trade } | { readonly confirmed: string } | { readonly exit: string };

/** For each player and tick. */
const TRADE_CHANCE = 0.05;
const TRAVEL_CHANCE = 0.01;
const CHEST_SHARE = 0.25;
const SAVE_SHARE = 0.3;
/** Trades with someone who has just left, which must come to nothing. */
const LEAVER_SHARE = 0.02;
const HOUSES = ["red", "green", "blue"];

const options: MemberOptions = JSON.parse(process.argv[2]);
const reports = new ReportFile<Report>(options.reportPath);

class Market extends MapRoom {
  #lastLeaver: Actor | undefined;

  override onReady(): void {
    // A room whose chest cannot be read is not to open.
    void this.saved.data;
    this.clock.setInterval(() => this.#act(), 50);
  }

  override onExit(player: Actor, why: string): void {
    reports.write({ exit: why });
    this.#trade(player, this.#partner());
    this.#lastLeaver = player;
  }

  #act(): void {
    for (const player of this.actors.values()) {
      // Each on a timer of its own, as each would come in a message of its own.
      if (Math.random() < TRADE_CHANCE) this.clock.setTimeout(() => this.#trade(player, this.#partner()), 0);
      if (Math.random() >= TRAVEL_CHANCE) continue;
      const house = { map: RING[0].name, instance: pick(HOUSES, Math.random) };
      void this.travel(player, Math.random() < 0.2 ? house : { map: pick(RING, Math.random).name });
    }
  }

  #partner(): SavedData {
    if (this.#lastLeaver && Math.random() < LEAVER_SHARE) return this.#lastLeaver;
    return (Math.random() >= CHEST_SHARE && pick([...this.actors.values()], Math.random)) || this.saved;
  }

  #trade(one: SavedData, other: SavedData): void {
    if (one === other) return;
    const pair = Math.random() < 0.5 ? [one, other] : [other, one];
    const [from, to] = pair.map(({ data }) => (data as Purse | undefined) ?? FIRST_PURSE);
    const coins = Math.min(from.coins, 1 + Math.floor(Math.random() * 20));
    const id = randomUUID();
    const sides = [from, to].map(({ lastTrade }, index) => ({
      owner: this.#idOf(pair[index]),
      earlierTrade: lastTrade,
    }));
    reports.write({ trade: { id, sides } });
    pair[0].setData({ coins: from.coins - coins, lastTrade: id });
    pair[1].setData({ coins: to.coins + coins, lastTrade: id });
    if (Math.random() >= SAVE_SHARE) return;
    pick(pair, Math.random)
      .save()
      .then(
        () => reports.write({ confirmed: id }),
        () => {},
      );
  }

  #idOf(owner: SavedData): string {
    return (
      (owner as Actor).playerId ?? `room:${JSON.stringify([this.map.name, this.instance ?? this.channel])}`
    );
  }
}

let troubled = false;
process.on("message", (order) => {
  troubled = order === "fail writes";
});
process.on("disconnect", () => process.exit(1));

const store = await openStoreAt(options.storePlace);
troubleWrites(store, () => troubled, options.planted);
const { url } = await startServer({
  maps: RING,
  room: Market,
  store,
  redis: options.redis,
  port: options.port,
  limits: { instanceSeconds: 0 },
  log: createLog(options.logs ? "warn" : "silent"),
});
process.send?.({ url });
