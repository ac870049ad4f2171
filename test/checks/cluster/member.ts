// One process of the cluster under test. It tells its parent of its rooms, and of everyone who is in them.
import type { WebSocket } from "ws";
import { createLog } from "../../../rooms/base/log.js";
import { pick } from "../../../shared/math/random.js";
import { type Actor, MapRoom, startServer } from "../../../src/index.js";
import { CounterKeeper } from "./counter-keeper.js";
import type { CounterEvent } from "./counter-ledger.js";
import { type Footprint, machineNowMs, type Sighting } from "./ledger.js";
import { ReportFile } from "./report-file.js";
import { mapsOfRelease } from "./ring.js";

export interface RoomReport {
  readonly roomId: string;
  /** Its map and number. */
  readonly channel: string;
  readonly open: boolean;
  readonly atMs: number;
}

export type Report =
  | { readonly sighting: Sighting }
  | { readonly counter: CounterEvent }
  | { readonly footprints: readonly Footprint[] }
  | { readonly room: RoomReport };

const SPEED = 48;
const [redis, store, index, port, release, logLevel, reportPath] = process.argv.slice(2);
const rooms = new Set<MapRoom>();
const reports = new ReportFile<Report>(reportPath);
const report = (message: Report): void => reports.write(message);
const counters = new CounterKeeper((counter) => report({ counter }));

class ReportingRoom extends MapRoom {
  override onReady(): void {
    rooms.add(this);
    this.#reportRoom();
  }

  override onDispose(): void {
    super.onDispose();
    rooms.delete(this);
    this.#reportRoom();
  }

  override onEnter(player: Actor): void {
    this.#report("enter", player);
    counters.entered(player);
  }

  override onExit(player: Actor): void {
    this.#report("exit", player);
    counters.exiting(player);
  }

  override onTick(): void {
    for (const player of this.actors.values()) counters.ticked(player);
    report({ footprints: [...this.actors.values()].map((player) => this.#footprintOf(player)) });
  }

  #reportRoom(): void {
    report({
      room: {
        roomId: this.roomId,
        channel: `${this.map.name} ${this.channel}`,
        open: rooms.has(this),
        atMs: machineNowMs(),
      },
    });
  }

  #report(kind: Sighting["kind"], player: Actor): void {
    report({
      sighting: { ...this.#footprintOf(player), kind, sessionId: player.id, process: Number(index) },
    });
  }

  #footprintOf({ playerId = "", position: { x, y } }: Actor): Footprint {
    return { playerId, map: this.map.name, x, y, atMs: machineNowMs() };
  }
}

// The only order is to cut a connection. It may be one that is in the middle of joining.
process.on("message", () => {
  const sockets = [...rooms].flatMap((room) =>
    [...room.clients].map(({ ref }) => ref as unknown as WebSocket),
  );
  pick(sockets, Math.random)?.terminate();
});
process.on("disconnect", () => process.exit(1));

const { url } = await startServer({
  maps: mapsOfRelease(Number(release)),
  room: ReportingRoom,
  redis,
  store,
  port: Number(port),
  speed: SPEED,
  log: createLog(logLevel === "warn" ? "warn" : "silent"),
});
process.send?.({ url });
