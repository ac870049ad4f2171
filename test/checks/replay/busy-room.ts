import type { MapRoomClass } from "../../../rooms/mount.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { Terrain } from "../../../shared/map/terrain.js";
import type { Cell } from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { type Actor, MapRoom } from "../../../src/index.js";

const SPEEDS = [11.3, 24, 32, 47.7, 64, 90];

const RADII = [0, 1.5, 3];
const TERRAIN_KINDS = [
  { name: "swamp", speed: 0.4 },
  { name: "road", speed: 1.5 },
];
const STRIPE_CELLS = 3;

/** The map with diagonal stripes of swamp and road in place of its own terrain. */
export function striped(map: GameMap): GameMap {
  const { width, height, origin } = map.grid;
  const cells = Uint8Array.from(
    { length: width * height },
    (_, index) => Math.floor(((index % width) + Math.floor(index / width)) / STRIPE_CELLS) % 3,
  );
  return { ...map, terrain: new Terrain(width, height, TERRAIN_KINDS, cells, origin) };
}

/** A game that keeps interfering: doors, speeds, roots, stops, teleports, pushes, bodies, terrain and an NPC. */
export function busyRoom(random: Random): MapRoomClass {
  return class BusyRoom extends MapRoom {
    #door: Cell[] = [];

    override onReady(): void {
      this.onArrive(this.spawnNpc({ name: "Guard" }));
    }

    override onEnter(player: Actor): void {
      player.setMaxPace(1.75);
      player.allowDash({ distance: 24, durationMs: 200, cooldownMs: 1000 });
    }

    override onArrive(actor: Actor): void {
      if (!actor.isPlayer) actor.walkTo(this.#anyone().position);
    }

    override onTick(tick: number): void {
      if (tick % TICK_HZ === 0) this.#swingDoor();
      if (tick % 4 === 0) this.#anyone().setSpeed(pick(SPEEDS, random));
      if (tick % TICK_HZ === 5) {
        const actor = this.#anyone();
        // A point fits wherever anyone else does.
        actor.setRadius(0);
        actor.teleport(this.#anyone().position);
      }
      if (tick % TICK_HZ === 2) this.#anyone().push({ x: 40 * random() - 20, y: 40 * random() - 20 }, 300);
      if (tick % TICK_HZ === 7) this.#anyone().setRadius(pick(RADII, random));
      if (tick % TICK_HZ === 13)
        this.#anyone().setTerrainSpeeds({ swamp: pick([0.1, 1], random), road: 1 + random() });
      if (tick % TICK_HZ === 17) this.#anyone().setMaxPace(0.5 + 2 * random());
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
