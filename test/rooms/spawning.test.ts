import { expect, test, vi } from "vitest";
import { Zone } from "../../rooms/zone/zone.js";
import { mapOf } from "../support/maps.js";
import { openWorld } from "../support/world.js";

const maps = [mapOf("field", ["........", ".SSSSSS.", "........"])];
const cellsOf = (actors) => new Set([...actors].map(({ cell }) => `${cell.x},${cell.y}`));

test.each([1, 2, 3])("newcomers share a spawn only when all are taken (seed %i)", async (seed) => {
  const world = await openWorld({ maps, seed });
  await Promise.all([world.join(), world.join(), world.join()]);
  for (let count = 0; count < 3; count++) await world.join();
  expect(cellsOf(world.room().actors.values()).size).toBe(6);
  await world.join();
  expect([world.room().actors.size, cellsOf(world.room().actors.values()).size]).toEqual([7, 6]);
});

test("those who travel within a map in one tick get a spawn each", async () => {
  const world = await openWorld({ maps });
  for (let count = 0; count < 5; count++) await world.join();
  const room = world.room();
  for (const actor of room.actors.values()) actor.teleport({ x: 4, y: 4 });
  await world.step(2);
  await Promise.all([...room.actors.values()].map((actor) => room.travel(actor, { map: "field" })));
  await world.step(2);
  expect(cellsOf(room.actors.values()).size).toBe(5);
});

test("in a crowd, finding a spawn looks at nobody", async () => {
  const world = await openWorld({ maps });
  await world.join();
  for (let count = 0; count < 200; count++) world.room().spawnNpc({ name: "Rat" });
  await world.step(2);
  const near = vi.spyOn(Zone.prototype, "near");
  await world.join();
  expect(near).not.toHaveBeenCalled();
  near.mockRestore();
});
