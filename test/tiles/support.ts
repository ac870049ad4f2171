import { cellCenter, Sides, TICK_MS } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { terrainMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

export const FRAME_MS = 16;
export const [UP, DOWN, LEFT, RIGHT, NONE] = [
  { x: 0, y: -1 },
  { x: 0, y: 1 },
  { x: -1, y: 0 },
  { x: 1, y: 0 },
  { x: 0, y: 0 },
];

/** Each arrow is a ledge that is crossed only in its direction. */
export const LEDGES = {
  v: { enterFrom: ["up"], exitFrom: ["down"] },
  "^": { enterFrom: ["down"], exitFrom: ["up"] },
  ">": { enterFrom: ["left"], exitFrom: ["right"] },
  "<": { enterFrom: ["right"], exitFrom: ["left"] },
};

/** `terrainMap`, with ledges. */
export function tileMap(rows, fields = {}) {
  const sides = /[v^<>]/.test(rows.join("")) ? Sides.fromRows(rows, LEDGES) : undefined;
  return { ...terrainMap("town", rows), sides, ...fields };
}

export const field = (width, height) =>
  Array.from({ length: height }, (_, y) => (y === 2 ? "..S".padEnd(width, ".") : ".".repeat(width)));

/** A world that notes its hooks in `told`, and whose players note their events in `heard`. */
export async function town(rows, { map, hooks, ...options } = {}) {
  const told = [];
  class Game extends MapRoom {
    onRefusal = (actor, refusal) => told.push({ hook: "refusal", actor, ...refusal });
    onBlocked = (actor, by) => told.push({ hook: "blocked", actor, by });
    onArrive = (actor) => told.push({ hook: "arrive", actor });
  }
  Object.assign(Game.prototype, hooks);
  const maps = [tileMap(rows, map)];
  const world = await openWorld({ maps, room: Game, seed: 5, overloadHandling: false, ...options });
  const room = world.room();
  const run = (ms) => world.step(ms / TICK_MS);
  return {
    world,
    room,
    run,
    told: (hook) => told.filter((each) => each.hook === hook),
    npc: (x, y, fields) => room.spawnNpc({ name: "Npc", at: cellCenter(x, y), ...fields }),
    /** Joins a player under lag at each cell, and lets their clocks settle. */
    async players(...cells) {
      const joined = [];
      for (const [x, y] of cells) {
        const me = await world.join({
          network: LAG,
          guestKey: `a-guest-key-of-player-${world.room().actors.size}`,
        });
        const actor = world.actorOf(me);
        actor.teleport(cellCenter(x, y));
        joined.push({ me, actor, heard: [], goTo: (toX, toY) => me.moveTo(cellCenter(toX, toY)) });
      }
      await run(2500);
      for (const { me, heard } of joined)
        for (const name of ["correction", "refusal", "abandon"])
          me.on(name, (event) => heard.push({ name, ...event }));
      return joined;
    },
    async press(me, direction, ms) {
      me.steer(direction);
      await run(ms);
      me.steer(NONE);
    },
  };
}

/** Whether a position is on the lines of 4 or 8 steps. It shares no code with the rules. */
export function isOnLines({ x, y }, steps) {
  const off = (units) => Math.abs(((((units - 4) % 8) + 12) % 8) - 4);
  return off(x) < 1e-6 || off(y) < 1e-6 || (steps === 8 && Math.abs(off(x) - off(y)) < 1e-6);
}
