import { setTimeout as sleep } from "node:timers/promises";
import type { MapRoomClass } from "../../../rooms/mount.js";
import { MAX_CATCH_UP_TICKS } from "../../../rooms/pacer.js";
import { TICK_MS, TICK_SECONDS } from "../../../shared/time/ticks.js";
import { type Actor, MapRoom } from "../../../src/index.js";
import { PORTAL_MAPS } from "./course.js";
import type { Odometer } from "./odometer.js";

/** A room that feeds every tick's positions to the odometer with the player's name, for `seconds` each. */
export function measuringRoom(odometers: ReadonlyMap<string, Odometer>, seconds: number): MapRoomClass {
  const exits = new Map<string, { readonly map: string; readonly tickDueMs: number }>();
  let lastReadyAtMs = 0;

  return class MeasuringRoom extends MapRoom {
    /** When the latest tick was due. Time on a map is counted in ticks; this spans the time between two. */
    #tickDueMs = 0;

    override async onReady(): Promise<void> {
      // The two then tick half a tick apart, which is the best case for changing maps.
      if (this.map.name === PORTAL_MAPS[1])
        await sleep(Math.max(0, lastReadyAtMs + TICK_MS / 2 - performance.now()));
      lastReadyAtMs = this.#tickDueMs = performance.now();
    }

    override onEnter({ entity: { name }, position }: Actor): void {
      const exit = exits.get(name) ?? { map: this.map.name, tickDueMs: this.#tickDueMs };
      odometers
        .get(name)
        ?.enter(position, (this.#tickDueMs - exit.tickDueMs) / 1000, exit.map !== this.map.name);
    }

    override onExit({ entity: { name } }: Actor): void {
      exits.set(name, { map: this.map.name, tickDueMs: this.#tickDueMs });
    }

    override onTick(): void {
      this.#tickDueMs += TICK_MS;
      const ticksDue = Math.floor((performance.now() - this.#tickDueMs) / TICK_MS) + 1;
      this.#tickDueMs += Math.max(0, ticksDue - MAX_CATCH_UP_TICKS) * TICK_MS;
      for (const { entity, position } of this.actors.values()) {
        const odometer = odometers.get(entity.name);
        if (odometer && odometer.seconds < seconds) odometer.step(position, TICK_SECONDS);
      }
    }
  };
}
