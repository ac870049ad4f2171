import { expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { isByPortal } from "../../src/web/hud/debug-panel.js";
import { openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

test.each([
  ["to another map", { map: "cellar" }],
  ["across its own map", { map: "yard", cell: { x: 20, y: 20 } }],
])("the debug panel counts a teleport as a correction, and not a portal %s", async (_where, target) => {
  const portals = [{ x: 8, y: 2, width: 1, height: 1, ...target }];
  const world = await openWorld({ maps: [openMap("yard", 24, 24, { portals }), openMap("cellar", 24, 24)] });
  const ada = await world.join({ map: "yard", network: LAG });
  const excused = [];
  ada.on("correction", (correction) => excused.push(isByPortal(ada, correction)));
  await world.step(20);
  world.actorOf(ada).teleport(cellCenter(4, 2));
  await world.step(20);
  expect(excused.splice(0)).toEqual([false]);

  ada.steer({ x: 1, y: 0 });
  await world.step(60);
  expect(new Set(excused)).toEqual(new Set([true]));
});
