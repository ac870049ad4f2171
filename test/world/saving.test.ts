import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { openSqliteStore } from "../../src/index.js";
import { serveProcess } from "../support/cli.js";
import { mapOf } from "../support/maps.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import {
  barrier,
  drop,
  everyone,
  failure,
  guestId,
  guestKey,
  joinAt,
  maps,
  troubledStore,
  walk,
} from "./support.js";

const TRY_AGAIN = { code: JoinErrorCode.TryAgain };
const storedY = async (store) => (await store.load(guestId())).record?.y;
const logged = (server, text) => server.logs.some(({ message }) => message.includes(text));

vi.spyOn(console, "warn").mockImplementation(() => {});

test("a player is saved while playing and on leaving, and a guest without a key is not", async () => {
  const { store, real } = await troubledStore();
  const save = vi.spyOn(store, "save");
  const server = await testServer({ maps, store });
  const [ada] = [await server.join({ guestKey }), await server.join()];
  await until(async () => (await storedY(real)) === 20);
  await walk(server, ada, 20, 30);
  await until(async () => (await storedY(real)) === 30);
  await walk(server, ada, 20.125, 41.0625);
  await ada.room.leave();
  await until(async () => !(await real.load(guestId())).holder);
  expect((await real.load(guestId())).record).toMatchObject({ map: "town", x: 20.125, y: 41.0625 });
  expect(new Set(save.mock.calls.flat(2).map(({ playerId }) => playerId))).toEqual(new Set([guestId()]));
});

test("a stop saves dropped players too, and a restart puts everyone back", async () => {
  const data = tempFolder();
  const first = await testServer({ maps, data });
  const ada = await first.join({ guestKey }, "cave");
  await walk(first, ada, 20, 40);
  await drop(first, ada, "cave");
  await first.close();
  const second = await testServer({ maps, data });
  await second.join({ guestKey });
  expect(everyone(second)).toMatchObject([{ map: "cave", x: 20, y: 40 }]);
});

test.each([
  ["in a wall", { map: "cell", x: 12, y: 4 }, "cell"],
  ["on a wall's edge", { map: "cell", x: 8, y: 4 }, "cell"],
  ["off the map", { map: "cell", x: 900, y: -3 }, "cell"],
  ["on a map that is gone", { map: "atlantis", x: 4, y: 4 }, "town"],
])("a saved position %s falls back to a spawn", async (_, place, map) => {
  const { store } = await troubledStore();
  await store.claim(guestId(), "earlier");
  const record = { ...place, allowance: 0, savedAtMs: 0 };
  await store.save([{ playerId: guestId(), holder: "earlier", record, release: true }]);
  const server = await testServer({
    maps: [maps[0], mapOf("cell", [".#.", "...", "..S"])],
    store,
    entries: ["town"],
  });
  await server.join({ guestKey }, "cell");
  expect(everyone(server)).toMatchObject([{ map, x: 20, y: 20 }]);
});

describe("a store in trouble", () => {
  async function playingOnTroubledStore() {
    const troubled = await troubledStore();
    const server = await testServer({ maps, store: troubled.store });
    const ada = await server.join({ guestKey });
    await walk(server, ada, 20, 30);
    await server.host.leases.saver.flush();
    return { ...troubled, server, ada };
  }

  test.each(["load", "claim"])(
    "refuses a join when %s fails, and never spawns the player afresh",
    async (method) => {
      const { server, ada, before, real } = await playingOnTroubledStore();
      await ada.room.leave();
      before[method] = failure;
      await expect(server.join({ guestKey })).rejects.toMatchObject(TRY_AGAIN);
      await server.host.leases.saver.flush();
      expect([everyone(server), await storedY(real), logged(server, "reading a player failed")]).toEqual([
        [],
        30,
        true,
      ]);
      before[method] = undefined;
      expect((await server.join({ guestKey })).self.toY).toBe(30);
    },
  );

  test("is reported while saves fail, loses nothing to a new login, and is tried again", async () => {
    const { server, ada, before, real } = await playingOnTroubledStore();
    before.save = failure;
    await walk(server, ada, 20, 40);
    await ada.room.leave();
    await until(() => logged(server, "saving players failed"));
    expect(await (await fetch(`${server.url}/healthz`)).json()).toMatchObject({ store: "failing" });
    const again = await server.join({ guestKey });
    expect(again.self.toY).toBe(40);
    await again.room.leave();
    before.save = undefined;
    await until(() => logged(server, "works again"));
    expect(await storedY(real)).toBe(40);
  });

  test("is reported when it hangs, and a claim that goes through late loses no step", async () => {
    const { server, ada, before, real } = await playingOnTroubledStore();
    const hang = barrier();
    Object.assign(before, { claim: hang.wait, save: hang.wait });
    await walk(server, ada, 20, 40);
    const refusal = expect(server.join({ guestKey })).rejects.toMatchObject(TRY_AGAIN);
    expect(await server.host.leases.saver.flush()).toBe(false);
    await refusal;
    expect(logged(server, "saving players failed")).toBe(true);
    await walk(server, ada, 20, 50);
    hang.open();
    await until(async () => (await storedY(real)) === 50);
    expect((await server.join({ guestKey })).self.toY).toBe(50);
  });

  test("is tried again by a stop", async () => {
    const { server, ada, before, store, real } = await playingOnTroubledStore();
    await walk(server, ada, 20, 40);
    before.save = vi.fn().mockImplementationOnce(failure).mockImplementationOnce(failure);
    store.close = async () => {};
    await server.close();
    expect(await storedY(real)).toBe(40);
    await real.close();
  });

  test("that has given the player to another process ends the session here, and keeps that record", async () => {
    const { server, ada, real } = await playingOnTroubledStore();
    await real.claim(guestId(), "elsewhere");
    const record = { map: "town", x: 60, y: 60, allowance: 0, savedAtMs: Date.now() };
    await real.save([{ playerId: guestId(), holder: "elsewhere", record, release: true }]);
    await walk(server, ada, 20, 40);
    await server.host.leases.saver.flush();
    expect([everyone(server), await storedY(real)]).toEqual([[], 60]);
  });
});

describe("truestep serve", () => {
  const CELLS_PER_SECOND = 4;
  const keys = Array.from({ length: 5 }, (_, index) => `${guestKey} ${index}`);

  /** Five players on their way east along a corridor, from x = 4. */
  async function walkers() {
    const folder = tempFolder();
    writeFileSync(join(folder, "road.txt"), `S${".".repeat(119)}\n${"#".repeat(120)}\n`);
    const serve = () => serveProcess([join(folder, "road.txt"), "--data", folder]);
    const server = await serve();
    const clients = await Promise.all(keys.map((key) => joinAt(server.url, "road", { guestKey: key })));
    for (const client of clients) {
      const { tick } = await whereIs(client);
      client.claim(tick, [
        [0, 0, 0],
        [110, 0, (110 / CELLS_PER_SECOND) * 20],
      ]);
    }
    return { server, clients, folder, serve };
  }

  /** A refused request changes nothing, and its reply has the server's position. */
  function whereIs(client) {
    const count = client.replies.filter(({ reason }) => reason === "NotFinite").length;
    client.move(Number.NaN, 0);
    return until(() => client.replies.filter(({ reason }) => reason === "NotFinite")[count]);
  }

  test("after SIGTERM nobody has lost a step", async () => {
    const { server, clients, serve } = await walkers();
    await until(async () => (await whereIs(clients.at(-1))).x > 12);
    const seen = await Promise.all(clients.map(whereIs));
    expect(await server.stop("SIGTERM")).toEqual({ code: 0, signal: null });
    const { url } = await serve();
    for (const [index, key] of keys.entries()) {
      const { x } = await whereIs(await joinAt(url, "road", { guestKey: key }));
      expect(x).toBeGreaterThanOrEqual(seen[index].x);
    }
  });

  test("after SIGKILL the store opens, and nobody has lost more than 5 s", async () => {
    const { server, clients, folder } = await walkers();
    const unitsIn5s = 5 * CELLS_PER_SECOND * 8;
    await until(async () => (await whereIs(clients.at(-1))).x > 4 + unitsIn5s + 8, 30_000);
    const seen = await Promise.all(clients.map(whereIs));
    await server.stop("SIGKILL");
    const store = await openSqliteStore(folder);
    const saved = await Promise.all(keys.map((key) => store.load(guestId(key))));
    await store.close();
    for (const [index, { record }] of saved.entries())
      expect(record.x).toBeGreaterThan(seen[index].x - unitsIn5s);
  });
});
