import fc from "fast-check";
import { expect, test } from "vitest";
import { runTick, sendTick } from "../../rooms/engine/tick.js";
import { MapRoom } from "../../rooms/map-room.js";
import { PlainMapState } from "../../rooms/replication/state.js";
import { MAX_CATCH_UP_TICKS, Pacer } from "../../rooms/timing/pacer.js";
import { seededRandom } from "../../shared/math/random.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { maps } from "../server/support.js";
import { testServer } from "../support/server.js";
import { stage } from "./stage.js";

/** A room's loop on a clock of its own, with timers that fire up to 3 ms late. */
function loop({ adapts = true, startMs = 1234.567 } = {}) {
  const random = seededRandom(1);
  let nowMs = startMs;
  const pacer = new Pacer(() => nowMs, adapts);
  return {
    pacer,
    stall(ms) {
      nowMs += ms;
    },
    /** `workMs` gives a full tick's cost from the patch interval. Returns the ticks and the intervals in turn. */
    run(seconds, workMs) {
      const intervals = [pacer.patchIntervalTicks];
      let ticks = 0;
      for (const endMs = nowMs + seconds * 1000; nowMs < endMs; ) {
        nowMs += Math.max(1, Math.ceil(pacer.msUntilNextTick())) + 3 * random();
        const due = pacer.takeDueTicks();
        ticks += due;
        nowMs += workMs(pacer.patchIntervalTicks);
        pacer.finishTicks(due);
        if (intervals.at(-1) !== pacer.patchIntervalTicks) intervals.push(pacer.patchIntervalTicks);
      }
      return { ticks, intervals };
    },
  };
}

const expectTwentyHz = ({ ticks }, seconds) => expect(Math.abs(ticks - seconds * 20)).toBeLessThanOrEqual(3);

test("an hour of late timers loses no tick", () => {
  expect(loop().run(3600, () => 10)).toEqual({ ticks: 72_000, intervals: [1] });
});

test("a short stall is caught up in full, and a long one only in part", () => {
  const { pacer, stall } = loop();
  stall(210);
  expect(pacer.takeDueTicks()).toBe(4);
  stall(60_000);
  expect(pacer.exactTick()).toBeLessThanOrEqual(4 + MAX_CATCH_UP_TICKS + 1);
  expect([pacer.takeDueTicks(), pacer.takeDueTicks()]).toEqual([MAX_CATCH_UP_TICKS, 0]);
  expect(pacer.msUntilNextTick()).toBeCloseTo(40);
});

test("whatever the clock does, ticks never run backwards, ahead of it, or too many at once", () => {
  const pause = fc.oneof(
    fc.double({ min: 0, max: 2000, noNaN: true }),
    fc.nat(40).map((ticks) => ticks * 50),
  );
  fc.assert(
    fc.property(fc.nat(1e9), fc.array(pause), (startMicroseconds, pauses) => {
      const { pacer, stall } = loop({ startMs: startMicroseconds / 1000 });
      let [elapsedMs, ticks] = [0, 0];
      for (const ms of pauses.flatMap((ms) => [ms, 0])) {
        stall(ms);
        elapsedMs += ms;
        const due = pacer.takeDueTicks();
        ticks += due;
        expect(due >= 0 && due <= MAX_CATCH_UP_TICKS && ticks * 50 <= elapsedMs + 1e-6).toBe(true);
      }
    }),
    { numRuns: 500 },
  );
});

test.each([
  [60, [1, 2]],
  [120, [1, 2, 3]],
  [220, [1, 2, 3, 4]],
])("patches that cost %i ms go through intervals %j and back, at 20 Hz throughout", (patchMs, intervals) => {
  const { run } = loop();
  const overloaded = run(20, (interval) => 2 + patchMs / interval);
  expect(overloaded.intervals).toEqual(intervals);
  expectTwentyHz(overloaded, 20);
  const relieved = run(10, () => 5);
  expect(relieved.intervals).toEqual(intervals.toReversed());
  expectTwentyHz(relieved, 10);
});

test("one long pause does not thin out the patches", () => {
  const { run, stall } = loop();
  run(1, () => 5);
  stall(400);
  expect(run(5, () => 5).intervals).toEqual([1]);
});

test("a busy room that can bear a patch every tick gets back to that after an overload", () => {
  const { run } = loop();
  expect(run(5, (interval) => 60 / interval).intervals).toEqual([1, 2]);
  expect(run(60, (interval) => 25 + 10 / interval).intervals).toEqual([2, 1]);
});

test("with overload handling off, patches stay at every tick", () => {
  const overloaded = loop({ adapts: false }).run(20, () => 120);
  expect(overloaded.intervals).toEqual([1]);
  expectTwentyHz(overloaded, 20);
});

test("an overloaded room sends every fourth tick's patch, and still runs every tick", async () => {
  class Marching extends MapRoom {
    onTick(tick) {
      this.npc ??= this.spawnNpc({ name: "Guard" });
      this.npc.teleport({ x: 20 + (tick % 50), y: 20 });
    }
  }
  const server = await testServer({ maps, room: Marching });
  const client = await server.join();
  const room = server.room();
  const fullTick = (afterMs) => {
    server.advance(afterMs);
    room.engine.runFullTick();
  };
  const writesInTwelveTicks = () => {
    const counters = server.host.counters.get("field");
    let writes = 0;
    for (let tick = 0; tick < 12; tick++) {
      const before = counters.bytesSent;
      fullTick(50);
      if (counters.bytesSent > before) writes++;
    }
    return writes;
  };
  // A full tick that starts more than a tick late has overrun.
  for (let count = 0; count < 30; count++) fullTick(150);
  expect(room.tick).toBe(90);
  expect(writesInTwelveTicks()).toBe(3);
  await server.step(220);
  expect(writesInTwelveTicks()).toBe(12);
  expect(room.tick).toBe(90 + 12 + 220 + 12);
  await server.step();
  expect(client.sees(room.npc.id).toX).toBe(room.npc.position.x);
});

test("a patch that leaves early with a reply starts the viewer's interval anew, and viewers take turns", () => {
  const { served, time, add, connect, received } = stage({ state: new PlainMapState() });
  const players = ["a", "b", "c", "d"].map((key) => add(key, { x: 4, y: 4 }));
  const npc = add("npc", { x: 4, y: 4 }, false);
  for (const player of players) connect(player);
  time.patchIntervalTicks = 4;
  const writers = (tick) => {
    const before = players.map(({ id }) => received.get(id).length);
    npc.teleport({ x: 4 + tick, y: 4 });
    if (tick === 5) served.sessionOf(players[0]).receive(MessageType.MoveReq, new Uint8Array(), false);
    runTick(served);
    sendTick(served);
    return players.flatMap(({ id }, index) => (received.get(id).length > before[index] ? id : [])).join("");
  };
  const turns = Array.from({ length: 10 }, (_, tick) => writers(tick));
  expect(turns).toEqual(["a", "b", "c", "d", "a", "ab", "c", "d", "", "ab"]);
});
