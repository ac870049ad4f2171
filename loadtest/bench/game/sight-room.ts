import type { MapRoomClass } from "../../../rooms/mount.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { type Actor, MapRoom } from "../../../src/index.js";
import type { Stage } from "../workload.js";

const ARENA_NPCS = 60;
const NPC_STROLL_UNITS = 64;
const TEAMS = ["red", "blue"];

/** Everyone has a sight of their own. In an arena they are in two teams, and each NPC is in one and has a sight too. */
export function sightRoomClass({ workload, map, random }: Stage): MapRoomClass {
  const isArena = workload.name === "arenas";
  const strollFrom = ({ x, y }: Point): Point => {
    const along = (units: number): number =>
      Math.min(Math.max(units + (2 * random() - 1) * NPC_STROLL_UNITS, 1), map.grid.width * GRID_SIZE - 1);
    return { x: along(x), y: along(y) };
  };
  return class SightRoom extends MapRoom {
    readonly #npcs: Actor[] = [];
    #count = 0;

    override onReady(): void {
      while (isArena && this.#npcs.length < ARENA_NPCS)
        this.#npcs.push(this.#equip(this.spawnNpc({ name: "Minion" })));
    }

    override onEnter(player: Actor): void {
      this.#equip(player);
    }

    override onTick(): void {
      for (const npc of this.#npcs) if (!npc.moving) npc.walkTo(strollFrom(npc.position));
    }

    #equip(actor: Actor): Actor {
      if (workload.sight === undefined) return actor;
      actor.setSight(workload.sight);
      if (isArena) actor.setTeam(TEAMS[this.#count++ % TEAMS.length]);
      return actor;
    }
  };
}
