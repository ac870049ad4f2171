// One process of the cluster under test. It tells its parent of everyone who enters or leaves its maps.
import type { WebSocket } from "ws";
import { createLog } from "../../../rooms/base/log.js";
import { pick } from "../../../shared/math/random.js";
import { type Actor, MapRoom, startServer } from "../../../src/index.js";
import { machineNowMs, type Sighting } from "./ledger.js";
import { RING } from "./ring.js";

/** A player has walked into another cell. The time is Unix time, as in the store. */
export interface Step {
  readonly sessionId: string;
  readonly atMs: number;
}

export type Report = { readonly url: string } | { readonly sighting: Sighting } | { readonly step: Step };

const SPEED = 48;
const [redis, index] = process.argv.slice(2);
const rooms = new Set<MapRoom>();
const report = (message: Report): void => void process.send?.(message);

class ReportingRoom extends MapRoom {
  override onReady(): void {
    rooms.add(this);
  }

  override onEnter(player: Actor): void {
    this.#report("enter", player);
  }

  override onExit(player: Actor): void {
    this.#report("exit", player);
  }

  override onCellChange({ id }: Actor): void {
    report({ step: { sessionId: id, atMs: Date.now() } });
  }

  #report(kind: Sighting["kind"], { id, playerId = "", position: { x, y } }: Actor): void {
    const where = { process: Number(index), map: this.map.name, x, y };
    report({ sighting: { kind, playerId, sessionId: id, ...where, atMs: machineNowMs() } });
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

const log = createLog("silent");
report({
  url: (await startServer({ maps: RING, room: ReportingRoom, redis, port: 0, speed: SPEED, log })).url,
});
