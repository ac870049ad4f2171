import { MapRoom } from "../../rooms/map-room.js";
import type { MapRoomClass } from "../../rooms/mount.js";
import type { Actor } from "../../rooms/zone/actor.js";
import { GRID_SIZE } from "../../shared/math/geometry.js";

const NAMES = [
  "Baker",
  "Miller",
  "Scout",
  "Tinker",
  "Ranger",
  "Bard",
  "Mason",
  "Herbalist",
  "Courier",
  "Fisher",
];
const ROAM_UNITS = 18 * GRID_SIZE;
const LONGEST_REST_MS = 3000;

/** A room class whose maps each have `count` NPCs strolling around their spawns. */
export function roomWithWanderers(count: number, speed: number): MapRoomClass {
  return class WanderersRoom extends MapRoom {
    override onReady(): void {
      for (let index = 0; index < count; index++) {
        const npc = this.spawnNpc({
          name: NAMES[index % NAMES.length],
          speed: speed * (0.4 + 0.4 * Math.random()),
        });
        this.#wander(npc);
      }
    }

    #wander(npc: Actor): void {
      const home = npc.position;
      const offset = (): number => (2 * Math.random() - 1) * ROAM_UNITS;
      const stroll = (): void => {
        if (!npc.moving) npc.walkTo({ x: home.x + offset(), y: home.y + offset() });
        this.clock.setTimeout(stroll, Math.random() * LONGEST_REST_MS);
      };
      stroll();
    }
  };
}
