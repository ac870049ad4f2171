// What joins, travel and rest cost in Redis traffic in a cluster of two, with no instances open and with 1,000.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connect, type Player } from "../../../src/client/index.js";
import { exitOnSignals, temporaryFolder } from "../../bots/leftovers.js";
import { launchServer } from "../../bots/server-process.js";
import { startRedis, trafficOf } from "./counted-redis.js";
import { report } from "./report.js";

const MEMBER = fileURLToPath(new URL("./member.js", import.meta.url));
const MAPS = ["east", "west"];
const INSTANCES = 1000;
const REPEATS = 20;
/** The longest interval at which an idle room writes anything. */
const REST_SECONDS = 10;
/** For the saves, counts and checks that follow a join or an opening. */
const SETTLE_MS = 2500;
const TRAVEL_TIMEOUT_MS = 15_000;
const MAX_RATIO = 2;

exitOnSignals();
const redis = await startRedis();
const members = MAPS.map((map) =>
  launchServer(MEMBER, [redis.url, map], { cwd: temporaryFolder(), showErrors: true }),
);
const urls = await Promise.all(members.map(({ listening }) => listening));

const join = (url: string, map: string): Promise<Player> => connect({ url, map, guestKey: randomUUID() });

async function travel(player: Player, to: { map: string; instance?: string }): Promise<void> {
  const from = player.room.roomId;
  const deadlineMs = performance.now() + TRAVEL_TIMEOUT_MS;
  player.send("go", to);
  while (player.room.roomId === from || player.status !== "connected") {
    if (performance.now() > deadlineMs) throw new Error(`a travel to "${to.map}" did not end`);
    await sleep(5);
  }
}

/** Whatever else the cluster does meanwhile counts too. */
async function bytesEach(work: (index: number) => Promise<unknown>): Promise<number> {
  const bytes = await trafficOf(redis.client, async () => {
    for (let index = 0; index < REPEATS; index++) await work(index);
  });
  return bytes / REPEATS;
}

async function measure(): Promise<Record<string, number>> {
  await sleep(SETTLE_MS);
  const figures = {
    "a second at rest": (await trafficOf(redis.client, () => sleep(1000 * REST_SECONDS))) / REST_SECONDS,
    // Every other one is for the other process's map.
    "a join and its leave": await bytesEach(async (index) => (await join(urls[0], MAPS[index % 2])).leave()),
  };
  const player = await join(urls[0], MAPS[0]);
  const toMap = await bytesEach((index) => travel(player, { map: MAPS[(index + 1) % 2] }));
  const toInstance = await bytesEach(() => travel(player, { map: "cave", instance: randomUUID() }));
  await player.leave();
  return {
    ...figures,
    "a travel to the other process": toMap,
    "a travel that opens an instance": toInstance,
  };
}

try {
  const [opener, other] = await Promise.all(MAPS.map((map, index) => join(urls[index], map)));
  const withNone = await measure();
  await new Promise((resolve) => {
    opener.onMessage("opened", resolve);
    opener.send("open", INSTANCES);
  });
  const withMany = await measure();
  const rooms = await redis.client.hlen("roomcaches");
  report(`${rooms} rooms are listed at the end`, rooms >= INSTANCES + MAPS.length);
  for (const [what, few] of Object.entries(withNone)) {
    const [before, after] = [few, withMany[what]].map((bytes) => (bytes / 1000).toFixed(1));
    const ratio = withMany[what] / few;
    report(
      `Redis traffic for ${what}: ${before} KB with no instances, ${after} KB with ${INSTANCES}, ${ratio.toFixed(2)} times (target ${MAX_RATIO})`,
      ratio <= MAX_RATIO,
    );
  }
  await Promise.all([opener.leave(), other.leave()]);
} finally {
  await Promise.all(members.map((member) => member.stop("SIGKILL")));
  await redis.stop();
}
