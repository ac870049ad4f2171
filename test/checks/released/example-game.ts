import assert from "node:assert/strict";
import { cellCenter, type Point } from "../../../shared/math/geometry.js";
import type { ExamplePlayer } from "../../support/doc-examples.js";
import { nextEvent, nextMessage, waitFor } from "../../support/player-waits.js";

/** Plays the first release's example game through: the swamp, the key, the door and the guard. */
export async function playReleasedExample(
  player: ExamplePlayer,
  walkTo: (x: number, y: number) => Promise<Point>,
): Promise<void> {
  const [stoppedAt] = await Promise.all([walkTo(9, 2), waitFor("the swamp", () => player.speed === 16)]);
  assert.deepEqual(stoppedAt, cellCenter(8, 2));
  assert.equal(player.speed, 32);
  player.send("unlock");
  await nextMessage(player, "locked");

  await walkTo(8, 3);
  await waitFor("the key", () => player.entity.hasKey);
  player.send("unlock");
  assert.deepEqual(await nextEvent(player, "cells"), [{ x: 9, y: 2, blocked: false }]);

  const [guard] = player.others.values();
  for (const post of [1, 3, 1])
    await waitFor("the guard's round", () => Math.abs(guard.position.y - cellCenter(14, post).y) < 3);
  player.moveTo(cellCenter(14, 2));
  await nextEvent(player, "correction", ({ teleported }) => teleported);
  assert.deepEqual(player.position, cellCenter(1, 2));
}
