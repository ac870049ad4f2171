import { setTimeout as sleep } from "node:timers/promises";
import type { MapRoomClass } from "../../../rooms/mount.js";
import { MAX_CATCH_UP_TICKS } from "../../../rooms/timing/pacer.js";
import { cellCenter, GRID_SIZE } from "../../../shared/math/geometry.js";
import { TICK_MS, TICK_SECONDS } from "../../../shared/time/ticks.js";
import { type Actor, MapRoom } from "../../../src/index.js";
import { COURSE_CELLS, GUARD_EVERY_CELLS, LANE_ROW, PORTAL_MAPS, TILE_MAPS } from "./course.js";
import type { Odometer } from "./odometer.js";

/** A room that feeds every tick's positions to the odometer with the player's name, for `seconds` each. */
export function measuringRoom(odometers: ReadonlyMap<string, Odometer>, seconds: number): MapRoomClass {
  const exits = new Map<string, { readonly map: string; readonly tickDueMs: number }>();
  let lastReadyAtMs = 0;
  const runningOdometerOf = ({ entity }: Actor): Odometer | undefined => {
    const odometer = odometers.get(entity.name);
    return odometer && odometer.seconds < seconds ? odometer : undefined;
  };

  return class MeasuringRoom extends MapRoom {
    /** When the latest tick was due. Time on a map is counted in ticks; this spans the time between two. */
    #tickDueMs = 0;

    override async onReady(): Promise<void> {
      for (let x = 0; this.map.name in TILE_MAPS && x < COURSE_CELLS; x += GUARD_EVERY_CELLS)
        this.spawnNpc({ name: "guard", at: cellCenter(x, LANE_ROW + 1), solid: true });
      // The two then tick half a tick apart, which is the best case for changing maps.
      if (this.map.name === PORTAL_MAPS[1])
        await sleep(Math.max(0, lastReadyAtMs + TICK_MS / 2 - performance.now()));
      lastReadyAtMs = this.#tickDueMs = performance.now();
    }

    override onEnter(player: Actor): void {
      const { name } = player.entity;
      const { radius = 0, terrainSpeeds = {}, maxPace = 1, dash } = odometers.get(name)?.rules ?? {};
      player.setRadius(radius);
      player.setTerrainSpeeds(terrainSpeeds);
      player.setMaxPace(maxPace);
      player.allowDash(dash);
      const exit = exits.get(name) ?? { map: this.map.name, tickDueMs: this.#tickDueMs };
      odometers
        .get(name)
        ?.enter(player.position, (this.#tickDueMs - exit.tickDueMs) / 1000, exit.map !== this.map.name);
    }

    override onExit({ entity: { name } }: Actor): void {
      exits.set(name, { map: this.map.name, tickDueMs: this.#tickDueMs });
    }

    override onDash(player: Actor): void {
      runningOdometerOf(player)?.dashed();
    }

    override onBlocked(player: Actor): void {
      runningOdometerOf(player)?.bumped();
    }

    override onTick(tick: number): void {
      this.#tickDueMs += TICK_MS;
      const ticksDue = Math.floor((performance.now() - this.#tickDueMs) / TICK_MS) + 1;
      this.#tickDueMs += Math.max(0, ticksDue - MAX_CATCH_UP_TICKS) * TICK_MS;
      for (const player of this.actors.values()) {
        const odometer = runningOdometerOf(player);
        if (!odometer) continue;
        const { push, retimed } = odometer.rules;
        const { speed, position } = player;
        if (retimed) for (const each of [2 * speed, speed]) player.setSpeed(each);
        odometer.step(position, TICK_SECONDS, player.pace);
        if (push && tick % push.everyTicks === 0 && position.x + push.offset.x > GRID_SIZE) {
          player.push(push.offset, push.ticks * TICK_MS);
          odometer.pushed(push.offset, push.ticks);
        }
      }
    }
  };
}
