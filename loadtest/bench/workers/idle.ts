import { setTimeout as sleep } from "node:timers/promises";
import { Grid } from "../../../shared/index.js";
import { MapRoom, startServer } from "../../../src/index.js";
import { cpuMsSince } from "../../report/statistics.js";
import { answerCalls } from "../worker.js";

const SIDE_CELLS = 64;
const NPCS_A_MAP = 10;
const TIMER_MS = 1000;

export type IdleGame = "none" | "timer" | "onTick";

export interface IdleOptions {
  readonly dataFolder: string;
  readonly game: IdleGame;
  readonly maps: number;
  readonly warmUpSeconds: number;
  readonly seconds: number;
}

export interface IdleFigures {
  /** Of one core, for the whole process. */
  readonly cpuShare: number;
  /** Of the room that ticked least. */
  readonly hz: number;
}

const methods = {
  async measure({ dataFolder, game, maps, warmUpSeconds, seconds }: IdleOptions): Promise<IdleFigures> {
    const rooms: MapRoom[] = [];

    class Plain extends MapRoom {
      override onReady(): void {
        rooms.push(this);
      }
    }
    class WithTimer extends Plain {
      calls = 0;

      override onReady(): void {
        super.onReady();
        this.clock.setInterval(() => this.calls++, TIMER_MS);
        for (let x = 1; x <= NPCS_A_MAP; x++) this.spawnNpc({ name: "Guard", at: { x: 40 * x, y: 40 } });
      }
    }
    class WithOnTick extends WithTimer {
      override onTick(): void {
        this.calls++;
      }
    }

    await startServer({
      maps: Array.from({ length: maps }, (_, index) => ({
        name: `map-${index}`,
        grid: new Grid(SIDE_CELLS, SIDE_CELLS),
        spawns: [{ name: "", x: 1, y: 1 }],
        portals: [],
        tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
      })),
      room: { none: Plain, timer: WithTimer, onTick: WithOnTick }[game],
      port: 0,
      data: dataFolder,
      handleSignals: false,
    });
    await sleep(warmUpSeconds * 1000);
    const ticksBefore = rooms.map(({ tick }) => tick);
    const [startedMs, cpuBefore] = [performance.now(), process.cpuUsage()];
    await sleep(seconds * 1000);
    const [elapsedMs, cpuMs] = [performance.now() - startedMs, cpuMsSince(cpuBefore)];
    const ticks = Math.min(...rooms.map(({ tick }, index) => tick - ticksBefore[index]));
    return { cpuShare: cpuMs / elapsedMs, hz: (1000 * ticks) / elapsedMs };
  },
};

export type IdleMethods = typeof methods;
answerCalls(methods);
