import { describe, expect, it } from "vitest";
import { Grid } from "../../../shared/map/grid.js";
import { Ground } from "../../../shared/map/ground.js";
import { canWalk, nudgeOffWall, pointBlocked } from "../../../shared/map/line.js";
import { cellCenter, cellOf, distance, lerp } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { cornerPoints } from "../../../shared/movement/claims.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { groundOf, randomGround, randomPoint, randomStandingPoint } from "../../support/ground.js";

const at = (x, y) => ({ x, y });
const RADII = [0, 0, 1, 3.3, 3.99, 4, 5, 7.5, 8, 12, 16];
const legsOf = (from, { corners }) => corners.map((corner, index) => [corners[index - 1] ?? from, corner]);
const centerOf = (point) => cellCenter(cellOf(point).x, cellOf(point).y);

/** The cells under the centre line, by small steps. */
const cellsUnder = (from, walk) =>
  legsOf(from, walk).flatMap(([a, b]) =>
    Array.from({ length: 101 }, (_, step) => cellOf(lerp(a, b, step / 100))),
  );

/** The oracle: every multiple of 4 units that the body can slide to, knowing nothing of nodes. */
function reachableFrom(ground, from) {
  const first = [0, 4]
    .flatMap((dx) => [0, 4].map((dy) => at(Math.floor(from.x / 4) * 4 + dx, Math.floor(from.y / 4) * 4 + dy)))
    .filter((point) => canWalk(ground, from, point));
  const found = new Map(first.map((point) => [`${point.x},${point.y}`, point]));
  for (const point of found.values()) {
    const { x, y } = point;
    for (const next of [at(x + 4, y), at(x - 4, y), at(x, y + 4), at(x, y - 4)]) {
      if (!found.has(`${next.x},${next.y}`) && canWalk(ground, point, next))
        found.set(`${next.x},${next.y}`, next);
    }
  }
  return [...found.values()];
}

function forRandomWalks(
  seed,
  rounds,
  check,
  makeGround = (random) => randomGround(random, pick(RADII, random)),
) {
  const random = seededRandom(seed);
  for (let round = 0; round < rounds; round++) {
    const ground = makeGround(random);
    const from = randomStandingPoint(random, ground);
    if (from) check({ ground, from, to: randomPoint(random, ground), random });
  }
}

describe("planWalk", () => {
  it("is planRoute for a point without terrain", () => {
    const plain = (random) => randomGround(random, 0, { withTerrain: false });
    const check = ({ ground, from, to }) => {
      const { corners } = planRoute(ground.grid, cellOf(from), cellOf(to));
      expect(planWalk(ground, from, to).corners).toEqual(cornerPoints(ground.grid, from, corners));
    };
    forRandomWalks(1, 300, check, plain);
  });

  it("walks clear legs to the nearest place that the body can reach, as doors change", () => {
    const outcomes = new Set();
    forRandomWalks(2, 150, ({ ground, from, to, random }) => {
      for (let round = 0; round < 2 && !pointBlocked(ground, from); round++) {
        const walk = planWalk(ground, from, to);
        const end = walk.corners.at(-1);
        expect(legsOf(from, walk).filter((leg) => !canWalk(ground, ...leg))).toEqual([]);
        expect(walk.corners.filter(({ x, y }) => x % 4 !== 0 || y % 4 !== 0)).toEqual([]);
        const offset = ground.bodyCells % 2 ? 4 : 0;
        const nearest = reachableFrom(ground, from)
          .filter(
            (place) =>
              distance(place, centerOf(to)) === 0 ||
              ((place.x + offset) % 8 === 0 && (place.y + offset) % 8 === 0),
          )
          .reduce((least, place) => Math.min(least, distance(place, centerOf(to))), Infinity);
        expect(walk.reached).toBe(nearest === 0);
        expect(distance(end, centerOf(to))).toBe(nearest);
        outcomes.add(walk.reached);
        const door = cellOf(lerp(from, end, random()));
        ground.grid.setBlocked(door.x, door.y, !ground.grid.blocked(door.x, door.y));
      }
    });
    expect(outcomes.size).toBe(2);
  });

  it("ends on the point itself when asked and able", () => {
    let reached = 0;
    forRandomWalks(3, 150, ({ ground, from, to }) => {
      const walk = planWalk(ground, from, to, { exact: true });
      expect(legsOf(from, walk).filter((leg) => !canWalk(ground, ...leg))).toEqual([]);
      const able = reachableFrom(ground, from).some(
        (place) => distance(place, to) < 6 && canWalk(ground, place, to),
      );
      expect(walk.reached).toBe(able);
      if (able) expect(walk.corners.at(-1)).toEqual(to);
      reached += +able;
    });
    expect(reached).toBeGreaterThan(30);
  });

  it("gives the same end when planned again on the way, or one just as near the target", () => {
    forRandomWalks(4, 200, ({ ground, from, to, random }) => {
      const options = { exact: random() < 0.3 };
      const walk = planWalk(ground, from, to, options);
      const end = walk.corners.at(-1);
      expect(planWalk(ground, end, to, options).corners).toEqual([end]);
      for (const leg of legsOf(from, walk)) {
        const midway = nudgeOffWall(ground, lerp(...leg, random()));
        expect(planWalk(ground, midway, end, { exact: true }).corners.at(-1)).toEqual(end);
        const again = planWalk(ground, midway, to, options).corners.at(-1);
        if (walk.reached) expect(again).toEqual(end);
        else if (!options.exact) expect(distance(again, centerOf(to))).toBe(distance(end, centerOf(to)));
      }
    });
  });

  it.each([
    [3.99, 1],
    [4, 2],
    [5, 2],
    [8, 3],
    [15, 4],
    [16, 5],
  ])("takes a radius of %d through a gap of %d cells, and no narrower one", (radius, cells) => {
    const through = (gap) => {
      const room = Array(6).fill(".".repeat(9));
      const ground = groundOf([...room, `#${".".repeat(gap)}`.padEnd(9, "#"), ...room], radius);
      return planWalk(ground, cellCenter(5, 2), cellCenter(5, 10)).reached;
    };
    expect([through(cells), through(cells - 1)]).toEqual([true, false]);
  });

  it("starts from a gap that the body all but fills", () => {
    const ground = groundOf(["#.#", "#.#", "#.."], 3.99999);
    const from = at(12.000009999, 7);
    const walk = planWalk(ground, from, cellCenter(2, 2));
    expect(walk.reached).toBe(true);
    expect(legsOf(from, walk).filter((leg) => !canWalk(ground, ...leg))).toEqual([]);
  });

  it("takes the road, avoids the swamp, and crosses water only by boat", () => {
    const names = (rows, terrainSpeeds) => {
      const ground = groundOf(rows, 0, terrainSpeeds);
      const walk = planWalk(ground, cellCenter(0, 0), cellCenter(rows[0].length - 1, 0));
      return new Set(cellsUnder(cellCenter(0, 0), walk).map(({ x, y }) => ground.terrain.nameAt(x, y)));
    };
    expect(names(["............", "============"])).toContain("road");
    expect(names(["..~~~..", "......."])).not.toContain("swamp");
    expect(names(["..~~~..", "......."], { swamp: 1 })).toContain("swamp");
    expect(names(["..www..", "......."])).not.toContain("water");
    expect(names(["..www..", "......."], { water: 1 })).toContain("water");
  });

  it("stays on the walker's side of a thin wall", () => {
    const ground = groundOf([".....", "####.", "....."], 2);
    expect(planWalk(ground, cellCenter(0, 0), cellCenter(1, 1)).corners).toEqual([cellCenter(1, 0)]);
    expect(planWalk(ground, cellCenter(0, 2), cellCenter(1, 1)).corners).toEqual([cellCenter(1, 2)]);
  });

  it("fails from where the body does not fit, and heads for any finite target", () => {
    const ground = groundOf(["....", "....", "...."], 5);
    expect(planWalk(ground, at(4, 4), at(12, 12)).reason).toBe("NoPath");
    expect(planWalk(ground, at(12, 12), at(Number.NaN, 0)).reason).toBe("NoPath");
    expect(planWalk(ground, at(8, 8), at(1e300, 4)).corners).toEqual([at(24, 8)]);
  });
});

describe("planWalk with rectangles to avoid", () => {
  const portal = { x: 2, y: 0, width: 1, height: 2 };
  const enters = (from, walk, { x, y, width, height }) =>
    cellsUnder(from, walk).some(
      (cell) => cell.x >= x && cell.x < x + width && cell.y >= y && cell.y < y + height,
    );

  it("goes round, unless there is no way or the rectangle holds an end", () => {
    const crosses = (height, from, to) =>
      enters(from, planWalk(new Ground(new Grid(5, height)), from, to, { avoid: [portal] }), portal);
    expect(crosses(3, cellCenter(0, 0), cellCenter(4, 0))).toBe(false);
    expect(crosses(2, cellCenter(0, 0), cellCenter(4, 0))).toBe(true);
    expect(crosses(3, cellCenter(0, 0), cellCenter(2, 0))).toBe(true);
    expect(crosses(3, cellCenter(2, 0), cellCenter(4, 0))).toBe(true);
  });

  it("finds a way whenever walls in their place would leave one, and leaves the grid as it was", () => {
    let detours = 0;
    forRandomWalks(5, 500, ({ ground, from, to, random }) => {
      const { grid, terrain, radius, factors } = ground;
      const direct = planWalk(ground, from, to);
      const end = direct.corners.at(-1);
      const area = {
        ...cellOf(lerp(...pick(legsOf(from, direct), random), 0.5)),
        width: pick([1, 3], random),
        height: 2,
      };
      const walk = planWalk(ground, from, to, { avoid: [area] });
      expect(walk.corners.at(-1)).toEqual(end);
      expect(legsOf(from, walk).filter((leg) => !canWalk(ground, ...leg))).toEqual([]);
      expect(planWalk(ground, from, to).corners).toEqual(direct.corners);

      const walled = grid.clone();
      for (let y = area.y; y < area.y + area.height; y++) {
        for (let x = area.x; x < area.x + area.width; x++)
          if (grid.contains(x, y)) walled.setBlocked(x, y, true);
      }
      const terrainSpeeds = Object.fromEntries(
        (terrain?.kinds ?? []).map(({ name }, index) => [name, factors[index + 1]]),
      );
      const round = planWalk(new Ground(walled, terrain, { radius, terrainSpeeds }), from, end, {
        exact: true,
      });
      if (!round.reached || enters(to, { corners: [to] }, area)) return;
      detours++;
      expect(enters(from, walk, area)).toBe(false);
    });
    expect(detours).toBeGreaterThan(100);
  });
});
