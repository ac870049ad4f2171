import { matchMaker, Room } from "@colyseus/core";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { reserveSeat } from "../../rooms/matchmaking/reserve-seat.js";
import { openMap } from "../support/maps.js";
import { runs } from "../support/runs.js";
import { openWorld } from "../support/world.js";

const maps = [openMap("field", 20, 20)];

test("a room is full exactly when Colyseus's own count says so", async () => {
  const actions = fc.array(fc.constantFrom("seat", "seat", "join", "leave", "cut", "wait"), {
    minLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(actions, async (chosen) => {
      const world = await openWorld({ maps, limits: { roomSize: 4, maxChannels: 1 } });
      const room = world.room();
      const players = [];
      const isFull = () => Room.prototype.hasReachedMaxClients.call(room);
      for (const action of chosen) {
        const wasFull = isFull();
        if (action === "seat") expect(await reserveSeat("field").then(Boolean, () => false)).toBe(!wasFull);
        if (action === "join" && !wasFull) players.push(await world.join());
        if (action === "leave") await players.pop()?.leave();
        if (action === "cut" && players[0]) world.cut(players[0], 100);
        await world.step(action === "wait" ? 160 : 10);
        expect(room.hasReachedMaxClients()).toBe(isFull());
      }
    }),
    { numRuns: runs(10) },
  );
});

test("without Redis, a join does not go through the topics of all rooms", async () => {
  const world = await openWorld({ maps });
  const topics = vi.spyOn(matchMaker.presence, "channels");
  await world.join({ guestKey: "a key that is long enough" });
  expect(topics).not.toHaveBeenCalled();
});
