import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Terrain } from "../../shared/map/terrain.js";
import { seededRandom } from "../../shared/math/random.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { REQUEST_TYPES } from "../../shared/simulation/requests.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { readBlocks } from "../../src/recording/blocks.js";
import { replayFile } from "../../src/recording/replay.js";
import { openMap } from "../support/maps.js";
import { testServer } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { EPOCH_MS, meddle, play, recording } from "./support.js";

const sizeOf = (files) => files.reduce((sum, file) => sum + statSync(file).size, 0);
const contentOf = (file) => Buffer.concat([...readBlocks(file)]);

function eventsOf(file, kind) {
  const events = [];
  replayFile(file, (moment, body, event) => {
    if (event.kind === kind) events.push({ ...moment, ...event, position: body.mover.pos, body });
  });
  return events;
}

describe("what is recorded", () => {
  test.each([1, 2, 3])("each file of a series ends in the live room's very state (seed %i)", async (seed) => {
    const setup = await recording({ maxBytes: 16_000 });
    const room = setup.room();
    const stateOf = ({ id, name, playerId, mover, motion, leg, profile }) => ({
      id,
      name,
      playerId,
      at: mover.pos,
      motion,
      profile,
      leg: { ...leg },
    });
    const live = new Map();
    const replayed = new Map();
    await play(setup, room, seededRandom(seed), 1000, () => {
      live.set(room.simulation.tick, room.simulation.bodies.filter(Boolean).map(stateOf));
    });
    for (const file of setup.files().slice(0, -1)) {
      const { last, outcome } = replayFile(file);
      expect(outcome).toEqual({ kind: "ended", reason: "continued" });
      replayed.set(
        last.tick,
        eventsOf(file, "last").map(({ body }) => stateOf(body)),
      );
    }
    expect(replayed.size).toBeGreaterThanOrEqual(2);
    for (const [tick, state] of replayed) expect(state).toEqual(live.get(tick));
    // A field that both sides lacked would be equal too.
    expect([...replayed.values()].flat()).toContainEqual({
      id: expect.any(Number),
      name: expect.any(String),
      playerId: expect.any(String),
      at: { x: expect.any(Number), y: expect.any(Number) },
      motion: expect.objectContaining({ track: expect.any(Array) }),
      profile: expect.objectContaining({ radius: expect.any(Number) }),
      leg: expect.objectContaining({ endTick: expect.any(Number) }),
    });
  });

  test("files that begin in mid-dash or mid-push replay alone, and so does every kind of input", async () => {
    // At this limit a file ends with nearly every block, and is soon deleted.
    const setup = await recording({ maxBytes: 12_000 });
    const room = setup.room();
    const random = seededRandom(7);
    const replayed = new Set();
    const seen = new Set();
    const note = ({ tick }, { motion: { dashOrPush, paces } }, { kind, command, judgement }) => {
      if (kind === "present" && dashOrPush?.startTick < tick && tick < dashOrPush.endTick)
        seen.add(`mid-${dashOrPush.kind}`);
      if (kind === "present" && dashOrPush?.startTick > tick) seen.add("dash to come");
      if (kind === "present" && paces?.at(-1).tick > tick) seen.add("pace to come");
      if (judgement?.admission.ok) seen.add(command.type);
    };
    for (let round = 0; round < 50; round++) {
      for (let left = 40; left > 0; left--) {
        for (let inputs = 0; inputs < 3; inputs++) meddle(room, random);
        room.step();
      }
      await setup.recorder.drained();
      for (const file of setup.files().slice(0, -1)) {
        if (replayed.has(file)) continue;
        replayed.add(file);
        const { outcome, inputs } = replayFile(file, note);
        expect(outcome).toEqual({ kind: "ended", reason: "continued" });
        for (const op of Object.keys(inputs)) seen.add(op);
      }
    }
    const calls = ["route", "profile", "maxPace", "dashRule", "push"];
    expect([...seen]).toEqual(
      expect.arrayContaining([
        "mid-dash",
        "mid-push",
        "dash to come",
        "pace to come",
        ...calls,
        ...REQUEST_TYPES,
      ]),
    );
  });

  test("the terrain of the largest map does not fill the spool", async () => {
    const setup = await recording();
    const map = openMap("vast", 4096, 4096);
    const terrain = new Terrain(4096, 4096, [{ name: "road", speed: 2 }], new Uint8Array(4096 ** 2).fill(1));
    const rooms = [setup.room("vast", { ...map, terrain }), setup.room()];
    for (const room of rooms)
      room.request(room.add("Ada").id, MessageType.MoveReq, encodeMoveReq({ x: 20, y: 4 }, 0));
    for (const room of rooms) room.step(40);
    await setup.recorder.close();
    expect(setup.logs).toEqual([]);
    const arrivals = setup.files().map((file) => eventsOf(file, "arrived").map(({ tick }) => tick));
    expect(arrivals).toEqual([[5], [10]]);
  });

  test("a NaN's payload and negative zero keep their bits", async () => {
    const setup = await recording();
    const room = setup.room();
    const payload = Buffer.from("7ff4000000abcdef800000000000000000000007", "hex");
    room.request(room.add("Ada").id, MessageType.MoveReq, payload);
    room.simulation.control({ op: "speed", id: 0, speed: -0 });
    await setup.recorder.close();
    const [, request, speed] = eventsOf(setup.files()[0], "command");
    expect(Buffer.from(request.command.payload)).toEqual(payload);
    expect(request.judgement.admission.reason).toBe("NotFinite");
    expect(speed.command.speed).toBe(-0);
  });

  test("junk in requests is left out, and their verdicts stay", async () => {
    const setup = await recording();
    const room = setup.room();
    const { id } = room.add("Ada");
    const junk = Buffer.alloc(4000, "junk");
    const claim = (count, mapVersion = room.simulation.grid.version) =>
      encodePathPacket({
        pathId: count,
        mapVersion,
        startTick: 0,
        points: Array.from({ length: count }, (_, tick) => ({ x: 0, y: 0, tick })),
      });
    const live = [
      room.request(id, MessageType.MoveReq, Buffer.concat([encodeMoveReq({ x: 20, y: 4 }, 9), junk])),
      ...[
        Buffer.concat([claim(2), junk]),
        claim(600).fill(7, 99, 100),
        claim(600),
        claim(600, 1),
        claim(128),
      ].map((payload) => room.request(id, MessageType.PathClaim, payload)),
    ];
    await setup.recorder.close();
    expect(live.map(({ admission }) => admission.reason ?? "Ok").join(" ")).toBe(
      "Ok BadLength BadChecksum TooLong MapVersion Ok",
    );
    const [file] = setup.files();
    const [, ...requests] = eventsOf(file, "command");
    expect(requests.map(({ judgement }) => judgement)).toEqual(live);
    expect(Math.max(...requests.map(({ command }) => command.payload.length))).toBeLessThan(800);
    expect(["Ada", "junk"].filter((text) => contentOf(file).includes(text))).toEqual(["Ada"]);
  });

  test("times follow the wall clock when it jumps either way", async () => {
    const setup = await recording();
    const room = setup.room();
    const { id } = room.add("Ada");
    const expected = [EPOCH_MS];
    for (const jumpMs of [0, 90_000, -3_600_000]) {
      room.step(7);
      setup.clock.unixMs += jumpMs;
      room.step(3);
      room.simulation.control({ op: "stop", id });
      expected.push(setup.clock.unixMs);
    }
    await setup.recorder.close();
    expect(eventsOf(setup.files()[0], "command").map(({ unixMs }) => unixMs)).toEqual(expected);
  });

  test("a served room is recorded without its players' secrets", async () => {
    const { recorder, files } = await recording();
    const server = await testServer({ maps: [openMap("town", 20, 20)], observers: [recorder] });
    const guestKey = "a-secret-of-the-guest";
    const client = await server.join({ name: "Ada", guestKey, password: "swordfish" });
    client.move(36, 20);
    await server.step(15);
    await server.close();
    await recorder.close();
    const [file] = files();
    expect(replayFile(file).outcome).toEqual({ kind: "ended", reason: "closed" });
    expect(eventsOf(file, "command").at(-1)).toMatchObject({
      command: { op: "remove" },
      position: { x: 36, y: 20 },
    });
    const token = client.room.reconnectionToken.split(":")[1];
    const found = ["Ada", guestKey, "swordfish", token].filter((text) => contentOf(file).includes(text));
    expect(found).toEqual(["Ada"]);
  });
});

describe("disk use", () => {
  test("an untouched room has no file, and an idle hour takes under 3 KB", async () => {
    const setup = await recording();
    const room = setup.room();
    room.step(2000);
    await setup.recorder.drained();
    expect(setup.files()).toEqual([]);
    room.add("Ada");
    room.step(72_000);
    await setup.recorder.close();
    expect(sizeOf(setup.files())).toBeLessThan(3000);
    expect(replayFile(setup.files()[0])).toMatchObject({ first: { tick: 2000 }, last: { tick: 74_000 } });
  });

  test("the limit holds over several rooms and runs, and only our own oldest files go", async () => {
    const folder = tempFolder();
    const lookalike = join(folder, "20000101T000000000Z_yard_c1_t0_00000000.tsrec");
    writeFileSync(lookalike, "not a recording");
    const strangers = [lookalike, join(folder, "kept for a dispute.tsrec")];
    const maxBytes = 20_000;
    let earlier = [];
    for (const run of [0, 1]) {
      const setup = await recording({ folder, maxBytes });
      setup.clock.unixMs += run * 86_400_000;
      const ours = () => setup.files().filter((file) => !strangers.includes(file));
      const rooms = [setup.room("a"), setup.room("b")];
      const random = seededRandom(run);
      for (let round = 0; round < 60; round++) {
        for (const room of rooms) await play(setup, room, random, 20);
        expect(sizeOf(ours())).toBeLessThanOrEqual(maxBytes);
      }
      await setup.recorder.close();
      expect(setup.logs).toEqual([]);
      expect(sizeOf(ours())).toBeGreaterThan(maxBytes / 2);
      expect(ours().filter((file) => earlier.includes(file))).toEqual([]);
      const reports = ours().map((file) => replayFile(file));
      for (const name of ["a", "b"]) {
        const series = reports.filter(({ map }) => map === name);
        expect(series.map(({ last }) => last.tick)).toEqual([
          ...series.slice(1).map(({ first }) => first.tick),
          1200,
        ]);
      }
      earlier = ours();
      if (run === 0) writeFileSync(strangers[1], readFileSync(earlier[0]));
      expect(sizeOf(strangers)).toBeGreaterThan(0);
    }
  });

  test.each(["../../up", "a/b\\c:*?", "街", "x".repeat(400), ""])(
    "the map name %j stays text",
    async (name) => {
      const setup = await recording();
      setup.room(name).add("Ada");
      await setup.recorder.close();
      const [file] = setup.files();
      expect(basename(file)).toMatch(/^20300102T030405000Z_[\w-]{1,40}_c1_t0_\w{8}\.tsrec$/);
      expect(replayFile(file).map).toBe(name);
    },
  );
});

describe("what a kill would leave", () => {
  test("the blocks of 300 rooms reach the disk while this thread never yields", async () => {
    const setup = await recording();
    const rooms = Array.from({ length: 300 }, (_, index) => setup.room(`map${index}`));
    for (const room of rooms) room.add("Ada");
    for (let tick = 0; tick < 60; tick++) {
      setup.clock.unixMs += TICK_MS;
      for (const { simulation } of rooms) {
        simulation.control({ op: "stop", id: 0 });
        simulation.step();
      }
    }
    const isWhole = (file) => {
      try {
        return replayFile(file).last.tick === 60;
      } catch {
        return false;
      }
    };
    const written = () => setup.files().filter(isWhole).length;
    const deadlineMs = performance.now() + 30_000;
    while (written() < rooms.length && performance.now() < deadlineMs);
    expect(written()).toBe(rooms.length);
  });

  test("a room that drops ticks still writes once a second", async () => {
    const setup = await recording();
    const room = setup.room();
    room.add("Ada");
    setup.clock.unixMs += 750;
    room.step(5);
    await setup.recorder.drained();
    expect(replayFile(setup.files()[0]).last.tick).toBe(5);
  });
});

describe("a bad disk", () => {
  test("a folder that cannot be used is refused at the start", async () => {
    const folder = join(tempFolder(), "file");
    writeFileSync(folder, "");
    await expect(recording({ folder })).rejects.toThrow(`cannot record in ${folder}`);
  });

  test("a failing one is reported, and recording resumes in a new file with the doors as they are", async () => {
    const setup = await recording();
    const room = setup.room();
    const random = seededRandom(4);
    await play(setup, room, random, 50);
    rmSync(setup.folder, { recursive: true });
    writeFileSync(setup.folder, "in the way");
    await play(setup, room, random, 150);
    room.simulation.setCells({ op: "cells", cells: [{ x: 6, y: 4 }], blocked: true, refuge: { x: 4, y: 4 } });
    expect(setup.logs.filter(({ message }) => /could not be written/.test(message))).toHaveLength(2);

    rmSync(setup.folder);
    mkdirSync(setup.folder);
    await play(setup, room, random, 400);
    await setup.recorder.close();
    expect(setup.files()).toHaveLength(1);
    expect(replayFile(setup.files()[0])).toMatchObject({ last: { tick: 600 }, outcome: { kind: "ended" } });
  });

  test("a stalled one holds 16 MB of records at most, and the gap is marked", async () => {
    const setup = await recording();
    const room = setup.room();
    const { id } = room.add("Ada");
    // Nothing can be written until this loop yields.
    for (let tick = 0; tick < 400; tick++) {
      for (let count = 0; count < 100; count++) room.request(id, MessageType.PathClaim, new Uint8Array(780));
      room.step();
    }
    await setup.recorder.drained();
    expect(setup.logs[0].message).toMatch(/too slow/);
    await play(setup, room, seededRandom(5), 150);
    await setup.recorder.close();
    const [before, after] = setup.files();
    expect(contentOf(before).length).toBeLessThan(17 * 2 ** 20);
    expect(replayFile(before).outcome).toEqual({ kind: "ended", reason: "overloaded" });
    expect(replayFile(after)).toMatchObject({ last: { tick: 550 }, outcome: { reason: "closed" } });
  });

  test("a limit too small for one file is reported and kept", async () => {
    const setup = await recording({ maxBytes: 100 });
    await play(setup, setup.room(), seededRandom(6), 300);
    expect(setup.logs[0].err.message).toMatch(/limit of 100 bytes is too small/);
    expect(sizeOf(setup.files())).toBeLessThanOrEqual(100);
  });
});
