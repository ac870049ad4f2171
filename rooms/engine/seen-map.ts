import { distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { standpoint } from "../../shared/movement/motion.js";
import { MARGIN_UNITS } from "../../shared/protocol/interest.js";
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
  const heardTick = othersTick + viewMarginTicks(time.patchIntervalTicks) + EARLY_PATCH_TICKS;
  const surelyHeardTick = Math.min(heardTick - EARLY_PATCH_TICKS, tick);
  const maybeHeardTick = Math.min(heardTick, tick);
  const { x, y } = standpoint(
    player.body.ground,
    sessions.expectedMotion(player),
    Math.max(view.ownTick, tick),
  );
  const own = { x, y };
  const sightUnits = 2 * (host.aoiBlockCellsOn(zone.map) * GRID_SIZE + MARGIN_UNITS);

  const positionOf = (actor: Actor): Point | undefined => {
    if (actor === player) return own;
    if (!(actor instanceof ZoneActor && actor.isOf(zone))) return undefined;
    if (actor.addedAtTick + 1 > heardTick || actor.removedAtTick + 1 <= othersTick) return undefined;
    const drawn = zone.history.positionAt(actor.replica, othersTick);
    if (player.replica.watches?.get(actor.replica)?.was(true, surelyHeardTick, maybeHeardTick)) return drawn;
    if (actor.replica.hiding?.was(false, surelyHeardTick, maybeHeardTick) === false) return undefined;
    return Math.max(Math.abs(drawn.x - x), Math.abs(drawn.y - y)) <= sightUnits ? drawn : undefined;
  };
  return {
    positionOf,
    near(point, radius) {
      checkCircle(point, radius);
      const far = [...zone.history.farMovers.keys(), ...(player.replica.watches?.keys() ?? [])].flatMap(
        ({ key }) => zone.actors.get(key) ?? [],
      );
      const reach = Math.min(radius, distance(point, own) + 2 * sightUnits) + USUAL_TRAVEL_UNITS;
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
