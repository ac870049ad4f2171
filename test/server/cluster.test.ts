import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { connect } from "../../src/client/index.js";
import { serveProcess } from "../support/cli.js";
import { describeWithRedis, testRedis } from "../support/redis.js";
import { drill } from "../support/runs.js";
import { until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { guestKey, joinAt } from "../world/support.js";

/** Two `truestep serve` processes. `owner` is the one that a Colyseus room is connected to. */
async function twoProcesses(flags = []) {
  const redis = await testRedis();
  const folder = tempFolder();
  for (const name of ["a", "b", "c", "d"])
    writeFileSync(join(folder, `${name}.txt`), `S${".".repeat(99)}#\n`);
  const servers = await Promise.all([0, 1].map(() => serveProcess([folder, "--redis", redis.url, ...flags])));
  const owner = (room) =>
    servers.find(({ url }) => new URL(room.connection.url).port === new URL(url).port) ??
    expect.unreachable("the room is on neither process");
  const otherThan = (server) => servers.find((other) => other !== server);
  return { servers, urls: servers.map(({ url }) => url), owner, otherThan };
}

describeWithRedis("two processes on one Redis", () => {
  test("maps spread evenly and open once, a player has one login, and a stop hands players over where they are", async () => {
    const { servers, urls, owner } = await twoProcesses();
    const rush = await Promise.all([..."abcd"].flatMap((map) => urls.map((url) => joinAt(url, map))));
    expect(new Set(rush.map(({ room }) => room.roomId)).size).toBe(4);
    expect(servers.map((server) => rush.filter(({ room }) => owner(room) === server).length)).toEqual([4, 4]);

    const first = await joinAt(urls[0], "a", { guestKey });
    const player = await connect({ url: [...urls].reverse(), map: "b", guestKey });
    onTestFinished(() => player.leave());
    expect((await until(() => first.left)).code).toBe(LeaveCode.Replaced);
    expect(player.map.name).toBe("a");

    player.moveTo({ x: 28, y: 4 });
    await new Promise((resolve) => player.on("arrive", resolve));
    await until(() => player.debug.serverPosition.x === 28);
    const stopped = owner(player.room);
    expect((await stopped.stop("SIGTERM")).code).toBe(0);
    await until(() => player.status === "connected" && owner(player.room) !== stopped);
    expect([player.map.name, player.entity.toX]).toEqual(["a", 28]);
  });

  test("a second login in another process's channel takes over, and a killed process's full room is replaced", async () => {
    const { urls, owner, otherThan } = await twoProcesses([
      "--limit",
      "roomSize=1",
      "--limit",
      "maxChannels=2",
    ]);
    const first = await joinAt(urls[0], "a", { guestKey });
    first.move(20, 4);
    await until(() => first.replies.length > 0);
    await until(() => {
      first.move(Number.NaN, 0);
      return new Promise((resolve) => setTimeout(() => resolve(first.replies.at(-1).x === 20), 50));
    });
    const second = await joinAt(urls[0], "a", { guestKey });
    expect(owner(second.room)).not.toBe(owner(first.room));
    expect([(await until(() => first.left)).code, second.self.toX]).toEqual([LeaveCode.Replaced, 20]);

    const survivor = otherThan(owner(second.room));
    await joinAt(survivor.url, "a");
    await owner(second.room).stop("SIGKILL");
    expect(owner((await joinAt(survivor.url, "a")).room)).toBe(survivor);
  });

  drill(
    "bots cross portals under cuts and outlive a killed process, none duplicated or lost",
    {
      timeout: 120_000,
    },
    async () => {
      const args = [
        packagePath("dist/test/checks/cluster/main.js"),
        "--bots",
        "16",
        "--seconds",
        "4",
        "--cuts",
        "5",
      ];
      const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 110_000 });
      expect(stdout).toMatch(/nobody duplicated or lost\none process killed: its [1-9]\d* players were back/);
    },
  );
});
