import { expect, test } from "vitest";
import { openPostgresStore } from "../../src/index.js";
import { serveProcess, truestep } from "../support/cli.js";
import { describeWithPostgres, POSTGRES_PASSWORD, query, testDatabase } from "../support/postgres.js";
import { freePort } from "../support/redis-server.js";
import { until } from "../support/server.js";
import { guestId, guestKey, joinAt } from "../world/support.js";
import { closedAtTheEnd, dataOf, sharedStoreContract, storeContract, write } from "./contract.js";

const opened = (url) => closedAtTheEnd(openPostgresStore(url));

describeWithPostgres("the PostgreSQL store", () => {
  async function place() {
    const url = await testDatabase();
    return { open: () => openPostgresStore(url) };
  }

  storeContract(place);
  sharedStoreContract(place);

  test("many that start at once make its tables once, whatever the database's defaults", async () => {
    const url = await testDatabase();
    const settings = ["default_transaction_isolation = serializable", "extra_float_digits = 0"];
    for (const setting of settings)
      await query(url, `ALTER DATABASE ${url.split("/").at(-1)} SET ${setting}`);
    const stores = await Promise.all(Array.from({ length: 8 }, () => opened(url)));
    expect(await query(url, "SELECT * FROM truestep_format")).toEqual([{ version: 3 }]);
    await Promise.all(stores.map((store) => store.claim("ada", "one")));
    await stores[0].save([write("ada", "one")]);
    expect((await stores[1].load("ada")).record.x).toBe(0.1 + 0.2);
  });

  test("text with NUL or lone surrogates comes back as it went in", async () => {
    const store = await opened(await testDatabase());
    const texts = ["\0", "\ud800", "\udc00", "\udc00\ud800", "\uFFFD", "\uFFFD0000", "\\u0000", "🦊"];
    const recordOf = (text) => ({ map: text, extra: text, data: text, dataVersion: text });
    for (const text of texts) expect(await store.claim(text, text)).toEqual({});
    const writes = texts.map((text) => write(text, text, recordOf(text)));
    expect(await store.save(writes)).not.toContain(false);
    for (const { playerId, holder, record } of writes)
      expect(await store.load(playerId)).toEqual({ holder, record });
    const ids = [];
    for await (const page of store.list()) ids.push(...page.map(({ playerId }) => playerId));
    expect(ids.sort()).toEqual(texts.sort());
  });

  test("groups that cross each other, from several processes, never deadlock or mix", async () => {
    const url = await testDatabase();
    const stores = await Promise.all([0, 1, 2].map(() => opened(url)));
    const ids = Array.from({ length: 30 }, (_, index) => `player ${index}`);
    for (const id of ids) await stores[0].claim(id, "one");
    const saves = Array.from({ length: 60 }, (_, x) =>
      stores[x % 3].save((x % 2 ? ids : ids.toReversed()).map((id) => write(id, "one", { x }, { group: 0 }))),
    );
    expect((await Promise.all(saves)).flat()).not.toContain(false);
    const places = await Promise.all(ids.map(async (id) => (await stores[0].load(id)).record.x));
    expect(new Set(places).size).toBe(1);
  });

  test("a deleted player's id is forgotten after a day, unless they have come back", async () => {
    const url = await testDatabase();
    const store = await opened(url);
    for (const id of ["gone", "back"]) {
      await store.claim(id, "deleted//login");
      await store.deleteHeld(id, "deleted//login");
    }
    await store.claim("back", "one");
    await store.save([write("back", "one", dataOf(1))]);
    await query(url, "UPDATE truestep_records SET forget_at = forget_at - interval '25 hours'");
    await opened(url);
    expect(await query(url, "SELECT id FROM truestep_records")).toEqual([{ id: "back" }]);
  });

  test("serve keeps a player there, from a flag or a variable", async () => {
    const url = await testDatabase();
    const first = await serveProcess(["--store", url]);
    await joinAt(first.url, "forest", { guestKey });
    expect((await first.stop()).code).toBe(0);
    const second = await serveProcess([], { env: { TRUESTEP_STORE: url } });
    expect((await joinAt(second.url, "town", { guestKey })).room.name).toBe("forest");
    expect((await (await opened(url)).load(guestId())).holder).toBeDefined();
    await until(() => second.output.stderr.includes('"store":"postgres://127.0.0.1'));
    expect(second.output.stderr).not.toContain(POSTGRES_PASSWORD);
  });

  const newer = async (url) => {
    await query(url, "CREATE TABLE truestep_format AS SELECT 4 AS version");
    return url;
  };
  test.each([
    ["a wrong password", (url) => url.replace(POSTGRES_PASSWORD, "$&x"), "password authentication failed"],
    ["a password with a slash", (url) => url.replace(POSTGRES_PASSWORD, "1/$&"), "percent-encoded"],
    ["a mistyped scheme", (url) => url.replace("postgres", "postgress"), "must begin with postgres://"],
    ["a missing database", (url) => `${url}x?password=${POSTGRES_PASSWORD}`, "does not exist"],
    ["a closed port", async (url) => url.replace(/:\d+\//, `:${await freePort()}/`), "ECONNREFUSED"],
    ["a newer format", newer, "store format 4"],
    ["Latin-1", () => testDatabase("ENCODING LATIN1 TEMPLATE template0"), "ENCODING UTF8"],
  ])("%s stops the start with one line that holds no password", async (_, change, cause) => {
    const url = await testDatabase();
    const { status, stderr } = truestep(["serve", "--port", "0", "--store", await change(url)]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(`^error: .*${cause}.*\n$`)]);
    expect(stderr).not.toContain(POSTGRES_PASSWORD);
    expect(await query(url, "SELECT to_regclass('truestep_records') AS made")).toEqual([{ made: null }]);
  });
});
