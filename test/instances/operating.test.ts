import { matchMaker } from "@colyseus/core";
import { expect, test } from "vitest";
import { replayFile } from "../../src/recording/replay.js";
import { createMetrics } from "../../src/server/metrics.js";
import { recording } from "../recording/support.js";
import { truestep } from "../support/cli.js";
import { instanceWorld } from "./support.js";

const hostile = '../"><b>{x="1"} \\ é';

test("metrics count a map's instances together, and the monitor's listing names each", async () => {
  const world = await instanceWorld({ limits: { maxInstances: 2 } });
  const metrics = createMetrics(world.host, { refusals: {} });
  for (const instance of [hostile, "second", "second", "third"])
    await world.send(await world.join(), { map: "cave", instance });
  await world.step(40);
  const text = await metrics.metrics();
  for (const line of [
    'truestep_instances{map="cave"} 2',
    'truestep_instances{map="town"} 0',
    'truestep_instances_opened_total{map="cave"} 2',
    'truestep_instance_failures_total{map="cave"} 1',
    'truestep_players{map="cave",channel="0"} 3',
    'truestep_patch_interval_ticks{map="cave",channel="0"} 1',
  ])
    expect(text.split("\n")).toContain(line);
  expect(text).not.toMatch(/second"|<b>/);
  expect(await matchMaker.query({ name: "cave" })).toMatchObject([
    { metadata: { instance: hostile, players: 1 } },
    { metadata: { instance: "second", players: 2 } },
  ]);
});

test("a generated instance is recorded and replayed, with its text in the file and not in its name", async () => {
  const { recorder, files } = await recording();
  const world = await instanceWorld({ observers: [recorder] });
  const ada = await world.join();
  await world.send(ada, { map: "cave", instance: hostile });
  world.roomOf(ada).closeCells([{ x: 4, y: 2 }]);
  ada.moveTo({ x: 60, y: 20 });
  await world.step(60);
  await world.close();
  await recorder.close();
  const file = files().find((name) => /Z_cave_c0_t\d+_\w+\.tsrec$/.test(name));
  expect(replayFile(file)).toMatchObject({ map: "cave", instance: hostile, outcome: { kind: "ended" } });
  expect(truestep(["replay", file]).stdout).toContain('map "cave", instance "../');
});

test("a second room of one instance hands its players over where they stand", async () => {
  const world = await instanceWorld();
  const red = { map: "keep", instance: "red" };
  const [ada, bob] = [await world.joinAs("Ada"), await world.joinAs("Bob")];
  await world.send(ada, red);
  await world.send(await world.join(), { map: "keep", instance: "blue" });
  world.actorOf(ada).teleport({ x: 101.5, y: 77.25 });
  const first = world.roomOf(ada);
  await first.setMetadata({ merging: true });
  await world.send(bob, red);
  expect(bob.room.roomId).not.toBe(first.roomId);
  await world.stepUntil(() => world.host.rooms.size === 4, 300);
  expect([ada.room.roomId, ada.position]).toEqual([bob.room.roomId, { x: 101.5, y: 77.25 }]);
});
