import { expect, test, vi } from "vitest";
import { JoinErrorCode, LeaveCode } from "../../shared/protocol/messages.js";
import { MapRoom } from "../../src/index.js";
import { testServer, until } from "../support/server.js";
import {
  barrier,
  CAVE_LANDING,
  closureOf,
  drop,
  everyone,
  guestKey,
  maps,
  offeredSeat,
  reserve,
  resume,
  TOWN_PORTAL,
  takeSeat,
  troubledStore,
  walk,
} from "./support.js";

const REPLACED = { code: LeaveCode.Replaced, reason: "this player has logged in somewhere else" };

vi.spyOn(console, "warn").mockImplementation(() => {});

test("a second login takes over at the very spot, and the first is told why", async () => {
  const server = await testServer({ maps });
  const first = await server.join({ guestKey });
  first.move(20, 44);
  await server.step(5);
  const [before] = everyone(server);
  const second = await server.join({ guestKey });
  expect(await until(() => first.left)).toEqual(REPLACED);
  expect(before.y).toBeGreaterThan(20);
  expect(everyone(server)).toEqual([{ ...before, id: second.id }]);
});

test("of many logins at once one remains, and there are never two entities", async () => {
  let most = 0;
  class Game extends MapRoom {
    onEnter() {
      most = Math.max(most, this.actors.size);
    }
  }
  const server = await testServer({ maps, room: Game });
  await walk(server, await server.join({ guestKey }), 20, 40);
  const logins = await Promise.allSettled(
    Array.from({ length: 25 }, (_, index) => server.join({ guestKey }, maps[index % 2].name)),
  );
  await server.step();
  const remaining = logins.filter(({ value }) => value && !value.left);
  expect(remaining).toHaveLength(1);
  expect(everyone(server)).toEqual([{ id: remaining[0].value.id, map: "town", x: 20, y: 40 }]);
  expect(most).toBe(1);
  for (const { value, reason } of logins.filter((login) => login !== remaining[0])) {
    expect(value?.left.reason ?? reason.message).toBe(REPLACED.reason);
  }
});

test("a login during a drop takes over, and the dropped session cannot be resumed", async () => {
  const server = await testServer({ maps });
  const first = await server.join({ guestKey });
  await walk(server, first, 20, 40);
  await drop(server, first);
  const second = await server.join({ guestKey });
  await expect(resume(server, first)).rejects.toMatchObject({ code: 524 });
  expect(everyone(server)).toEqual([{ id: second.id, map: "town", x: 20, y: 40 }]);
});

test("a login while a transfer is on offer takes over at the destination, and the seat is void", async () => {
  const server = await testServer({ maps });
  const first = await server.join({ guestKey });
  first.move(TOWN_PORTAL.x, TOWN_PORTAL.y);
  const seat = await offeredSeat(server, first);
  const second = await server.join({ guestKey });
  expect(await until(() => first.left)).toEqual(REPLACED);
  await expect(takeSeat(server, seat)).rejects.toThrow("called off");
  expect(everyone(server)).toEqual([{ id: second.id, map: "cave", ...CAVE_LANDING }]);
});

test("a transfer that is halfway through gives way to a login", async () => {
  const { store, before } = await troubledStore();
  const server = await testServer({ maps, store });
  const first = await server.join({ guestKey });
  first.move(TOWN_PORTAL.x, TOWN_PORTAL.y);
  const seat = await offeredSeat(server, first);
  const claims = barrier();
  before.claim = claims.wait;
  const arrival = takeSeat(server, seat).catch((error) => error);
  await until(() => claims.waiting === 1);
  before.claim = undefined;
  const second = await server.join({ guestKey, login: "phone" });
  claims.open();
  expect(await arrival).toMatchObject({ code: JoinErrorCode.Replaced });
  await server.host.leases.saver.flush();
  expect(everyone(server)).toMatchObject([{ id: second.id, map: "cave" }]);
});

test("a rejoin gives way to a newer login, even with a seat from before it", async () => {
  const server = await testServer({ maps });
  const comingBack = { guestKey, login: "laptop", rejoin: true };
  await drop(server, await server.join({ guestKey, login: "laptop" }));
  const seat = await reserve(server, "town", comingBack);
  const phone = await server.join({ guestKey, login: "phone" });
  await expect(takeSeat(server, seat)).rejects.toMatchObject({ code: JoinErrorCode.Replaced });
  await expect(server.join(comingBack)).rejects.toMatchObject({ code: JoinErrorCode.Replaced });
  await server.host.leases.saver.flush();
  expect(everyone(server)).toMatchObject([{ id: phone.id }]);
});

test("a rejoin takes over from the same login's dropped session", async () => {
  const server = await testServer({ maps });
  await drop(server, await server.join({ guestKey, login: "laptop" }));
  const again = await server.join({ guestKey, login: "laptop", rejoin: true });
  expect(everyone(server)).toMatchObject([{ id: again.id }]);
});

test.each(["connected", "cut off"])(
  "truestep/client is told of a newer login while %s, and stays out",
  async (state) => {
    const server = await testServer({ maps, realTime: true });
    const first = await server.connect({ guestKey });
    const closure = closureOf(first);
    const socket = server.room().clients.get(first.id).ref;
    if (state === "cut off") socket.close = () => socket.terminate();
    const second = await server.connect({ guestKey });
    expect(await closure).toMatchObject({
      cause: "replaced",
      message: REPLACED.reason,
      code: state === "cut off" ? JoinErrorCode.Replaced : LeaveCode.Replaced,
    });
    expect(everyone(server)).toMatchObject([{ id: second.id }]);
    expect(second.status).toBe("connected");
  },
);
