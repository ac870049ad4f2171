import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openSqliteStore } from "../../src/index.js";
import { copyStore } from "../../src/store/copy-store.js";
import { openFolder, openUrl } from "../../src/store/open-store.js";
import { truestep } from "../support/cli.js";
import { describeWithPostgres, POSTGRES_PASSWORD, query, testDatabase } from "../support/postgres.js";
import { describeWithRedis, run, testRedis } from "../support/redis.js";
import { testServer } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { guestKey, maps } from "../world/support.js";
import { closedAtTheEnd, dataOf, record } from "./contract.js";

const instance = { map: "Höhle", instance: "a\0b", roomId: "r", x: 0.1, y: 2 };
const RECORDS = [
  { playerId: "account:a\0🦊", record: { ...record, instance, extra: "{}", ...dataOf(1, "\uFFFD\ud800") } },
  { playerId: 'room:["town",1]', record: { ...record, ...dataOf(2, "x".repeat(2 ** 20 - 2)) } },
  ...Array.from({ length: 1200 }, (_, x) => ({ playerId: `guest:${x}`, record: { ...record, x } })),
];

const open = (place) => (place.includes("://") ? openUrl(place) : openFolder(place));
const copy = (from, to) => truestep(["store", "copy", from, to]);
const refusal = (cause) => ({
  status: 1,
  stdout: "",
  stderr: expect.stringMatching(`^error: .*${cause}.*\n$`),
});

async function filled(place, records = RECORDS) {
  const store = await open(place);
  await store.insert(records);
  await store.close();
  return place;
}

async function contentsOf(place) {
  const [store, found] = [await open(place), new Map()];
  for await (const page of store.list()) for (const { playerId, record } of page) found.set(playerId, record);
  await store.close();
  return Object.fromEntries(found);
}

const EXPECTED = Object.fromEntries(RECORDS.map(({ playerId, record }) => [playerId, record]));

async function refusesWhileServing(place, options) {
  const server = await testServer({ maps, ...options });
  await server.join({ guestKey });
  const target = join(tempFolder(), "new");
  expect(copy(place, target)).toMatchObject(refusal("is in use"));
  expect(existsSync(target)).toBe(false);
  const other = await filled(tempFolder(), RECORDS.slice(0, 1));
  expect(copy(other, place)).toMatchObject(refusal("is in use"));
  await server.close();
  expect(copy(other, place)).toMatchObject(refusal("is not empty"));
  expect(copy(place, target).stdout).toContain("copied 1 player and 0 rooms");
}

test("a folder that a server is using, or that is not empty, is refused", async () => {
  const data = tempFolder();
  await refusesWhileServing(data, { data });
});

test("a source that is not there, or a mistyped URL, is refused, and nothing is made", () => {
  const cwd = tempFolder();
  for (const [from, cause] of [
    ["absent", "no such file"],
    ["postgress://user:SECRET@127.0.0.1/game", "must begin with"],
    ["user:SECRET@127.0.0.1/game", "must begin with"],
  ]) {
    const result = truestep(["store", "copy", from, "target"], { cwd });
    expect(result).toMatchObject(refusal(cause));
    expect(result.stderr).not.toContain("SECRET");
  }
  expect(readdirSync(cwd)).toEqual([]);
});

test("a large copy shows its progress", async () => {
  const crowd = Array.from({ length: 10_500 }, (_, index) => ({ playerId: `guest:${index}`, record }));
  const { stderr } = copy(await filled(tempFolder(), crowd), tempFolder());
  expect(stderr).toMatch(/^copying: 10,000 records\nchecking the copy: 10,000 records\n/);
});

test.each([
  ["is cut short", () => Promise.reject(new Error("the disk is full")), "the disk is full"],
  ["alters a record", (_source, target) => target.insert([{ playerId: "guest:0", record }]), "does not hold"],
  ["gains a record", (_source, target) => target.insert([{ playerId: "a stray", record }]), "does not hold"],
  ["is overtaken", (source) => source.insert([{ playerId: "a newcomer", record }]), "changed meanwhile"],
])("a copy that %s fails, opens for no server, and can be made again", async (_, disturb, cause) => {
  const [from, to] = [await filled(tempFolder(), RECORDS.slice(0, 5)), tempFolder()];
  const [source, target] = [await closedAtTheEnd(open(from)), await closedAtTheEnd(open(to))];
  const insert = target.insert.bind(target);
  target.insert = async (page) => {
    target.insert = insert;
    await insert(page);
    await disturb(source, target);
  };
  await expect(copyStore(source, target, () => {})).rejects.toThrow(cause);
  await expect(openSqliteStore(to)).rejects.toThrow("unfinished copy");
  await copyStore(source, target, () => {});
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
  await (await openSqliteStore(to)).close();
});

describeWithRedis("copies with Redis", () => {
  test("one that a server is using, or that is not empty, is refused, whatever its other databases do", async () => {
    const { url } = await testRedis();
    await closedAtTheEnd(open(`${url}/1`));
    await refusesWhileServing(url, { store: url });
  });

  test("one whose URL has a keyPrefix is copied whole, and one with no store is refused", async () => {
    const { url } = await testRedis();
    const [from, to] = [await filled(`${url}?keyPrefix=[eu]:`), tempFolder()];
    expect(copy(url, to)).toMatchObject(refusal("has no store"));
    expect(copy(from, to).stdout).toContain("copied 1,201 players and 1 room");
    expect(await contentsOf(to)).toEqual(EXPECTED);
  });

  describeWithPostgres("and PostgreSQL", () => {
    test("a source with no tables is refused, and gets none", async () => {
      const url = await testDatabase();
      expect(copy(url, tempFolder())).toMatchObject(refusal("has no tables"));
      expect(await query(url, "SELECT to_regclass('truestep_format') AS made")).toEqual([{ made: null }]);
    });

    test("one that a server is using, or that is not empty, is refused", async () => {
      const url = await testDatabase();
      await refusesWhileServing(url, { store: url });
    });

    test("players and rooms go through all three stores unchanged, and out of a Redis that would lose them", async () => {
      const redis = await testRedis();
      const places = [await filled(tempFolder()), await testDatabase(), redis.url, tempFolder()];
      for (const [index, to] of places.slice(1).entries()) {
        if (index === 2) await run(redis, ["CONFIG", "SET", "appendonly", "no"]);
        const { stdout, stderr } = copy(places[index], to);
        expect([stdout, stderr]).toEqual([
          expect.stringMatching(/^copied 1,201 players and 1 room from /),
          "",
        ]);
        expect(stdout).not.toContain(POSTGRES_PASSWORD);
        expect(await contentsOf(to)).toEqual(EXPECTED);
      }
      expect(copy(places[0], redis.url)).toMatchObject(refusal("appendonly no"));
    });
  });
});
