import fc from "fast-check";
import { expect, test } from "vitest";
import { lineBlocked, pointBlocked } from "../../../shared/map/line.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import { mapOf, openMap } from "../../support/maps.js";
import { runs } from "../../support/runs.js";
import { apart, arena, walled } from "./support.js";

test("whoever is out of range is looked at by the very tick in which they reach it, or are too far", () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const cell = () => [1 + Math.floor(random() * 58), 1 + Math.floor(random() * 58)];
      const { npc, step, zone } = arena(openMap("field", 60, 60));
      const targets = [npc(...cell()), npc(...cell(), { speed: 80 })];
      const chases = Array.from({ length: 4 }, (_, index) => ({
        actor: npc(...cell(), { speed: 20 + 60 * random() }),
        options: { range: 10 + 60 * random(), giveUpDistance: 250 + 200 * random() },
        target: targets[index % 2],
      }));
      // The last one follows a follower.
      chases[3].target = chases[0].actor;
      for (let tick = 0; tick < 200; tick++) {
        for (const { actor, target, options } of chases) if (!actor.following) actor.follow(target, options);
        const anyone = [...zone.actors.values()][Math.floor(random() * zone.actors.size)];
        const roll = random();
        if (roll < 0.1) targets[tick % 2].walkTo(cellCenter(...cell()));
        else if (roll < 0.12) targets[tick % 2].teleport(cellCenter(...cell()));
        else if (roll < 0.17) anyone.setSpeed(10 + 200 * random());
        const wereOut = chases.filter(({ actor }) => !zone.followers.isInRange(actor));
        step();
        for (const { actor, target, options } of wereOut) {
          const units = apart(actor, target);
          expect(zone.followers.isInRange(actor)).toBe(units <= options.range);
          expect(actor.following === undefined).toBe(units > options.giveUpDistance);
        }
      }
    }),
    { numRuns: runs(15) },
  );
});

test("a body that stands touches a wall exactly when a line of no length says so", () => {
  const { npc } = arena(mapOf("gate", walled(12, 12, 6, [3, 4, 5, 9])));
  const coordinate = fc.oneof(
    fc.integer({ min: -16, max: 220 }).map((halves) => halves / 2),
    fc.double({ min: -8, max: 110 }),
    fc.double(),
  );
  const grounds = [0.5, 3, 4, 11].map((radius) => npc(2, 4, { radius }).body.ground);
  fc.assert(
    fc.property(fc.constantFrom(...grounds), coordinate, coordinate, (ground, x, y) => {
      expect(pointBlocked(ground, { x, y })).toBe(lineBlocked(ground, { x, y }, { x, y }));
    }),
    { numRuns: runs(2000) },
  );
});
