import { cellCenter, Grid, Terrain } from "../../../shared/index.js";
import { MapRoom } from "../../../src/index.js";
import { openMap } from "../../support/maps.js";
import { openWorld } from "../../support/world.js";

export const ARROW = { speed: 160, range: 120, radius: 1, cooldownMs: 500 };
export const EAST = { x: 1, y: 0 };
export const WEST = { x: -1, y: 0 };

/** A wall down column 30 with a doorway at row 10, a fence down column 8, and a bush from row 15 on. */
export const ROWS = Array.from({ length: 21 }, (_, y) =>
  Array.from({ length: 200 }, (_, x) => {
    if (x === 30 && y !== 10) return "#";
    if (x === 8) return "f";
    return y >= 15 && x >= 10 && x <= 14 ? "b" : ".";
  }).join(""),
);
const LEGEND = { f: { name: "fence", speed: 0 }, b: { name: "bush", conceals: true } };

export const mapOf = (name, rows = ROWS) => ({
  ...openMap(name, 1, 1),
  grid: Grid.fromRows(rows),
  terrain: Terrain.fromRows(rows, LEGEND),
  spawns: [{ name: "", x: 12, y: 4 }],
});

export class Game extends MapRoom {
  log = [];
  refusals = [];

  onEnter(player, { sight, team, at, arrow }) {
    if (at) player.teleport(cellCenter(...at));
    player.setSight(sight);
    player.setTeam(team);
    player.allowShot("arrow", { ...ARROW, ...arrow });
  }

  onShot(shot) {
    this.log.push({ what: "shot", id: shot.id, name: shot.by.entity.name, ...shot.position });
  }

  onHit(shot, target) {
    this.log.push({ what: "hits", id: shot.id, name: target.entity.name, ...shot.position });
  }

  onShotEnd(shot, why) {
    this.log.push({ what: "ends", id: shot.id, name: why, ...shot.position });
  }

  onRefusal(_, refusal) {
    this.refusals.push(refusal);
  }

  /** What has happened since the last call. */
  story() {
    return this.log.splice(0).map(({ what, name, x }) => `${what} ${name} ${Math.round(x)}`);
  }
}

export async function scene(options) {
  const maps = [mapOf("field"), mapOf("cave")];
  const world = await openWorld({ maps, entries: ["field"], room: Game, radius: 3, ...options });
  const room = world.room("field");
  return {
    world,
    room,
    npc: (name, ...at) => room.spawnNpc({ name, at: cellCenter(...at) }),
    /** The player gets `seen`, its shots' events. */
    async join(name, joinOptions = {}, network = undefined, guestKey = undefined) {
      const player = await world.join({ name, joinOptions, network, guestKey });
      const seen = [];
      for (const event of ["shot", "shotEnd"])
        player.on(event, ({ id, by, why, target, position }) =>
          seen.push({ event, id, by, why, target, ...position }),
        );
      await world.step(network ? 40 : 15);
      return Object.assign(player, { seen });
    },
  };
}
