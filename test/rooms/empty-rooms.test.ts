import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { MapRoom } from "../../rooms/map-room.js";
import { reserveSeat } from "../../rooms/matchmaking/reserve-seat.js";
import { SharedTimers } from "../../rooms/timing/shared-timers.js";
import { SimulatedClock } from "../../src/testing/simulated-clock.js";
import { openMap } from "../support/maps.js";
import { runs } from "../support/runs.js";
import { openWorld } from "../support/world.js";

const field = (name) => openMap(name, 40, 40);
const place = (n) => ({ x: 12 + (n % 37) * 8, y: 12 + (n % 11) * 8 });

/** Notes all that happens in it, and when. */
class Diary extends MapRoom {
  entries = [];
  timers = [];

  onReady() {
    this.npcs = [0, 5].map((n) => this.spawnNpc({ name: "Guard", at: place(n) }));
    // This hook keeps a room to full ticks.
    if (this.map.name === "awake") this.onBeforePatch = () => {};
  }

  note(what) {
    const { currentTime, elapsedTime, deltaTime } = this.clock;
    const positions = this.npcs.map(({ position }) => position);
    this.entries.push({ what, tick: this.tick, currentTime, elapsedTime, deltaTime, positions });
  }

  onArrive() {
    this.note("arrive");
  }

  onCellChange() {
    this.note("cell");
  }

  onAreaEnter() {
    this.note("area");
  }

  onReach() {
    this.note("reach");
  }
}

/** What a game may do to a room from outside its ticks. None looks at the room before it acts. */
const ACTIONS = {
  note: (room) => room.note("asked"),
  timeout: (room, n) => room.timers.push(room.clock.setTimeout(() => room.note("timeout"), n)),
  interval: (room, n) => room.timers.push(room.clock.setInterval(() => room.note("interval"), 200 + n)),
  duration: (room, n) =>
    room.clock.duration(n).then(
      () => room.entries.push(room.tick),
      () => {},
    ),
  walkLater: (room, n) => room.clock.setTimeout(() => room.npcs[1].walkTo(place(n)), n),
  reset: (room) => room.timers.at(-1)?.reset(),
  pause: (room) => room.timers.at(-1)?.pause(),
  resume: (room) => room.timers.at(-1)?.resume(),
  readTimer: (room) => room.entries.push(room.timers.filter(({ active }) => active).at(-1)?.elapsedTime),
  readClock: (room) => room.entries.push(room.clock.elapsedTime),
  clear: (room) => room.clock.clear(),
  walk: (room, n) => room.npcs[0].walkTo(place(n)),
  teleport: (room, n) => room.npcs[0].teleport(place(n)),
  push: (room) => room.npcs[0].push({ x: 10, y: 0 }, 200),
  follow: (room) => room.npcs[0].follow(room.npcs[1]),
  stop: (room) => room.npcs[0].stop(),
  closeCell: (room) => room.closeCells([room.npcs[0].cell]),
  reload: (room, n, world) => {
    const objects = [{ name: "all", type: "", x: 0, y: 0, width: 999, height: 999, contains: () => n > 500 }];
    return world.reloadMap({ ...field(room.roomName), objects });
  },
  startTicking: (room, n) => {
    room.onTick = (tick) => {
      room.note("tick");
      if (tick % (1 + (n % 9)) === 0) room.onTick = undefined;
    };
  },
};

test("a game cannot tell a room that sleeps from one that runs every tick", async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), fc.nat(2500), fc.nat(2500));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 10 }), async (steps) => {
      const diaries = [];
      for (const name of ["awake", "sleepy"]) {
        const world = await openWorld({ maps: [field(name)], room: Diary });
        const room = world.room();
        const originMs = room.clock.currentTime;
        for (const [action, waitMs, n] of [...steps, ["note", 3000, 0]]) {
          await world.clock.advance(waitMs);
          const done = ACTIONS[action](room, n, world);
          if (action === "reload") await done;
        }
        for (const entry of room.entries) if (entry?.currentTime) entry.currentTime -= originMs;
        expect(world.logs).toEqual([]);
        diaries.push(room.entries);
      }
      expect(diaries[1]).toEqual(diaries[0]);
    }),
    { numRuns: runs(60) },
  );
});

test("rooms with nothing to do run once a second, and count every tick", async () => {
  const ticked = vi.fn();
  const maps = ["a", "b", "c"].map(field);
  const world = await openWorld({ maps, room: Diary, observers: [{ ticked }] });
  await world.step(41);
  const steps = vi.spyOn(world.room().engine.zone, "move");
  const listings = vi.spyOn(world.room(), "setMetadata");
  await world.step(200);
  expect([steps.mock.calls.length, listings.mock.calls.length]).toEqual([10, 1]);
  expect([world.room().tick, world.host.counters.get("a").ticks]).toEqual([241, 241]);
  expect(ticked).toHaveBeenCalledTimes(3 * 241);
  expect(world.room().metadata).toMatchObject({ players: 0, npcs: 2 });

  await world.step(7);
  await world.close();
  expect(world.host.counters.get("b").ticks).toBe(248);
});

test("an empty room's onTick runs at the time of every tick", async () => {
  const times = [];
  class Ticking extends MapRoom {
    onTick(tick) {
      times.push([tick, this.clock.elapsedTime]);
    }
  }
  const world = await openWorld({ maps: [field("a")], room: Ticking });
  await world.step(60);
  expect(times).toEqual(Array.from({ length: 60 }, (_, index) => [index + 1, 50 * (index + 1)]));
});

test("whoever joins a sleeping room gets it as it is now, and a patch every tick", async () => {
  const world = await openWorld({ maps: [field("a")], room: Diary });
  const room = world.room();
  await world.step(25);
  room.removeNpc(room.npcs.pop());
  const { id } = room.spawnNpc({ name: "Newcomer", at: place(3) });
  room.broadcast("stale", {}, { afterNextPatch: true });
  await world.step(5);
  const seat = await reserveSeat("a");
  expect(room.engine.zone.actors.get(id).replica.block).not.toBeNull();

  const player = await world.join({ seat });
  const stale = vi.fn();
  player.onMessage("stale", stale);
  const patches = vi.spyOn(room, "broadcastPatch");
  await world.step(10);
  expect([...player.room.state.entities.keys()].sort()).toEqual([...room.actors.keys()].sort());
  expect([patches.mock.calls.length, stale.mock.calls.length]).toEqual([10, 0]);

  await player.leave();
  await world.step();
  patches.mockClear();
  await world.step(40);
  expect(patches).toHaveBeenCalledTimes(2);
});

test("a sleeping instance closes in the tick in which its time is up", async () => {
  const world = await openWorld({ maps: [field("a")], limits: { instanceSeconds: 7.3 } });
  await world.clock.advanceUntil(world.host.instances.open("a", "party"));
  // Its time counts from its first tick.
  await world.step(146);
  expect(world.host.rooms.size).toBe(2);
  await world.step();
  expect(world.host.rooms.size).toBe(1);
});

test("a process that is held up drops a sleeping room's time without a spiral or a warning", async () => {
  const world = await openWorld({ maps: [field("a")] });
  await world.step(21);
  for (let count = 0; count < 10; count++) {
    world.clock.skip(60_000);
    await world.step(0);
  }
  expect(world.room().tick).toBeLessThanOrEqual(21 + 10 * 25);
  const { tick } = world.room();
  await world.step(30);
  expect([world.room().tick - tick, world.logs]).toEqual([30, []]);
});

test("shared timers run in turn, and any can be called off, also by one before it", async () => {
  const clock = new SimulatedClock();
  const timers = new SharedTimers(clock, () => clock.nowMs());
  const ran = [];
  timers.at(20, () => ran.push("alone"))();
  timers.at(20, () => {
    ran.push("first");
    cancelSecond();
    timers.at(20, () => ran.push(`again at ${clock.nowMs()}`));
  });
  const cancelSecond = timers.at(20, () => ran.push("second"));
  timers.at(20, () => ran.push("third"));
  await clock.advance(30);
  expect(ran).toEqual(["first", "third", "again at 21"]);
});

test("rooms that open at any time share five timers a tick", async () => {
  class Ticking extends MapRoom {
    onTick() {}
  }
  const world = await openWorld({ maps: [field("a")], room: Ticking });
  for (let count = 0; count < 25; count++) {
    await world.clock.advance(3);
    await world.clock.advanceUntil(world.host.instances.open("a", `party ${count}`));
  }
  await world.step(3);
  const dueTimes = vi.spyOn(world.host.sharedTimers, "at");
  await world.step();
  expect([dueTimes.mock.calls.length, new Set(dueTimes.mock.calls.map(([ms]) => ms)).size]).toEqual([26, 5]);
});
