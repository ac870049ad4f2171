import { matchMaker } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { expect, test } from "vitest";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { serveProcess } from "../support/cli.js";
import { describeWithRedis, testRedis } from "../support/redis.js";
import { testServer } from "../support/server.js";
import { maps } from "./support.js";

const Item = schema({ count: t.int8().default(1) }, "Item");
const State = defineMapState(Entity.extend({ gold: t.uint32().default(5) })).extend({
  motto: t.string().optional(),
  open: t.boolean().default(true),
  wind: t.float32().default(0),
  tilt: t.quantized({ min: -1, max: 1 }).default(0),
  scores: t.array("uint8"),
  items: t.map(Item),
});

class Game extends MapRoom {
  state = new State();
  onReady() {
    this.state.motto = "hi";
    this.state.scores.push(1, 2, 3);
    this.state.items.set("axe", new Item()).set("bow", new Item());
  }
}

/** As the monitor's page does. Without a value it deletes. */
async function edit(url, roomId, path, ...value) {
  const method = value.length > 0 ? "_editStateProperty" : "_deleteStateProperty";
  const query = new URLSearchParams({ roomId, method, args: JSON.stringify([path, ...value]) });
  const response = await fetch(`${url}/monitor/api/room/call?${query}`);
  return [response.status, (await response.json()).refused];
}

test("an edit that its field cannot hold is an error with its reason, and others reach the clients", async () => {
  const server = await testServer({ maps, room: Game });
  const ada = await server.join();
  const { state, roomId } = server.room();
  const own = (field) => ["entities", ada.id, field];
  const before = state.toJSON();
  for (const [reason, ...call] of [
    ...[-1, 2 ** 32, 1.5, "7", null].map((value) => [
      /whole number from 0 to 4294967295/,
      own("gold"),
      value,
    ]),
    [/only an optional field/, own("gold")],
    [/48 characters/, own("name"), "n".repeat(1500)],
    [/control characters/, own("name"), "a\nb"],
    [/Truestep's own/, own("toX"), 1],
    [/must be text/, ["motto"], 7],
    [/true or false/, ["open"], 1],
    [/a number from/, ["wind"], 1e39],
    [/from -1 to 1/, ["tilt"], 2],
    [/from 0 to 255/, ["scores", 0], 256],
    [/from -128 to 127/, ["items", "axe", "count"], 128],
    [/values inside/, ["items", "axe"], { count: 2 }],
    [/values inside/, ["scores"], []],
    ...[
      ["scores", 3],
      ["scores", "length"],
      ["items", "cup"],
      ["gone"],
      ["__proto__", "x"],
      ["motto", "x"],
    ].map((path) => [/has that place/, path, 1]),
  ])
    expect(await edit(server.url, roomId, ...call), call.join()).toEqual([
      400,
      expect.stringMatching(reason),
    ]);
  expect(state.toJSON()).toEqual(before);

  for (const call of [
    [own("gold"), 2 ** 32 - 1],
    [["motto"]],
    [["open"], false],
    [["scores", 2], 255],
    [["scores", 0]],
    [["items", "axe", "count"], -128],
    [["items", "bow"]],
  ]) {
    expect(await edit(server.url, roomId, ...call), call.join()).toEqual([200, undefined]);
    await server.step();
  }
  const { motto, open, scores, items } = ada.room.state.toJSON();
  expect([ada.self.gold, motto, open, scores, items]).toEqual([
    2 ** 32 - 1,
    undefined,
    false,
    [2, 255],
    { axe: { count: -128 } },
  ]);
});

describeWithRedis("in a cluster", () => {
  test("a refusal by a room on another process is an error too", async () => {
    const redis = await testRedis();
    const other = await serveProcess(["--redis", redis.url]);
    const { roomId } = await fetch(`${other.url}/matchmake/joinOrCreate/town`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: "{}",
    }).then((response) => response.json());
    const { url } = await testServer({ maps, redis: redis.url, realTime: true });
    expect(matchMaker.getLocalRoomById(roomId)).toBeUndefined();
    expect(await edit(url, roomId, ["mapVersion"], 1)).toEqual([400, "mapVersion is Truestep's own"]);
  });
});
