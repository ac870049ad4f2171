import type { MapRoomClass } from "../../../rooms/mount.js";
import type { Cell } from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { type Actor, MapRoom } from "../../../src/index.js";

const SPEEDS = [11.3, 24, 32, 47.7, 64, 90];

/** A game that keeps interfering: doors, speed changes, roots, stops, teleports and an NPC. */
export function busyRoom(random: Random): MapRoomClass {
  return class BusyRoom extends MapRoom {
    #door: Cell[] = [];

    override onReady(): void {
      this.onArrive(this.spawnNpc({ name: "Guard" }));
    }

    override onArrive(actor: Actor): void {
      if (!actor.isPlayer) actor.walkTo(this.#anyone().position);
    }

    override onTick(tick: number): void {
      if (tick % TICK_HZ === 0) this.#swingDoor();
      if (tick % 4 === 0) this.#anyone().setSpeed(pick(SPEEDS, random));
      if (tick % TICK_HZ === 5) this.#anyone().teleport(this.#anyone().position);
      if (tick % TICK_HZ === 10) {
        const actor = this.#anyone();
        actor.root();
        this.clock.setTimeout(() => actor.unroot(), 700);
      }
      if (tick % TICK_HZ === 15) {
        const actor = this.#anyone();
        actor.stop();
        this.onArrive(actor);
      }
    }

    /** It shuts on someone, so that they are pushed aside and others' routes are cut. */
    #swingDoor(): void {
      if (this.#door.length > 0) {
        this.openCells(this.#door.splice(0));
        return;
      }
      const { x, y } = this.#anyone().cell;
      this.#door = [-1, 0, 1]
        .map((dx) => ({ x: x + dx, y }))
        .filter((cell) => !this.walls.blocked(cell.x, cell.y));
      this.closeCells(this.#door);
    }

    #anyone(): Actor {
      return pick([...this.actors.values()], random);
    }
  };
}
