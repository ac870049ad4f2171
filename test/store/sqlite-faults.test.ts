import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { matchMaker } from "@colyseus/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { mountWorld, openSqliteStore } from "../../src/index.js";
import { corridors } from "../cluster/support.js";
import { complaintsOf, SCRIPT, serveProcess, truestep } from "../support/cli.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { guestId, guestKey, joinAt, maps } from "../world/support.js";

const PAGE_BYTES = 4096;
const record = { map: "town", x: 20, y: 20, allowance: 22, savedAtMs: 1767225600123 };
const fileIn = (folder) => join(folder, "players.db");
const serveArgs = (folder) => ["serve", "--port", "0", ...townIn(folder)];

/** A map that loads faster than the bundled ones, and this data folder. */
const townIn = (folder) => [corridors(["town"]), "--data", folder];

/** Fills a folder once, and gives each caller a copy. */
function copiesOf(fill) {
  let files;
  return async () => {
    const folder = tempFolder();
    if (!files) {
      await fill(folder);
      files = fs.readdirSync(folder).map((name) => [name, fs.readFileSync(join(folder, name))]);
    }
    for (const [name, bytes] of files) fs.writeFileSync(join(folder, name), bytes);
    return folder;
  };
}

async function opened(folder) {
  const store = await openSqliteStore(folder);
  onTestFinished(() => store.close());
  return store;
}

/** A folder with a store of several pages, which was closed cleanly. */
const filledFolder = copiesOf(async (folder) => {
  const store = await openSqliteStore(folder);
  await Promise.all(Array.from({ length: 300 }, (_, index) => store.claim(guestId(`${index}`), "one")));
  await store.close();
});

const crashedFolder = copiesOf(async (folder) => {
  const server = await serveProcess(townIn(folder));
  await joinAt(server.url, "town", { guestKey });
  await server.stop("SIGKILL");
});

function wipeLastPage(file) {
  const bytes = fs.readFileSync(file);
  fs.writeFileSync(file, bytes.fill(0, bytes.length - PAGE_BYTES));
}

function expectRefusal({ status, stdout, stderr }, cause) {
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(/^error: cannot open the player store .*players\.db: .*\n$/);
  expect(stderr).toMatch(cause);
}

describe("at the start", () => {
  test.each([
    ["cut to 0 bytes", (file) => fs.truncateSync(file, 0)],
    ["cut to 1 byte", (file) => fs.truncateSync(file, 1)],
    ["cut by a page", (file) => fs.truncateSync(file, fs.statSync(file).size - PAGE_BYTES)],
    ["with a page wiped", wipeLastPage],
  ])("a file %s is refused with advice, untouched", async (_, damage) => {
    const folder = await filledFolder();
    damage(fileIn(folder));
    const before = fs.readFileSync(fileIn(folder));
    await expect(openSqliteStore(folder)).rejects.toThrow(/damaged.*Restore a backup/);
    expect(fs.readFileSync(fileIn(folder)).equals(before)).toBe(true);
  });

  test.each([
    ["cut to 0 bytes", (file) => fs.truncateSync(file, 0), /0 bytes.*Restore a backup/],
    ["removed", (file) => fs.rmSync(file), /missing.*Restore a backup/],
  ])("a file %s after a crash is refused, and its log is kept", async (_, damage, cause) => {
    const folder = await crashedFolder();
    damage(fileIn(folder));
    const log = fs.readFileSync(`${fileIn(folder)}-wal`);
    expectRefusal(truestep(serveArgs(folder)), cause);
    expect(fs.readFileSync(`${fileIn(folder)}-wal`).equals(log)).toBe(true);
  });

  test("players.db is whole from the moment it exists, and what an earlier try left is no obstacle", async () => {
    const [folder, crashed] = [tempFolder(), tempFolder()];
    fs.writeFileSync(join(folder, "players.new"), "half a file");
    fs.writeFileSync(join(folder, "players.lock"), "");
    const opening = opened(folder);
    while (!fs.existsSync(fileIn(folder))) await new Promise(setImmediate);
    fs.copyFileSync(fileIn(folder), fileIn(crashed));
    expect(fs.statSync(fileIn(crashed)).size).toBeGreaterThan(0);
    for (const store of [await opening, await opened(crashed)])
      expect(await store.claim("ada", "one")).toEqual({});
  });

  // Windows has no permission bits to take away from a folder.
  test.skipIf(process.platform === "win32").each([
    ["the whole folder", (folder) => [".", ...fs.readdirSync(folder)]],
    ["players.db", () => ["players.db"]],
    ["its log", () => ["players.db-wal"]],
  ])("after a crash, a server refuses to start if %s is read-only", async (_, namesIn) => {
    const folder = await crashedFolder();
    for (const name of namesIn(folder)) fs.chmodSync(join(folder, name), 0o555);
    // Root may write anywhere, until it gives up that capability.
    const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set", "-dac_override"] : [];
    const [command, ...args] = [...asUser, process.execPath, SCRIPT];
    const result = spawnSync(command, [...args, ...serveArgs(folder)], { encoding: "utf8", timeout: 20_000 });
    fs.chmodSync(folder, 0o755);
    expectRefusal(result, /read-only/);
  });
});

// Windows lets nobody remove or replace a file that is open.
describe.skipIf(process.platform === "win32")("while it is open", () => {
  const replace = (file) => {
    fs.copyFileSync(file, `${file}.copy`);
    fs.renameSync(`${file}.copy`, file);
  };

  test.each([
    ["the folder is removed", (file) => fs.rmSync(join(file, ".."), { recursive: true }), /removed/],
    ["the file is replaced", replace, /players\.db was removed or replaced/],
    ["its log is removed", (file) => fs.rmSync(`${file}-wal`), /players\.db-wal was removed/],
    ["its lock is removed", (file) => fs.rmSync(join(file, "../players.lock")), /players\.lock was removed/],
    ["the file is cut to 0 bytes", (file) => fs.truncateSync(file, 0), /damaged/],
    ["a page is wiped", wipeLastPage, /damaged/],
  ])("every call is rejected once %s", async (_, damage, cause) => {
    const folder = await filledFolder();
    const store = await opened(folder);
    await store.claim("ada", "one");
    damage(fileIn(folder));
    await expect(store.save([{ playerId: "ada", holder: "one", record }])).rejects.toThrow(cause);
    await expect(store.load("ada")).rejects.toThrow(cause);
    await expect(store.claim("ada", "two")).rejects.toThrow(cause);
  });

  test("a server whose folder is moved away shows it, and saves again when it is back", async () => {
    const data = join(tempFolder(), "data");
    const server = await testServer({ maps, data });
    const storeHealth = async () => (await (await fetch(`${server.url}/healthz`)).json()).store;
    const ada = await server.join({ guestKey });
    fs.renameSync(data, `${data}.away`);
    ada.move(28, 20);
    await server.step(10);
    await until(async () => (await storeHealth()) === "failing");
    fs.renameSync(`${data}.away`, data);
    await until(async () => (await storeHealth()) === "ok");
    expect((await (await opened(data)).load(guestId())).record.x).toBe(28);
  });
});

describe("two processes on one folder", () => {
  test("a second server is refused until the first is gone, however it goes", async () => {
    const folder = tempFolder();
    for (const signal of ["SIGKILL", "SIGTERM"]) {
      const first = await serveProcess(townIn(folder));
      expectRefusal(truestep(serveArgs(folder)), /another process.*folder of its own/);
      await joinAt(first.url, "town", { guestKey });
      await first.stop(signal);
    }
    expect((await (await opened(folder)).claim(guestId(), "one")).record.map).toBe("town");
  });

  test("an app's mountWorld is refused at its start", async () => {
    const folder = tempFolder();
    await serveProcess(townIn(folder));
    await matchMaker.setup();
    onTestFinished(() => matchMaker.gracefullyShutdown());
    await expect(mountWorld({ maps, store: await opened(folder) })).rejects.toThrow(
      /another process.*folder of its own/,
    );
  });

  test("a program can read beside a server, whichever came first, but cannot write", async () => {
    const folder = tempFolder();
    const early = await opened(folder);
    const server = await serveProcess(townIn(folder));
    await joinAt(server.url, "town", { guestKey });
    for (const store of [early, await opened(folder)]) {
      await until(async () => (await store.load(guestId())).record);
      await expect(store.claim(guestId(), "one")).rejects.toThrow("another process");
      await store.close();
    }
    await joinAt(server.url, "town", { guestKey });
    expect(complaintsOf(server)).toBe("");
  });

  test("a store that has written holds the folder until the last of its process is closed", async () => {
    const folder = tempFolder();
    const stores = [await opened(folder), await opened(folder)];
    for (const store of stores) await store.claim("ada", "one");
    await stores[0].close();
    await expect(serveProcess(townIn(folder))).rejects.toThrow("another process");
    await stores[1].close();
    await serveProcess(townIn(folder));
  });
});
