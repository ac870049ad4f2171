import { expect, test, vi } from "vitest";
import { MapRoom } from "../../src/index.js";
import { describeWithRedis, keepBusy, run, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import { failure, guestId, guestKey, maps, troubledStore } from "../world/support.js";

vi.spyOn(console, "error").mockImplementation(() => {});

const OK = { code: 200, status: "ok", store: "ok" };

async function ask({ url }, path) {
  const response = await fetch(`${url}/${path}`);
  return { code: response.status, ...(await response.json()) };
}
const metricsOf = async ({ url }) => (await (await fetch(`${url}/metrics`)).text()).split("\n");
const untilReadyz = (server, code) => until(async () => (await ask(server, "readyz")).code === code);

test.each(["load", "claim"])(
  "a failing %s shows in /healthz, the metrics and /readyz, and all recover with no join",
  async (method) => {
    const { store, real, before } = await troubledStore();
    const server = await testServer({ maps, store });
    expect([await ask(server, "healthz"), await ask(server, "readyz")]).toEqual([OK, OK]);
    before[method] = failure;
    await expect(server.join({ guestKey })).rejects.toMatchObject({ code: 503 });
    const details = { store: "failing", [`${method}s`]: "failing" };
    expect(await ask(server, "healthz")).toEqual({ ...OK, ...details });
    expect(await ask(server, "readyz")).toEqual({ code: 503, status: "failing", ...details });
    expect(await metricsOf(server)).toEqual(
      expect.arrayContaining([
        "truestep_store_failing 1",
        `truestep_failing{part="${method}s"} 1`,
        'truestep_failing{part="saves"} 0',
        expect.stringMatching(`^truestep_failures_total\\{part="${method}s"\\} [1-9]`),
      ]),
    );
    before[method] = undefined;
    await until(async () => (await ask(server, "healthz")).store === "ok");
    expect(await ask(server, "readyz")).toEqual(OK);
    const { record, holder } = await real.load(guestId());
    expect([record, holder || undefined]).toEqual([undefined, undefined]);
    expect((await server.join({ guestKey, rejoin: true })).self.toX).toBe(20);
  },
);

test("probing claims takes nobody's session", async () => {
  const { store, real, before } = await troubledStore();
  const server = await testServer({ maps, store });
  await server.join({ guestKey });
  const { holder } = await real.load(guestId());
  before.claim = failure;
  await expect(server.join({ guestKey: `another ${guestKey}` })).rejects.toMatchObject({ code: 503 });
  before.claim = undefined;
  await untilReadyz(server, 200);
  expect((await real.load(guestId())).holder).toBe(holder);
});

test.each([
  ["load", "fails", failure],
  ["save", "fails", failure],
  ["load", "hangs", () => new Promise(() => {})],
])("/readyz finds out that an idle store's %s %s", async (method, _, trouble) => {
  const { store, before } = await troubledStore();
  const server = await testServer({ maps, store });
  before[method] = trouble;
  expect(await ask(server, "readyz")).toMatchObject({ code: 503, [`${method}s`]: "failing" });
  before[method] = undefined;
  await untilReadyz(server, 200);
});

test("/readyz fails while a room cannot be opened, or has stalled", async () => {
  let broken = true;
  class Game extends MapRoom {
    onReady = () => (this.channel === 2 && broken ? failure() : undefined);
  }
  const server = await testServer({ maps, room: Game, limits: { roomSize: 1 } });
  await server.join();
  await expect(server.join()).rejects.toMatchObject({ code: 503 });
  expect(await ask(server, "readyz")).toEqual({
    code: 503,
    status: "failing",
    store: "ok",
    rooms: "failing",
  });
  expect(await metricsOf(server)).toContain('truestep_failures_total{part="rooms"} 1');
  broken = false;
  await untilReadyz(server, 200);
  server.room().setSimulationInterval();
  server.advance(2100);
  expect(await ask(server, "readyz")).toMatchObject({ code: 503, status: "stalled" });
});

describeWithRedis("on Redis", () => {
  test.each([
    ["away", (redis) => redis.kill(), (redis) => redis.launch()],
    ["busy", (redis) => void keepBusy(redis, 6000), () => {}],
    [
      "full",
      (redis) => run(redis, ["CONFIG", "SET", "maxmemory", 1]),
      (redis) => run(redis, ["CONFIG", "SET", "maxmemory", 0]),
    ],
  ])("/readyz fails while it is %s and recovers, with no join and no record left", async (_, begin, end) => {
    const redis = await testRedis();
    const server = await testServer({ maps, redis: redis.url });
    expect(await ask(server, "readyz")).toEqual(OK);
    await begin(redis);
    await until(async () => (await ask(server, "healthz")).matchmaking === "failing");
    expect([(await ask(server, "healthz")).code, (await ask(server, "readyz")).code]).toEqual([200, 503]);
    expect(await metricsOf(server)).toContain('truestep_failing{part="matchmaking"} 1');
    await end(redis);
    await untilReadyz(server, 200);
    expect(await run(redis, ["KEYS", "truestep:player:*"])).toEqual([[]]);
  });
});
