import { ServerError } from "@colyseus/core";
import { expect, test, vi } from "vitest";
import { MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { openWorld } from "../support/world.js";

/** A world whose first joins fail with this code. */
function failingWorld(code, failures) {
  let joins = 0;
  class Game extends MapRoom {
    static async onAuth() {
      if (joins++ < failures) throw new ServerError(code, "not now");
      return true;
    }
  }
  return openWorld({ maps: [openMap("field", 10, 10)], room: Game });
}

test("with onRetry, the first join outlasts an outage of minutes", async () => {
  const world = await failingWorld(503, 80);
  const onRetry = vi.fn();
  const player = await world.join({ onRetry, reconnectMs: Number.POSITIVE_INFINITY });
  expect(player.status).toBe("connected");
  expect(onRetry).toHaveBeenCalledTimes(80);
  expect(onRetry).toHaveBeenLastCalledWith(expect.objectContaining({ code: 503, message: "not now" }));
});

test("the first join gives up after reconnectMs, and at once without onRetry", async () => {
  const world = await failingWorld(503, 20);
  await expect(world.join()).rejects.toMatchObject({ code: 503 });
  const onRetry = vi.fn();
  await expect(world.join({ onRetry, reconnectMs: 3000 })).rejects.toMatchObject({ code: 503 });
  expect(onRetry.mock.calls.length).toBeGreaterThan(2);
});

test.each([
  ["a refusal", 403, {}],
  ["an unknown map", 503, { map: "nowhere" }],
])("%s is not tried again", async (_name, code, options) => {
  const world = await failingWorld(code, 5);
  const onRetry = vi.fn();
  await expect(world.join({ ...options, onRetry })).rejects.toThrow(/not now|no map named/);
  expect(onRetry).not.toHaveBeenCalled();
});

test("a player whom onEnter kicks is told why, and does not try again", async () => {
  let isBanned = false;
  class Game extends MapRoom {
    onEnter = ({ id }) => isBanned && this.kickClient(id, 4500, "banned");
  }
  const world = await openWorld({
    maps: [openMap("field", 10, 10)],
    room: Game,
    limits: { reconnectSeconds: 0 },
  });
  const player = await world.join();
  const [onRetry, onClose] = [vi.fn(), vi.fn()];
  isBanned = true;
  await expect(world.join({ onRetry })).rejects.toMatchObject({ code: 4500, message: "banned" });
  expect(onRetry).not.toHaveBeenCalled();

  player.on("close", onClose);
  world.cut(player);
  await world.step(40);
  expect(onClose.mock.calls).toEqual([[{ cause: "kicked", code: 4500, message: "banned" }]]);
  expect(world.room().actors.size).toBe(0);
});
