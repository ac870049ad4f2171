import fc from "fast-check";
import { expect, test } from "vitest";
import { pixelsToUnits, unitsToPixels } from "../../../shared/map/tiles.js";
import { cellCenter } from "../../../shared/math/geometry.js";

const orthogonal = { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 16, originXPx: 0 } as const;
const isometric = { orientation: "isometric", tileWidthPx: 64, tileHeightPx: 32, originXPx: 320 } as const;

test("an orthogonal tile is one cell", () => {
  expect(unitsToPixels(orthogonal, cellCenter(2, -1))).toEqual({ x: 80, y: -8 });
  expect(pixelsToUnits(orthogonal, { x: 32, y: 16 })).toEqual({ x: 8, y: 8 });
});

test("isometric x runs down to the right, and y down to the left, from the diamond's top", () => {
  expect(unitsToPixels(isometric, { x: 0, y: 0 })).toEqual({ x: 320, y: 0 });
  expect(unitsToPixels(isometric, cellCenter(1, 0))).toEqual({ x: 352, y: 32 });
  expect(unitsToPixels(isometric, cellCenter(0, 1))).toEqual({ x: 288, y: 32 });
});

test("each conversion undoes the other", () => {
  const units = fc.double({ min: -3e5, max: 3e5, noNaN: true });
  fc.assert(
    fc.property(fc.constantFrom(orthogonal, isometric), units, units, (tiles, x, y) => {
      const back = pixelsToUnits(tiles, unitsToPixels(tiles, { x, y }));
      expect(back).toEqual({ x: expect.closeTo(x, 6), y: expect.closeTo(y, 6) });
    }),
  );
});
