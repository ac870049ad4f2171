import { distance, type Point, samePlace } from "../../shared/math/geometry.js";
import { viewMarginTicks } from "../../shared/time/delay.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { USUAL_TRAVEL_UNITS } from "../replication/leg-history.js";
import type { Sessions } from "../session/sessions.js";
import type { WorldHost } from "../world/host.js";
import type { Actor } from "../zone/actor.js";
import { checkCircle } from "../zone/checks.js";
import { ZoneActor } from "../zone/zone-actor.js";

/** The map as one player's screen showed it. */
export interface SeenMap<A extends Actor = Actor> {
  /** Where the actor was drawn. Nothing if it was out of the player's view, hidden from them, or had yet to appear. */
  positionOf(actor: Actor): Point | undefined;
  /** Everyone drawn within `radius` units of a position who is still on the map, nearest first. */
  near(point: Point, radius: number): A[];
}

/** A patch may come this much earlier than the slowest, by which a client sets its clock for others. */
const EARLY_PATCH_TICKS = 1;

export function seenMap(sessions: Sessions, host: WorldHost, player: ZoneActor): SeenMap<ZoneActor> {
  const { zone, time } = sessions;
  const { tick } = zone.simulation;
  const session = sessions.sessionOf(player);
  const view = session?.viewTime() ?? { othersTick: tick, ownTick: tick };
  const oldestTick = time.exactTick() - host.maxRewindMs / TICK_MS;
  const othersTick = Math.min(Math.max(view.othersTick, oldestTick), tick);
  // An entity is drawn as soon as its patch is there, which is before the time that others are drawn at.
  const heardTick = Math.min(othersTick + viewMarginTicks(time.patchIntervalTicks), tick);
  const maybeHeardTick = Math.min(heardTick + EARLY_PATCH_TICKS, tick);
  const own = player.placeAt(Math.max(view.ownTick, tick), sessions.expectedMotion(player));

  const positionOf = (actor: Actor): Point | undefined => {
    if (actor === player) return own;
    if (!(actor instanceof ZoneActor && actor.isOf(zone))) return undefined;
    const { replica } = actor;
    const drawn = zone.legs.history.positionAt(replica, othersTick);
    // One who walks stays on the screen until that has caught up with the patch in which they left.
    const isWalking = !samePlace(drawn, zone.legs.history.positionAt(replica, heardTick));
    for (
      let patchTick = Math.floor(isWalking ? othersTick - 1 : heardTick);
      patchTick <= maybeHeardTick;
      patchTick++
    )
      if (zone.visibility.hadAt(player.replica, replica, patchTick)) return drawn;
    return undefined;
  };
  return {
    positionOf,
    near(point, radius) {
      checkCircle(point, radius);
      const far = [...zone.legs.history.farMovers.keys()].flatMap(({ key }) => zone.actors.get(key) ?? []);
      const reach = radius + USUAL_TRAVEL_UNITS;
      return [...new Set([...zone.near(point, reach), ...far, ...(player.present ? [player] : [])])]
        .flatMap((actor) => {
          const drawn = positionOf(actor);
          return drawn && distance(point, drawn) <= radius ? [{ actor, away: distance(point, drawn) }] : [];
        })
        .sort((a, b) => a.away - b.away)
        .map(({ actor }) => actor);
    },
  };
}
