import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodeDash, encodePace, encodeRoute } from "../../shared/protocol/timed-requests.js";
import { FILE_HEADER } from "../../src/recording/blocks.js";
import { replayFile } from "../../src/recording/replay.js";
import { trailOf } from "../../src/recording/trail.js";
import { alterRecording } from "../checks/replay/alter.js";
import { truestep } from "../support/cli.js";
import { tempFolder } from "../support/temp.js";
import { recording } from "./support.js";

const FORMAT_1 = packagePath("test/fixtures/recordings/format-1.tsrec");

function fileOf(bytes) {
  const file = join(tempFolder(), "copy.tsrec");
  writeFileSync(file, bytes);
  return file;
}

/** Ada walks from tick 10 to 20 and is refused at 30; Bob is teleported at 50 and leaves at 70. */
async function shortStory() {
  const setup = await recording();
  const room = setup.room();
  room.add("Ada", undefined, "account:7");
  room.add("Bob\u001b[2J");
  room.step(10);
  room.request(0, MessageType.MoveReq, encodeMoveReq({ x: 20, y: 4 }, 0));
  room.step(20);
  room.request(0, MessageType.MoveReq, encodeMoveReq({ x: 20, y: 12 }, 0));
  room.step(20);
  room.simulation.control({ op: "teleport", id: 1, to: { x: 60, y: 4 } });
  room.step(20);
  room.simulation.control({ op: "remove", id: 1 });
  await setup.recorder.close();
  return setup.files()[0];
}

async function altered(edit) {
  const file = join(tempFolder(), "altered.tsrec");
  await alterRecording(await shortStory(), file, edit);
  return file;
}

describe("a format 1 recording", () => {
  // If this fails, a rule has changed under old recordings. Do not record the file again: add a format.
  test("replays as it did when it was made", () => {
    expect(replayFile(FORMAT_1)).toEqual({
      map: "yard",
      channel: 1,
      first: { tick: 321, unixMs: 1893553461050 },
      last: { tick: 620, unixMs: 1893553476000 },
      inputs: {
        request: 87,
        speed: 21,
        root: 17,
        teleport: 15,
        cells: 17,
        walk: 30,
        stop: 13,
        remove: 4,
        add: 4,
      },
      refusals: 61,
      outcome: { kind: "ended", reason: "closed" },
    });
  });
});

describe("a format 2 recording", () => {
  // It begins in mid-dash and mid-push, and has every type of request. The same holds for it as for format 1's.
  test("replays as it did when it was made", () => {
    expect(replayFile(packagePath("test/fixtures/recordings/format-2.tsrec"))).toEqual({
      map: "yard",
      channel: 1,
      first: { tick: 2053, unixMs: 1893553547650 },
      last: { tick: 2453, unixMs: 1893553567650 },
      inputs: {
        request: 294,
        walk: 24,
        profile: 23,
        teleport: 18,
        push: 24,
        cells: 26,
        route: 54,
        speed: 19,
        stop: 18,
        root: 35,
        dashRule: 41,
        maxPace: 20,
        remove: 6,
        add: 6,
      },
      refusals: 182,
      outcome: { kind: "ended", reason: "closed" },
    });
  });
});

describe("a file that is not whole", () => {
  test("cut at any byte, it replays up to its last whole block", async () => {
    const bytes = readFileSync(await shortStory());
    const file = fileOf("");
    const results = new Set();
    for (let length = FILE_HEADER.length; length < bytes.length; length++) {
      writeFileSync(file, bytes.subarray(0, length));
      try {
        const { outcome, last } = replayFile(file);
        results.add(`${outcome.kind} ${last.tick}`);
      } catch (error) {
        results.add(error.message);
      }
    }
    expect([...results]).toEqual(["it was cut before its first tick", "cut 0", "cut 20", "cut 40", "cut 60"]);
  });

  test("damage to any byte is caught, and never taken for a cut", async () => {
    const bytes = readFileSync(await shortStory());
    const file = fileOf("");
    for (let at = 0; at < bytes.length; at++) {
      writeFileSync(
        file,
        bytes.map((byte, index) => (index === at ? byte ^ (1 << (at % 8)) : byte)),
      );
      let verdict;
      try {
        verdict = replayFile(file).outcome.kind;
      } catch (error) {
        verdict = error.message;
      }
      expect(verdict).toMatch(at < FILE_HEADER.length ? /not a Truestep|format/ : /damaged/);
    }
  });

  test("bytes after the end are damage", async () => {
    const file = fileOf(Buffer.concat([readFileSync(await shortStory()), Buffer.of(0)]));
    expect(replayFile(file).outcome).toEqual({ kind: "damaged", detail: "bytes follow its end" });
  });
});

describe("a well-formed change", () => {
  const change = (op, fields) => (record) => (record.op === op ? { ...record, ...fields } : record);
  const drop = (op) => (record) => (record.op === op ? [] : record);

  test.each([
    ["a start moved by one bit", change("add", { at: { x: 4 + 2 ** -50, y: 4 } }), 1],
    ["a higher speed", change("add", { speed: 33 }), 11],
    [
      "a farther goal, which shows only on arrival",
      change("request", { payload: encodeMoveReq({ x: 28, y: 4 }, 0) }),
      21,
    ],
    ["a request left out", drop("request"), 11],
    ["a teleport left out", drop("teleport"), 51],
    ["an input for nobody", change("teleport", { id: 9 }), 51],
    ["an input after the last tick left out", drop("remove"), 70],
  ])("%s is caught at its tick", async (_, edit, tick) => {
    expect(replayFile(await altered(edit))).toMatchObject({ outcome: { kind: "differs" }, last: { tick } });
  });

  test.each([
    ["a huge id", change("add", { id: 2 ** 32 - 1 })],
    ["a position that is no number", change("teleport", { to: { x: Number.NaN, y: 0 } })],
    ["a position far off any map", change("teleport", { to: { x: 1e300, y: 0 } })],
    ["records after the end", (record) => (record.op === "end" ? [record, record] : record)],
  ])("%s is refused", async (_, edit) => {
    expect(replayFile(await altered(edit)).outcome.kind).toBe("damaged");
  });

  test("no change at all agrees", async () => {
    expect(replayFile(await altered((record) => record)).outcome.kind).toBe("ended");
  });
});

describe("truestep replay", () => {
  const SUMMARY = [
    'map "yard", channel 1: ticks 0 to 70, 2030-01-02T03:04:05.000Z to 2030-01-02T03:04:08.500Z, 6 inputs, 1 refusal',
    "every position agrees up to tick 70; the room closed there",
  ];

  test.each(["s0", "ada", "account:7"])("--player %s prints the trail and the refusals", async (who) => {
    const { status, stdout } = truestep(["replay", await shortStory(), "--player", who]);
    expect(stdout.trimEnd().split("\n")).toEqual([
      '2030-01-02T03:04:05.000Z  tick 0  s0  (4.00, 4.00)  joins as "Ada" (account:7) with speed 32',
      "2030-01-02T03:04:05.500Z  tick 10  s0  (4.00, 4.00)  walks to (20.00, 4.00), due at tick 20",
      "2030-01-02T03:04:06.000Z  tick 20  s0  (20.00, 4.00)  arrives",
      "2030-01-02T03:04:06.500Z  tick 30  s0  (20.00, 4.00)  refused MoveReq to (20.00, 12.00): ThroughWall",
      "2030-01-02T03:04:08.500Z  tick 70  s0  (20.00, 4.00)  is here when the recording ends",
      ...SUMMARY,
    ]);
    expect(status).toBe(0);
  });

  test("the trail tells of terrain, bodies, pace, dashes and pushes", async () => {
    const setup = await recording();
    const room = setup.room();
    const control = (op, fields) => room.simulation.control({ op, id: 0, ...fields });
    const dash = () =>
      room.request(0, MessageType.Dash, encodeDash({ startTick: 12, direction: { x: 1, y: 0 } }));
    room.add("Ada", undefined, undefined, { profile: { radius: 2, terrainSpeeds: {} } });
    control("maxPace", { maxPace: 2 });
    control("dashRule", { rule: { distance: 24, durationTicks: 3, cooldownTicks: 20 } });
    room.request(0, MessageType.Pace, encodePace({ startTick: 0, pace: 9 }));
    room.request(0, MessageType.RouteClaim, encodeRoute({ startTick: 0, corners: [{ x: 36, y: 4 }] }));
    room.step(10);
    dash();
    dash();
    room.step(10);
    control("push", { offset: { x: -24, y: 0 }, ticks: 4 });
    room.step(10);
    control("profile", { profile: { radius: 0, terrainSpeeds: { swamp: 0.5 } } });
    control("route", { corners: [{ x: 36, y: 20 }] });
    room.step(10);
    control("profile", { profile: { radius: 0, terrainSpeeds: { swamp: 0 } }, to: { x: 36, y: 4 } });
    control("dashRule", { rule: undefined });
    await setup.recorder.close();
    const lines = [];
    replayFile(
      setup.files()[0],
      trailOf("Ada", (line) => lines.push(line.replace(/^\S+ {2}(tick \d+) {2}s0/, "$1"))),
    );
    expect(lines).toMatchInlineSnapshot(`
      [
        "tick 0  (4.00, 4.00)  joins as "Ada" with speed 32, radius 2 and terrain speeds {}",
        "tick 0  (4.00, 4.00)  is given maximum pace 2",
        "tick 0  (4.00, 4.00)  may dash 24 units in 150 ms, every 1000 ms",
        "tick 0  (4.00, 4.00)  takes pace 2 at tick 0",
        "tick 0  (4.00, 4.00)  walks to (36.00, 4.00), due at tick 10",
        "tick 10  (36.00, 4.00)  arrives",
        "tick 10  (36.00, 4.00)  is allowed a dash at tick 12",
        "tick 10  (36.00, 4.00)  refused Dash 12: TooFast",
        "tick 12  (36.00, 4.00)  dashes to (60.00, 4.00), due at tick 15",
        "tick 20  (60.00, 4.00)  is given a push of (-24.00, 0.00) over 200 ms",
        "tick 20  (60.00, 4.00)  is pushed to (36.00, 4.00), due at tick 24",
        "tick 30  (36.00, 4.00)  is given radius 0 and terrain speeds {"swamp":0.5}",
        "tick 30  (36.00, 4.00)  is sent along cells (4, 2) by the game",
        "tick 30  (36.00, 4.00)  walks to (36.00, 7.11), due at tick 31",
        "tick 31  (36.00, 7.11)  walks to (36.00, 9.11), due at tick 32",
        "tick 32  (36.00, 9.11)  walks to (36.00, 20.00), due at tick 39",
        "tick 39  (36.00, 20.00)  arrives",
        "tick 40  (36.00, 4.00)  is given radius 0 and terrain speeds {"swamp":0}, and moved here to fit",
        "tick 40  (36.00, 4.00)  stands",
        "tick 40  (36.00, 4.00)  may no longer dash",
        "tick 40  (36.00, 4.00)  is here when the recording ends",
      ]
    `);
  });

  test("a name cannot steer the terminal", async () => {
    const { stdout } = truestep(["replay", await shortStory(), "--player", "s1"]);
    expect(stdout).toContain('joins as "Bob\\u001b[2J"');
  });

  test("a cut file says so, and is no failure", async () => {
    const { status, stdout } = truestep(["replay", fileOf(readFileSync(await shortStory()).subarray(0, -5))]);
    expect(stdout).toContain("every position agrees up to tick 60; the file is cut there");
    expect(status).toBe(0);
  });

  test.each([
    [
      "an altered file",
      async () => [await altered((r) => (r.op === "teleport" ? [] : r))],
      /first differs at tick 51 /,
    ],
    [
      "a damaged file",
      () => [fileOf(readFileSync(FORMAT_1).fill(0, 3000, 3010))],
      /cannot be trusted after tick \d+/,
    ],
    [
      "a newer format",
      () => [fileOf(Buffer.from("TRUESTEP-REC\0\x04"))],
      /format 4, and this Truestep reads up to 3/,
    ],
    ["a foreign file", () => [packagePath("package.json")], /not a Truestep recording/],
    ["a folder", () => [tempFolder()], /not a file/],
    ["a missing file", () => ["missing.tsrec"], /no such file/],
    ["an unknown player", () => [FORMAT_1, "--player", "Zed"], /nobody in .* "Zed"/],
  ])("%s ends in one line and a failure", async (_, args, message) => {
    const { status, stderr } = truestep(["replay", ...(await args())]);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
  });
});
