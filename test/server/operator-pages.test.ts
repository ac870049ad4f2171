import { existsSync } from "node:fs";
import { Room } from "@colyseus/core";
import { chromium } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { openMap } from "../support/maps.js";
import { postJoin } from "../support/raw-messages.js";
import { testServer, until } from "../support/server.js";
import { get, loopback, maps, rawPlayer } from "./support.js";

const CHROMIUM = process.env.CHROMIUM_PATH ?? "/usr/bin/chromium";
const PASSWORD = "open: sesame";
const basic = (password) => ({ authorization: `Basic ${btoa(`anyone:${password}`)}` });

async function expectStatus(server, headers, status) {
  for (const path of ["/monitor/", "/MONITOR/api/room?roomId=x", "/metrics"]) {
    const answer = await get(server, path, headers);
    // A room that does not exist is an error of the monitor's own, past the guard.
    expect([path, headers, answer.status]).toEqual([
      path,
      headers,
      status === 200 && path.endsWith("x") ? 500 : status,
    ]);
  }
}

/** Side by side, since the monitor waits 2 s for the room that does not exist. */
const expectAllLetIn = (server, headerSets) =>
  Promise.all(headerSets.map((headers) => expectStatus(server, headers, 200)));

describe("the guard", () => {
  test("on loopback it lets the operator in, and keeps other sites, other names and proxies out", async () => {
    const server = await testServer({ maps });
    const hosts = ["127.0.0.1", "localhost", "[::1]"].map((host) => ({ host: `${host}:${server.port}` }));
    await expectAllLetIn(server, [...hosts, { "sec-fetch-site": "same-origin", origin: server.url }]);
    for (const headers of [
      { "sec-fetch-site": "cross-site" },
      { "sec-fetch-site": "same-site" },
      { origin: "http://other.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { referer: "http://other.example/page" },
      { host: "rebound.example" },
      { host: "localhost.rebound.example" },
      { host: "192.0.2.1" },
    ])
      await expectStatus(server, headers, 403);
    for (const name of ["x-forwarded-for", "forwarded", "x-real-ip", "via"])
      await expectStatus(server, { [name]: "192.0.2.1" }, 404);
    expect((await get(server, "/monitor/")).headers).not.toHaveProperty("access-control-allow-origin");
  });

  test("it is off once a page from elsewhere has joined, which shows a proxy that leaves no mark", async () => {
    const server = await testServer({ maps });
    const statusAfterJoinFrom = async (origin) => {
      await postJoin(server.url, "joinOrCreate/field", "{}", { origin });
      return (await get(server, "/metrics")).status;
    };
    expect(await statusAfterJoinFrom("http://localhost:5173")).toBe(200);
    expect(await statusAfterJoinFrom("https://play.example")).toBe(404);
  });

  test.each([
    ["Straße", "utf8"],
    ["Straße", "latin1"],
    ["пароль à 鍵", "utf8"],
  ])("the password %s gets in when sent as %s", async (password, encoding) => {
    const server = await testServer({ maps, monitorPassword: password });
    const bytesOf = (text) => Buffer.from(text, encoding).toString("latin1");
    const statusWith = async (headers) => (await get(server, "/monitor/", headers)).status;
    expect(await statusWith({ authorization: `Bearer ${bytesOf(password)}` })).toBe(200);
    expect(await statusWith(basic(bytesOf(password)))).toBe(200);
    expect(await statusWith({ authorization: `Bearer ${bytesOf(password.replace(/[ßà]/, "é"))}` })).toBe(401);
  });

  test("a browser that hides where a request came from cannot call a room's methods", async () => {
    const server = await testServer({ maps });
    const call = `/monitor/api/room/call?roomId=${server.room().roomId}&method=lock&args=[]`;
    const browser = { "user-agent": "Mozilla/5.0" };
    expect((await get(server, call, browser)).status).toBe(403);
    expect(server.room().locked).toBe(false);
    await get(server, call, { ...browser, referer: `${server.url}/monitor/` });
    expect(server.room().locked).toBe(true);
  });

  test.each([
    [{ host: "0.0.0.0" }],
    [{ trustProxy: ["127.0.0.1"] }],
    [{ publicAddress: "game.example:443" }],
  ])("with %o and no password it is off, while /healthz stays open", async (options) => {
    const server = await testServer({ maps, monitorPassword: "", ...options });
    await expectStatus(server, {}, 404);
    await expectStatus(server, basic(""), 404);
    expect((await get(server, "/healthz")).status).toBe(200);
  });

  test("with a password it asks for it, and still refuses other sites and names", async () => {
    const server = await testServer({
      maps,
      host: "0.0.0.0",
      monitorPassword: PASSWORD,
      allowHosts: ["Game.Example"],
    });
    const right = basic(PASSWORD);
    for (const headers of [{}, basic(""), basic("open"), { authorization: "Bearer" }])
      await expectStatus(server, headers, 401);
    expect((await get(server, "/monitor/")).headers["www-authenticate"]).toMatch(/^Basic /);
    await expectAllLetIn(server, [
      { authorization: `Bearer ${PASSWORD}` },
      right,
      { ...right, host: "192.0.2.1:2567" },
      { ...right, host: "game.example", "x-forwarded-for": "192.0.2.1" },
    ]);
    for (const more of [{ host: "rebound.example" }, { "sec-fetch-site": "cross-site" }])
      await expectStatus(server, { ...right, ...more }, 403);
  });
});

describe("the monitor", () => {
  test("finishes its answer about a crowded room", async () => {
    const server = await testServer({ maps });
    for (let count = 0; count < 1000; count++) server.room().spawnNpc({ name: "Zoë" });
    const { text } = await get(server, `/monitor/api/room?roomId=${server.room().roomId}`);
    expect(Object.keys(JSON.parse(text).state.entities)).toHaveLength(1000);
  });

  test.skipIf(!existsSync(CHROMIUM))("shows each map's population and tick time in a browser", async () => {
    const server = await testServer({
      maps: [...maps, openMap("cellar", 9, 9)],
      realTime: true,
      monitorPassword: PASSWORD,
    });
    const clients = [await server.join(), await server.join(), await server.join({}, "cellar")];
    await until(() => server.room().metadata.players === 2 && server.room("cellar").metadata.players === 1);
    // The page asks for a font on another host, which must not be looked up or reached from a test.
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];
    const browser = await chromium.launch({ executablePath: CHROMIUM, args });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({
      httpCredentials: { username: "operator", password: PASSWORD },
      viewport: { width: 1500, height: 600 },
    });
    await page.goto(`${server.url}/monitor`);
    const row = (map) => page.getByRole("row").filter({ hasText: map });
    await row("cellar").waitFor();
    const headers = await page.getByRole("columnheader").allInnerTexts();
    const shown = async (map, column) =>
      Number((await row(map).locator("[data-field]").allInnerTexts())[headers.indexOf(column)]);
    expect([await shown("field", "players"), await shown("cellar", "players")]).toEqual([2, 1]);
    expect(await shown("field", "tickMs")).toBeGreaterThan(0);

    await row("field").getByText("Inspect").click();
    await page.getByText(clients[0].id).first().waitFor();
  });
});

test("/metrics gives tick time, overruns, players, bytes and replies by reason", async () => {
  const options = { trustProxy: ["127.0.0.1"], monitorPassword: PASSWORD, limits: { joinsPerMinute: 1 } };
  const server = await testServer({ maps, ...options });
  const client = await rawPlayer(server);
  server.room().spawnNpc({ name: "Guard" });
  client.move(2);
  client.move(1, { x: 300, y: 300 });
  await client.step(3);
  server.advance(120);
  server.room().engine.runFullTick();
  for (let count = 0; count < 2; count++)
    await postJoin(loopback(server), "joinOrCreate/field", "{}", { "x-forwarded-for": "192.0.2.1" });

  await get(server, "/metrics", basic(PASSWORD));
  const { text, headers } = await get(server, "/metrics", basic(PASSWORD));
  expect(headers["content-type"]).toMatch(/^text\/plain;.*version=0\.0\.4/);
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'truestep_tick_seconds_count{map="field"} 4',
      'truestep_ticks_total{map="field"} 5',
      'truestep_tick_overruns_total{map="field"} 1',
      'truestep_players{map="field",channel="1"} 1',
      'truestep_npcs{map="field",channel="1"} 1',
      'truestep_received_bytes_total{map="field"} 73',
      expect.stringMatching(/^truestep_sent_bytes_total\{map="field"\} [1-9]\d+$/),
      'truestep_replies_total{map="field",reason="Ok"} 2',
      'truestep_replies_total{map="field",reason="GoalTooFar"} 1',
      'truestep_replies_total{map="field",reason="RateLimited"} 0',
      'truestep_address_refusals_total{limit="joinsPerMinute"} 1',
    ]),
  );
});

test("/healthz fails while any room's ticks have stalled", async () => {
  const server = await testServer({ maps: [...maps, openMap("cellar", 9, 9)] });
  const health = async () => {
    const { status, text } = await get(server, "/healthz");
    return [status, JSON.parse(text).status];
  };
  Room.prototype.setTimestep.call(server.room("cellar"));
  server.advance(1900);
  expect(await health()).toEqual([200, "ok"]);
  server.advance(200);
  expect(await health()).toEqual([503, "stalled"]);
  await server.step();
  expect(await health()).toEqual([200, "ok"]);
});
