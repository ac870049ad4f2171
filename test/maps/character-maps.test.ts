import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Grid } from "../../shared/map/grid.js";
import { cellNearMiddle, walkableAreas } from "../../src/maps/areas.js";
import { fixture, load, refusal } from "./support.js";

describe("text maps", () => {
  test("give walls, spawns and 32 px tiles", () => {
    const map = load({ "yard.txt": fixture("yard.txt") });
    expect(map.grid.toRows()).toEqual(["#######", "#...#.#", "#.#...#", "#######"]);
    expect(map).toMatchObject({
      name: "yard",
      spawns: [{ name: "", x: 1, y: 1 }],
      tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
      warnings: [],
    });
  });

  test("with no spawn use the middle of the largest area", () => {
    expect(load({ "a.txt": "..#...\n###...\n..#..." }).spawns).toEqual([{ name: "", x: 4, y: 1 }]);
  });

  test("with no walls warn", () => {
    expect(load({ "a.txt": "..\n.." }).warnings).toEqual(["the map has no walls"]);
  });

  test.each([
    ["###\n\n#.\n###", "a.txt: line 3: the row has 2 cells, but the map is 3 wide"],
    ["#.#\n#..#", "a.txt: line 2: the row has 4 cells, but the map is 3 wide"],
    ["###\n#x#", 'a.txt: line 2, column 2: unknown character "x"; a text map has only # . S'],
    ["#.#\n# #", 'line 2, column 2: unknown character " "'],
    ["#.#\n #.#", "line 2: the row is indented differently"],
    ["#.\x1b[2J", 'unknown character "\\u001b"'],
    [" \n\n", "a.txt: the file is empty"],
    ["##\n##", "a.txt: every cell is blocked"],
  ])("refuse %j", (text, message) => {
    expect(refusal({ "a.txt": text })).toContain(message);
  });
});

describe("MovingAI maps", () => {
  test("read every terrain, and take S as swamp, not as a spawn", () => {
    const map = load({ "field.map": fixture("field.map") });
    expect(map.grid.toRows()).toEqual(["#######", "#...#.#", "#.#...#", "#######"]);
    expect(map.spawns).toEqual([{ name: "", x: 3, y: 2 }]);
    expect(map.blockedBy.map(({ cells }) => cells)).toEqual([17, 1, 1, 1]);
  });

  test("may give the width first", () => {
    expect(load({ "a.map": "Type octile\nWidth 2\nHeight 1\nMap\n.@" }).grid.toRows()).toEqual([".#"]);
  });

  test.each([
    ["..\n..", 'a.map: line 1: expected the MovingAI header "type octile", found ".."'],
    ["type octile\nheight 2", 'header: the file ends before "width N"'],
    ["type octile\nheight 2\nwidth 2\nmap\n..", "line 5: the file ends after 1 row of 2"],
    ["type octile\nheight 1\nwidth 2\nmap\n..\n..", "line 6: more rows than the header's height of 1"],
    ["type octile\nheight 1\nwidth 2\nmap\n.#", 'line 5, column 2: unknown character "#"'],
  ])("refuse %j", (text, message) => {
    expect(refusal({ "a.map": text })).toContain(message);
  });
});

test("walkable areas agree with a cell-by-cell flood", () => {
  const grids = fc
    .tuple(
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 1, max: 9 }),
      fc.uint8Array({ minLength: 81, max: 1 }),
    )
    .map(
      ([width, height, cells]) => new Grid(width, height, cells.slice(0, width * height), { x: -4, y: 2 }),
    );
  const flood = (grid: Grid, x: number, y: number): number =>
    grid.blocked(x, y) || !grid.setBlocked(x, y, true)
      ? 0
      : 1 + flood(grid, x + 1, y) + flood(grid, x - 1, y) + flood(grid, x, y + 1) + flood(grid, x, y - 1);
  fc.assert(
    fc.property(grids, (grid) => {
      const { count, largest } = walkableAreas({ grid }, 81);
      const left = grid.clone();
      const sizes = largest.map((area) => {
        const { x, y } = cellNearMiddle({ grid }, area);
        return flood(left, x, y);
      });
      expect(largest.map(({ cells }) => cells)).toEqual(sizes.toSorted((a, b) => b - a));
      expect(left.cells).not.toContain(0);
      expect(count).toBe(sizes.length);
      expect(walkableAreas({ grid }, 1).largest).toEqual(largest.slice(0, 1));
    }),
  );
});
