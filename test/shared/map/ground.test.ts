import { describe, expect, it } from "vitest";
import { nearestFreeCell } from "../../../shared/map/free-cell.js";
import { Grid } from "../../../shared/map/grid.js";
import { Ground, Grounds } from "../../../shared/map/ground.js";
import { canWalk, lineBlocked, lineGrazes, nudgeOffWall, pointBlocked } from "../../../shared/map/line.js";
import { nearestPlace, placeIn } from "../../../shared/map/place.js";
import { checkRadius, checkTerrainSpeeds, DEFAULT_PROFILE } from "../../../shared/map/profile.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { cellCenter, cellOf, distance, lerp } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { groundOf, LEGEND, randomGround, randomPoint, randomStandingPoint } from "../../support/ground.js";
import { oracleBlocked } from "../../support/line-oracle.js";

const at = (x, y) => ({ x, y });

describe("Terrain", () => {
  it("names cells, counting from its origin", () => {
    const terrain = Terrain.fromRows(
      [".~", "s,"],
      { ...LEGEND, s: LEGEND["~"], ",": { name: "grass" } },
      at(-1, 5),
    );
    expect(terrain.kinds).toEqual([...Object.values(LEGEND), { name: "grass", speed: 1 }]);
    const cells = [at(-1, 5), at(0, 5), at(-1, 6), at(0, 6), at(1, 5)];
    expect(cells.map(({ x, y }) => terrain.nameAt(x, y))).toEqual([
      undefined,
      "swamp",
      "swamp",
      "grass",
      undefined,
    ]);
  });

  const mud = (speed) => ({ name: "mud", speed });
  const manyKinds = Array.from({ length: 256 }, (_, index) => ({ name: `kind ${index}`, speed: 1 }));
  it.each([
    [() => Terrain.fromRows(["m"], { m: mud(-1) }), /"mud".*got -1/],
    [() => Terrain.fromRows(["m"], { m: mud(Number.NaN) }), /"mud".*got NaN/],
    [() => Terrain.fromRows(["m"], { m: mud(0.5), n: mud(2) }), /"mud" has two speeds, 0.5 and 2/],
    [() => Terrain.fromRows(["m"], { mud: mud(1) }), /one character, got "mud"/],
    [() => Terrain.fromRows(["m"], { m: { name: "" } }), /name must be text/],
    [() => Terrain.fromRows(["m", "mm"], {}), /row 2 has 2 cells/],
    [() => new Terrain(2, 2, [], new Uint8Array(3)), /needs 4 cells, got 3/],
    [() => new Terrain(1, 1, [mud(1)], Uint8Array.of(2)), /number 2, but there are only 1/],
    [() => new Terrain(1, 1, manyKinds, Uint8Array.of(0)), /255 kinds of terrain, got 256/],
    [() => new Grounds(new Grid(2, 1), Terrain.fromRows(["."], {})), /1x1 cells.*grid has 2x1/],
    [() => new Grounds(new Grid(1, 1), Terrain.fromRows(["."], {}, at(1, 0))), /from \(1, 0\)/],
    [() => checkRadius(16.5), /0 to 16, got 16.5/],
    [() => checkRadius(Number.NaN), /got NaN/],
    [() => checkRadius("3"), /the text "3"/],
    [() => checkTerrainSpeeds({ ice: Infinity }), /"ice".*got Infinity/],
    [() => checkTerrainSpeeds(new Map([["ice", 1]])), /plain object/],
  ])("names a bad value (%#)", (make, message) => expect(make).toThrow(message));
});

describe("Ground", () => {
  it("has the actor's own factors over the map's, and the grid's walls as they are now", () => {
    const walker = groundOf([".~w#"]);
    const boat = groundOf([".~w#"], 0, { water: 2, swamp: 0, lava: 3 });
    expect([0, 1, 2, 3].map((x) => walker.blocked(x, 0))).toEqual([false, false, true, true]);
    expect([0, 1, 2, 3].map((x) => boat.blocked(x, 0))).toEqual([false, true, false, true]);
    expect([walker.factorAt(1, 0), boat.factorAt(2, 0), boat.factorAt(0, 0)]).toEqual([0.4, 2, 1]);
    boat.grid.setBlocked(2, 0, true);
    expect(boat.blocked(2, 0)).toBe(true);
    expect([walker.uniform, groundOf([".w"]).uniform, groundOf(["~"], 0, { swamp: 1 }).uniform]).toEqual([
      false,
      true,
      true,
    ]);
  });

  it.each(["constructor", "__proto__"])("treats %s as a name like any other", (name) => {
    const grounds = new Grounds(new Grid(1, 1), Terrain.fromRows(["x"], { x: { name, speed: 0.5 } }));
    expect(grounds.for(DEFAULT_PROFILE).factorAt(0, 0)).toBe(0.5);
    expect(grounds.for({ radius: 0, terrainSpeeds: { [name]: 2 } }).factorAt(0, 0)).toBe(2);
  });

  it("is shared by profiles that resolve alike, and forgotten after many others", () => {
    const grounds = new Grounds(new Grid(2, 1), Terrain.fromRows(["~w"], LEGEND));
    const first = grounds.for(DEFAULT_PROFILE);
    expect(grounds.for({ radius: 0, terrainSpeeds: { swamp: 0.4, road: 9, lava: 1 } })).toBe(first);
    expect(grounds.for({ radius: 0, terrainSpeeds: { water: 1 } })).not.toBe(first);
    for (let index = 1; index < 1000; index++) grounds.for({ radius: index / 100, terrainSpeeds: {} });
    expect(grounds.for(DEFAULT_PROFILE)).not.toBe(first);
  });

  it("splits a line where the factor changes", () => {
    const ground = groundOf([".~~=", "~..."]);
    expect(ground.stretches(at(4, 4), at(28, 4))).toEqual([
      { units: 4, factor: 1 },
      { units: 16, factor: 0.4 },
      { units: 4, factor: 1.5 },
    ]);
    expect(ground.stretches(at(4, 4), at(12, 12))).toEqual([{ units: Math.sqrt(128), factor: 1 }]);
    expect(ground.stretches(at(24, 8), at(8, 8))).toEqual([{ units: 16, factor: 1 }]);
    expect(ground.stretches(at(8, 4), at(2, 4))).toEqual([{ units: 6, factor: 1 }]);
    expect(ground.stretches(at(4, 4), at(4, 4))).toEqual([]);
  });

  it("costs a clear line what small steps along it add up to", () => {
    const random = seededRandom(1);
    let lines = 0;
    for (let round = 0; round < 1500; round++) {
      const ground = randomGround(random, 0, { maxSide: 10 });
      const [from, to] = [randomPoint(random, ground), randomPoint(random, ground)];
      if (lineBlocked(ground, from, to)) continue;
      lines++;
      const units = distance(from, to);
      let sum = 0;
      for (let step = 0.5; step < 4000; step++) {
        const { x, y } = cellOf(lerp(from, to, step / 4000));
        sum += units / 4000 / ground.factorAt(x, y);
      }
      expect(Math.abs(ground.cost(from, to) - sum)).toBeLessThan(0.2);
      if (ground.uniform) expect(ground.cost(from, to)).toBe(units);
      const stretches = ground.stretches(from, to);
      expect(stretches.reduce((total, stretch) => total + stretch.units, 0)).toBeCloseTo(units, 9);
      expect(
        stretches.filter(({ factor }, index) => !factor || factor === stretches[index - 1]?.factor),
      ).toEqual([]);
    }
    expect(lines).toBeGreaterThan(200);
  });
});

describe("a body", () => {
  it("touches a wall exactly when the oracle says so, from either end", () => {
    const random = seededRandom(2);
    const verdicts = [0, 0];
    for (let round = 0; round < 300; round++) {
      const ground = randomGround(random, pick([0.5, 3, 3.3, 4, 5, 8, 11.7, 16], random), { maxSide: 16 });
      for (let line = 0; line < 15; line++) {
        const from = randomStandingPoint(random, ground) ?? randomPoint(random, ground);
        const far = randomPoint(random, ground);
        const to = pick([far, lerp(from, far, 0.25), at(from.x, far.y), at(from.x + 8, from.y - 8)], random);
        const expected = oracleBlocked(ground, from, to, ground.bodyRadius);
        expect([lineBlocked(ground, from, to), lineBlocked(ground, to, from)]).toEqual([expected, expected]);
        expect(pointBlocked(ground, far)).toBe(oracleBlocked(ground, far, far, ground.bodyRadius));
        verdicts[+expected]++;
      }
      expect(ground.bodyRadius - ground.radius).toSatisfy((excess) => excess >= 0 && excess < 1e-9);
    }
    expect(Math.min(...verdicts)).toBeGreaterThan(800);
  });

  it("may not touch or graze a corner, and is nudged off a wall", () => {
    const ground = groundOf([".....", ".....", "..#..", ".....", "....."], 2);
    expect(lineBlocked(ground, at(8, 20), at(20, 8))).toBe(true);
    const missing = [at(8, 20 - 1e-8), at(20, 8 - 1e-8)];
    expect([lineBlocked, lineGrazes, canWalk].map((test) => test(ground, ...missing))).toEqual([
      false,
      true,
      false,
    ]);
    expect(canWalk(ground, at(8, 19.9), at(20, 7.9))).toBe(true);
    expect(nudgeOffWall(ground, at(14, 20))).toEqual(at(14 - 1e-9, 20));
    for (const far of [Number.NaN, Infinity, -1e300, 1e14])
      expect(lineBlocked(ground, at(4, 4), at(5, far))).toBe(true);
  });
});

describe("places", () => {
  const corridor = ["#..#", "#..#", "#..#"];

  it("are a cell's centre, or else a corner of it", () => {
    expect(placeIn(groundOf(corridor, 3), at(1, 1))).toEqual(at(12, 12));
    expect(placeIn(groundOf(corridor, 5), at(1, 1))).toEqual(at(16, 8));
    expect(placeIn(groundOf(corridor, 5), at(2, 1))).toEqual(at(16, 8));
    expect(placeIn(groundOf(corridor, 8), at(1, 1))).toBeUndefined();
    expect(placeIn(groundOf(corridor), at(0, 1))).toBeUndefined();
  });

  it("are not sought beyond a wall that may not be crossed", () => {
    const ground = groundOf([".#..", ".#.."], 5);
    expect(nearestPlace(ground, at(4, 4), () => false)).toBeUndefined();
    expect(nearestPlace(ground, at(4, 4), () => true)).toEqual(at(24, 8));
    expect(nearestPlace(groundOf(["ww"]), at(4, 4), () => true)).toBeUndefined();
  });

  it("are the nearest that fit, and for a point the nearest free cell's centre", () => {
    const random = seededRandom(3);
    for (let round = 0; round < 100; round++) {
      const ground = randomGround(random, pick([2, 5, 9, 13], random), { maxSide: 14 });
      const { origin, width, height } = ground.grid;
      const point = at((origin.x + random() * width) * 8, (origin.y + random() * height) * 8);
      const places = Array.from({ length: width * height }, (_, index) =>
        cellCenter(origin.x + (index % width), origin.y + Math.floor(index / width)),
      )
        .flatMap((center) => (ground.bodyCells % 2 ? [center] : [center, at(center.x - 4, center.y - 4)]))
        .filter((place) => !pointBlocked(ground, place));
      const found = nearestPlace(ground, point, () => true);
      expect(found ? distance(point, found) : Infinity).toBe(
        Math.min(...places.map((place) => distance(point, place))),
      );

      const cell = nearestFreeCell(ground.grid, point, () => true);
      expect(nearestPlace(new Ground(ground.grid), point, () => true)).toEqual(cellCenter(cell.x, cell.y));
    }
  });
});
