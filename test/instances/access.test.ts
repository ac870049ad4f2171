import { createAuthContext, matchMaker } from "@colyseus/core";
import { describe, expect, test } from "vitest";
import { reserveSeat } from "../../src/index.js";
import { instanceWorld, keyOf } from "./support.js";

const deep = { map: "cave", instance: "deep" };
const red = { map: "keep", instance: "red" };
const ask = (method, target, options = {}) =>
  matchMaker.controller.invokeMethod(method, target, options, createAuthContext({ headers: {} }));

describe("someone who logs out in an instance", () => {
  async function loggedOut() {
    const world = await instanceWorld({ limits: { instanceSeconds: 10 } });
    const ada = await world.joinAs("Ada");
    world.actorOf(ada).teleport({ x: 100, y: 60 });
    await world.send(ada, red);
    await world.send(ada, deep);
    world.actorOf(ada).teleport({ x: 52, y: 44 });
    const { playerId } = world.actorOf(ada);
    await world.step(60);
    const stored = (await world.host.leases.store.load(playerId)).record;
    await ada.leave();
    await world.step(60);
    return { world, stored };
  }

  test("returns to it while it is open, and can still go back to where they entered from", async () => {
    const { world, stored } = await loggedOut();
    expect(stored).toMatchObject({ map: "town", x: 100, y: 60, instance: { ...deep, x: 52, y: 44 } });
    const ada = await world.joinAs("Ada", { map: "keep" });
    expect([world.placeOf(ada), ada.position]).toEqual([["cave", "deep"], { x: 52, y: 44 }]);
    await ada.leave();
    await world.step(300);
    const later = await world.joinAs("Ada");
    expect([world.placeOf(later), later.position]).toEqual([["town", undefined], { x: 100, y: 60 }]);
  });

  test("has the data that they were given inside, after it has closed too", async () => {
    const world = await instanceWorld({ limits: { instanceSeconds: 1 } });
    const ada = await world.joinAs("Ada");
    world.actorOf(ada).setData({ gold: 1 });
    await world.send(ada, deep);
    world.actorOf(ada).setData({ gold: world.actorOf(ada).data.gold + 1 });
    await ada.leave();
    await world.step(100);
    const later = await world.joinAs("Ada");
    expect([world.placeOf(later), world.actorOf(later).data]).toEqual([["town", undefined], { gold: 2 }]);
  });

  test("does not return to a later room of the same text", async () => {
    const { world } = await loggedOut();
    await world.step(300);
    await world.send(await world.join(), deep);
    expect(world.placeOf(await world.joinAs("Ada", { map: "cave" }))).toEqual(["town", undefined]);
  });
});

describe("a client that the server did not send", () => {
  test.each([red, deep])("gets no seat in $map by any matchmaking method", async (to) => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada");
    await world.send(ada, to);
    const room = world.roomOf(ada);
    // None of this makes an instance public.
    await Promise.all([room.setPrivate(false), room.unlock(), room.setMetadata({ mine: 1 })]);
    await world.room("keep").lock();
    const { roomId } = room;
    const forged = { ...to, channel: 0, roomId, ticket: { name: "Eve", transfer: { to } } };

    await expect(ask("joinById", roomId, forged)).rejects.toThrow(`room "${roomId}" not found`);
    await expect(ask("joinById", "nowhere")).rejects.toThrow('room "nowhere" not found');
    await expect(ask("create", to.map, forged)).rejects.toMatchObject({ code: 403 });
    await expect(ask("reconnect", roomId, { reconnectionToken: "a guess" })).rejects.toThrow("invalid");
    await expect(matchMaker.joinById(roomId, forged)).rejects.toThrow("locked");
    await expect(matchMaker.createRoom(to.map, to)).rejects.toThrow("{ map, instance }");
    const seats = [
      await ask("join", to.map, forged),
      await ask("joinOrCreate", to.map, forged),
      await reserveSeat(to.map, forged),
    ];
    for (const seat of seats) {
      expect(seat.roomId).not.toBe(roomId);
      expect(world.roomOf(await world.join({ seat })).instance).toBeUndefined();
    }
    // A lobby lists what passes one or both of these.
    for (const open of [{ private: false }, { unlisted: false }, { locked: false }])
      expect((await matchMaker.query(open)).map((listed) => listed.roomId)).not.toContain(roomId);
    expect([...room.actors.keys()]).toEqual([ada.id]);
  });

  test("is turned away by the room itself, even with a seat", async () => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada");
    await world.send(ada, red);
    const listed = await matchMaker.getRoomById(ada.room.roomId);
    const ticket = { name: "Eve", login: "", rejoin: false, options: {} };
    const transfer = { id: "made up", fromHolder: `${matchMaker.processId}/${ada.id}/`, to: red };
    for (const options of [{}, { ticket }, { ticket: { ...ticket, transfer } }])
      await expect(world.join({ seat: await matchMaker.reserveSeatFor(listed, options) })).rejects.toThrow();
    expect([...world.roomOf(ada).actors.keys()]).toEqual([ada.id]);
  });

  test("cannot come back with a seat or a reconnection token from before they were sent out", async () => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada");
    await world.send(ada, red);
    const [roomId, reconnectionToken] = ada.room.reconnectionToken.split(":");
    const seat = await reserveSeat("town", { guestKey: keyOf("Ada") });
    expect(seat.roomId).toBe(roomId);
    await world.send(ada, { map: "keep" });
    await expect(ask("reconnect", roomId, { reconnectionToken })).rejects.toThrow("invalid or expired");
    await expect(world.join({ seat })).rejects.toThrow("on another map");
    expect(world.room("keep", "red").actors.size).toBe(0);
    expect(world.placeOf(await world.joinAs("Ada"))).toEqual(["keep", undefined]);
  });

  test("cannot take the seat of a transfer that has timed out", async () => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada");
    const { instances } = world.host;
    const reserve = instances.reserve.bind(instances);
    let seat;
    instances.reserve = async (...args) => {
      seat = await reserve(...args);
      instances.reserve = reserve;
      world.cut(ada, 7000);
      return seat;
    };
    expect(await world.send(ada, red)).toBe(true);
    await expect(world.join({ seat })).rejects.toThrow("called off");
    expect(world.room("keep", "red").actors.size).toBe(0);
  });

  test("cannot leave an instance by a seat from before they went in", async () => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada");
    const seat = await reserveSeat("town", { guestKey: keyOf("Ada") });
    await world.send(ada, red);
    await expect(world.join({ seat })).rejects.toThrow("on another map");
    expect(world.placeOf(await world.joinAs("Ada"))).toEqual(["keep", "red"]);
  });
});
