import type { MapRoomClass } from "../../../rooms/mount.js";
import type { ClientSession } from "../../../rooms/session/client-session.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeShoot } from "../../../shared/protocol/shots.js";
import { type Actor, MapRoom } from "../../../src/index.js";
import type { Stage } from "../workload.js";

/** Up to two seconds of flight, over two blocks. */
const BENCH_SHOT = { speed: 128, range: 256, radius: 1, cooldownMs: 0 };
const BENCH_BODY_RADIUS = 3;
/** As at 150 ms round trip, as far as the room grants that. */
const REWIND_TICKS = 5;

/**
 * Keeps the workload's number of shots in flight. The players take turns, and their requests are handed to their
 * sessions here, since the bots do not shoot. All else is as for a real one, the reply and the sockets' writes included.
 */
export function shotRoomClass({
  workload: { shots = 0, players },
  random,
  shots: sums,
}: Stage): MapRoomClass {
  return class ShotRoom extends MapRoom {
    readonly #players: Actor[] = [];
    #flying = 0;
    /** About as many will end in the next tick. */
    #endedLately = 0;
    #serial = 0;

    override onEnter(player: Actor): void {
      player.setRadius(BENCH_BODY_RADIUS);
      if (shots > 0) player.allowShot("arrow", BENCH_SHOT);
      this.#players.push(player);
    }

    override onShot(): void {
      this.#flying++;
    }

    override onShotEnd(): void {
      this.#flying--;
      this.#endedLately++;
    }

    override onTick(tick: number): void {
      sums.flying += this.#flying;
      sums.ticks++;
      if (this.#players.length < players) return;
      // The limit spreads the first shots out, so that they do not end in waves.
      for (let left = Math.min(shots - this.#flying + this.#endedLately, shots / 10); left > 0; left--) {
        const serial = ++this.#serial;
        const session = this.engine.zone.actors.get(this.#players[serial % players].id)
          ?.owner as ClientSession;
        const direction = { x: random() - 0.5, y: random() - 0.5 };
        const request = encodeShoot({
          serial,
          tick,
          viewTick: tick - REWIND_TICKS,
          direction,
          kind: "arrow",
        });
        session?.receive(MessageType.Shoot, request, false);
      }
      this.#endedLately = 0;
    }
  };
}
