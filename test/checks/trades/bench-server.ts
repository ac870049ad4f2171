// The server of the saving benchmark: the `clicks` case, in which each player's data changes every 5 s.
import { TickMeter } from "../../../loadtest/bench/servers/tick-meter.js";
import { answerCalls } from "../../../loadtest/bench/worker.js";
import { MAP_NAME, mapOf } from "../../../loadtest/bench/workload.js";
import { createLog } from "../../../rooms/base/log.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { type Actor, MapRoom, startServer } from "../../../src/index.js";
import { openStoreAt } from "./databases.js";

const CHANGE_EVERY_TICKS = 5 * TICK_HZ;
/** About 1 KB as JSON. */
const BAG = Array.from({ length: 30 }, (_, index) => ({ item: `item-${index}`, count: index, worn: false }));

class Game extends MapRoom {
  readonly #turns = Array.from({ length: CHANGE_EVERY_TICKS }, (): Actor[] => []);
  #entered = 0;

  override onEnter(player: Actor): void {
    this.#turns[this.#entered++ % CHANGE_EVERY_TICKS].push(player);
  }

  override onTick(tick: number): void {
    for (const player of this.#turns[tick % CHANGE_EVERY_TICKS]) player.setData({ tick, bag: BAG });
  }
}

let meter = new TickMeter();
let countLateTicks = (): number => 0;
let [lateBefore, dataWrites, slowestTickMs] = [0, 0, 0];

const methods = {
  async start(storePlace: string, players: number, hasData: boolean): Promise<string> {
    const store = await openStoreAt(storePlace);
    const save = store.save.bind(store);
    store.save = async (writes) => {
      const applied = await save(writes);
      dataWrites += writes.filter(
        ({ record, dataUnchanged }, at) => applied[at] && record.data && !dataUnchanged,
      ).length;
      return applied;
    };
    const { url, host } = await startServer({
      maps: [mapOf({ name: "clicks", players })],
      room: hasData ? Game : undefined,
      store,
      port: 0,
      accounts: false,
      overloadHandling: false,
      limits: { roomSize: players },
      log: createLog("error"),
      observers: [
        {
          ticked(room, durationMs): void {
            meter.note(room.zone.simulation.tick, durationMs, 1);
            slowestTickMs = Math.max(slowestTickMs, durationMs);
          },
        },
      ],
    });
    countLateTicks = () => host.counters.get(MAP_NAME)?.overruns ?? 0;
    return url;
  },
  beginMeasuring(): void {
    meter = new TickMeter();
    [lateBefore, dataWrites, slowestTickMs] = [countLateTicks(), 0, 0];
  },
  endMeasuring: () => ({
    ...meter.figures(),
    lateTicks: countLateTicks() - lateBefore,
    dataWrites,
    slowestTickMs,
  }),
};

export type SavingMethods = typeof methods;
answerCalls(methods);
