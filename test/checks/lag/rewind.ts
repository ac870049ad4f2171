import { distance, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import type { NetworkConditions } from "../../../src/client/index.js";
import { type Actor, MapRoom } from "../../../src/index.js";
import { testWorld } from "../../../src/testing/index.js";
import { SCENARIOS } from "./scenarios.js";

export interface RewindResult {
  readonly samples: number;
  /** Between where the client drew someone and where `seenBy` has them. Someone who is missing counts as infinitely far. */
  readonly othersP99Units: number;
  readonly ownP99Units: number;
  /** The same for the server's present position, which is what a game has without `seenBy`. */
  readonly presentP99Units: number;
}

const NPC_COUNT = 12;
const ROAM_UNITS = 10 * GRID_SIZE;

/** A player who keeps turning among NPCs that walk, are pushed and are teleported tells the room what their screen shows. */
export async function measureRewind(
  network: NetworkConditions,
  minutes: number,
  seed: number,
): Promise<RewindResult> {
  const random = seededRandom(seed);
  const around = ({ x, y }: Point, units: number): Point => ({
    x: x + (2 * random() - 1) * units,
    y: y + (2 * random() - 1) * units,
  });
  const errors = { others: [] as number[], own: [] as number[], present: [] as number[] };
  class RewindRoom extends MapRoom {
    override onReady(): void {
      const npcs = Array.from({ length: NPC_COUNT }, () =>
        this.spawnNpc({ name: "Target", speed: 24 + 24 * random() }),
      );
      const home = npcs[0].position;
      this.clock.setInterval(() => {
        for (const npc of npcs) {
          const roll = random();
          if (roll < 0.01) npc.teleport(home);
          else if (roll < 0.04) npc.push(around({ x: 0, y: 0 }, 16), 200);
          else if (roll < 0.3) npc.walkTo(around(home, ROAM_UNITS));
        }
      }, 250);
      this.onMessage("drawn", (client, drawn: [string, number, number][]) => {
        const player = this.actors.get(client.sessionId) as Actor;
        const view = this.seenBy(player);
        for (const [id, x, y] of drawn) {
          const actor = this.actors.get(id) as Actor;
          const seen = view.near({ x, y }, 2 * GRID_SIZE).includes(actor)
            ? view.positionOf(actor)
            : undefined;
          errors[actor === player ? "own" : "others"].push(
            seen ? distance(seen, { x, y }) : Number.POSITIVE_INFINITY,
          );
          if (actor !== player) errors.present.push(distance(actor.position, { x, y }));
        }
      });
    }
  }
  const world = await testWorld({
    maps: [{ ...SCENARIOS["striped terrain"]().map, portals: [] }],
    room: RewindRoom,
    seed,
  });
  const player = await world.join({ network });
  const home = player.position;
  for (const endMs = world.clock.nowMs() + minutes * 60_000; world.clock.nowMs() < endMs; ) {
    if (random() < 0.2) player.moveTo(around(home, ROAM_UNITS));
    await world.step((16 + 200 * random()) / TICK_MS);
    player.send(
      "drawn",
      [player, ...player.others.values()].map(({ id, position }) => [id, position.x, position.y]),
    );
  }
  await world.close();
  const p99 = (values: number[]): number => values.sort((a, b) => a - b)[Math.floor(values.length * 0.99)];
  return {
    samples: errors.others.length,
    othersP99Units: p99(errors.others),
    ownP99Units: p99(errors.own),
    presentP99Units: p99(errors.present),
  };
}
