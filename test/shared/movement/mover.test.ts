import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Grid, Mover, World } from "../../../shared/index.js";
import { oracleBlocked } from "../../support/line-oracle.js";

describe("Mover", () => {
  const grid = Grid.fromRows(["......", ".#....", "......"]);

  test("refuses in the stated order, and keeps its current move", () => {
    const mover = new Mover({ x: 4, y: 12 }, 20, grid);
    expect(mover.request({ x: 4, y: 4 })).toBe("Ok");
    expect(mover.request({ x: 20, y: 12 })).toBe("ThroughWall");
    expect(mover.request({ x: 40, y: 12 })).toBe("GoalTooFar");
    mover.speed = 0;
    expect(mover.request({ x: 40, y: 12 })).toBe("BadSpeed");
    expect(mover.request({ x: Number.NaN, y: 12 })).toBe("NotFinite");
    expect(mover.step(0.05)).toEqual({ x: 0, y: -1 });
  });

  test.each([0, -1, Number.NaN])("does nothing in a step of %d s", (dt) => {
    const mover = new Mover({ x: 0, y: 0 }, 20);
    mover.request({ x: 5, y: 0 });
    expect(mover.step(dt)).toEqual({ x: 0, y: 0 });
    expect(mover.moving).toBe(true);
  });

  test("stops for a goal where it stands", () => {
    const mover = new Mover({ x: 0, y: 0 }, 20);
    mover.request({ x: 5, y: 0 });
    expect(mover.request({ x: 1e-10, y: 0 })).toBe("Ok");
    expect(mover.moving).toBe(false);
  });

  test("is not trapped when rounding lands a step on the corner that its line just misses", () => {
    const mover = new Mover({ x: 4, y: 12 }, Math.sqrt(32), grid);
    expect(mover.request({ x: 12, y: 4 - 2 ** -51 })).toBe("Ok");
    mover.step(1);
    expect([mover.rawX, mover.rawY]).toEqual([8, 8]);
    expect(oracleBlocked(grid, mover.pos, mover.pos)).toBe(false);
    expect(mover.request({ x: 4, y: 4 })).toBe("Ok");
  });
});

describe("World", () => {
  test("steps as lone movers do and lists who moved, ascending, through any adds and removes", () => {
    const expectTogether = ([inWorld, lone]) => expect(inWorld.pos).toEqual({ x: lone.pos.x, y: lone.pos.y });
    const ids = fc.integer({ min: -3, max: 150 });
    const goal = fc.record({ x: fc.integer({ min: -9, max: 9 }), y: fc.integer({ min: -9, max: 9 }) });
    fc.assert(
      fc.property(fc.array(fc.tuple(ids, goal), { minLength: 150, maxLength: 300 }), (actions) => {
        const world = new World();
        const pairs = new Map();
        for (const [id, to] of actions) {
          if (pairs.has(id)) {
            expect(world.remove(id)).toBe(true);
            expectTogether(pairs.get(id));
            pairs.delete(id);
          } else {
            const pair = [0, 1].map(() => new Mover({ x: 0, y: 0 }, 10));
            for (const mover of pair) mover.request(to);
            world.add(id, pair[0]);
            pairs.set(id, pair);
          }
          const moved = [...pairs].filter(([, [, lone]]) => Object.values(lone.step(0.05)).some(Boolean));
          expect(world.stepAll(0.05)).toEqual(moved.map(([each]) => each).sort((a, b) => a - b));
        }
        for (const pair of pairs.values()) expectTogether(pair);
      }),
      { numRuns: 20 },
    );
  });

  test("reuses its buffer, and names a doubled id or mover", () => {
    const world = new World();
    const mover = new Mover({ x: 0, y: 0 }, 1);
    world.add(7, mover);
    expect(world.stepAll(0.05)).toBe(world.stepAll(0.05));
    expect(() => world.add(7, new Mover({ x: 0, y: 0 }, 1))).toThrow("already has a mover 7");
    expect(() => new World().add(1, mover)).toThrow("already in a world");
    expect(world.remove(8)).toBe(false);
  });
});
