import { expect, test } from "vitest";
import { MapDownload } from "../../rooms/session/map-download.js";
import { Ground } from "../../shared/map/ground.js";
import { seededRandom } from "../../shared/math/random.js";
import { freeNodesOf } from "../../shared/pathfinding/lattice.js";
import { openMap, randomGrid } from "../support/maps.js";

const nodesOf = (grid, radius) => freeNodesOf(new Ground(grid, undefined, { radius, terrainSpeeds: {} }));

test("copies of a grid have the same cells and search grids until one changes", () => {
  const source = randomGrid(seededRandom(1), 70, 70, 0.1);
  const [a, b] = [source.share(), source.share()];
  const same = () => [
    a.cells === b.cells,
    ...[0, 6].map((radius) => nodesOf(a, radius).words === nodesOf(b, radius).words),
  ];
  a.setBlocked(3, 3, a.blocked(3, 3));
  expect(same()).toEqual([true, true, true]);
  a.setBlocked(3, 3, !a.blocked(3, 3));
  expect([...same(), b.cells === source.cells]).toEqual([false, false, false, true]);
});

test("whichever grid changes, each reads and is searched as a full copy would be", () => {
  const random = seededRandom(2);
  const below = (count) => Math.floor(random() * count);
  const source = randomGrid(random, 70, 70, 0.1);
  const pairs = [[source, source.clone()]];
  for (let step = 0; step < 300; step++) {
    const [grid, full] = pairs[below(pairs.length)];
    const [x, y, blocked, radius] = [below(70), below(70), random() < 0.7, 6 * below(2)];
    if (random() < 0.2) pairs.push([grid.share(), full.clone()]);
    else if (random() < 0.6) for (const each of [grid, full]) each.setBlocked(x, y, blocked);
    expect([grid.toRows().join(), grid.version]).toEqual([full.toRows().join(), full.version]);
    expect(nodesOf(grid, radius).words.join()).toBe(nodesOf(full.clone(), radius).words.join());
  }
});

test("rooms of one map send the same download, until the map is another", () => {
  const map = openMap("field", 40, 40);
  const frameOf = (of) => new MapDownload(of, 16).frames()[0];
  const first = frameOf(map);
  expect(frameOf({ ...map, grid: map.grid.share() })).toBe(first);
  expect(frameOf({ ...map, name: "other" })).not.toEqual(first);
  map.grid.setBlocked(9, 9, true);
  expect(frameOf(map)).not.toEqual(first);
});
