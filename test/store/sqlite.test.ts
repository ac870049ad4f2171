import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { openSqliteStore } from "../../src/index.js";
import { createIfMissing } from "../../src/store/sqlite-file.js";
import { truestep } from "../support/cli.js";
import { tempFolder } from "../support/temp.js";
import { releasedFormats, storeContract } from "./contract.js";

const FORMAT_1 = readFileSync(new URL("format-1.sql", import.meta.url), "utf8");
const FORMAT_2 = readFileSync(new URL("format-2.sql", import.meta.url), "utf8");
const fileIn = (folder) => join(folder, "players.db");

function runSql(folder, sql) {
  const database = new DatabaseSync(fileIn(folder));
  database.exec(sql);
  database.close();
}

function place() {
  const folder = tempFolder();
  return {
    open: () => openSqliteStore(folder),
    writeFormat1: () => runSql(folder, FORMAT_1),
    writeFormat2: () => runSql(folder, FORMAT_2),
  };
}

storeContract(place);
releasedFormats(place);

test.each([
  ["a newer format", (folder) => runSql(folder, `${FORMAT_1} PRAGMA user_version = 4`), "store format 4"],
  ["another program's database", (folder) => runSql(folder, "CREATE TABLE notes (text)"), "other program"],
  [
    "a file that is no database",
    (folder) => writeFileSync(fileIn(folder), "hello ".repeat(999)),
    "not a database",
  ],
])("%s is refused, untouched", async (_, prepare, cause) => {
  const folder = tempFolder();
  prepare(folder);
  const before = readFileSync(fileIn(folder));
  await expect(openSqliteStore(folder)).rejects.toThrow(cause);
  expect(readFileSync(fileIn(folder)).equals(before)).toBe(true);
});

test("serve refuses a newer store that was left by a crash in one line, with its log untouched too", () => {
  const [live, crashed] = [tempFolder(), tempFolder()];
  const database = new DatabaseSync(fileIn(live));
  database.exec(`PRAGMA journal_mode = WAL; ${FORMAT_1} PRAGMA user_version = 4`);
  const files = ["players.db", "players.db-wal"];
  for (const file of files) copyFileSync(join(live, file), join(crashed, file));
  const { status, stderr } = truestep(["serve", "--port", "0", "--data", crashed]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*players\.db.*store format 4.*\n$/)]);
  for (const file of files)
    expect(readFileSync(join(crashed, file)).equals(readFileSync(join(live, file)))).toBe(true);
  database.close();
});

test.each([
  [1, FORMAT_1],
  [2, FORMAT_2],
])(
  "a crash at any point of the migration from format %i leaves one format or the other",
  async (format, sql) => {
    const folder = tempFolder();
    runSql(folder, `${sql} PRAGMA journal_mode = WAL`);
    const before = readFileSync(fileIn(folder));
    // While a reader is there, the log is not folded into the file.
    const reader = new DatabaseSync(fileIn(folder));
    onTestFinished(() => reader.close());
    reader.exec("SELECT * FROM players");
    const migrated = await openSqliteStore(folder);
    onTestFinished(() => migrated.close());
    const everyone = (store) =>
      Promise.all(["account:7", "guest:5e88", "account:never saved"].map((id) => store.load(id)));
    // The migration only appends to the write-ahead log, so a crash leaves some first part of that.
    expect(readFileSync(fileIn(folder)).equals(before)).toBe(true);
    const log = readFileSync(`${fileIn(folder)}-wal`);
    const formats = new Set();
    for (let bytes = log.length; bytes > 0; bytes -= 2060) {
      const crashed = tempFolder();
      writeFileSync(fileIn(crashed), before);
      writeFileSync(`${fileIn(crashed)}-wal`, log.subarray(0, bytes));
      const found = new DatabaseSync(fileIn(crashed), { readOnly: true });
      formats.add(found.prepare("PRAGMA user_version").get().user_version);
      found.close();
      const store = await openSqliteStore(crashed);
      expect(await everyone(store)).toEqual(await everyone(migrated));
      await store.close();
    }
    expect([...formats]).toEqual([3, format]);
  },
);

test("a store that libsql wrote, with all its players still in the log after a kill, opens whole", async () => {
  const folder = tempFolder();
  cpSync(packagePath("test/fixtures/stores/format-2-crashed"), folder, { recursive: true });
  const store = await openSqliteStore(folder);
  onTestFinished(() => store.close());
  const place = { map: "Höhle", x: 1.5, y: 2, allowance: 22, savedAtMs: 1767225600000 };
  expect(await store.load("account:a\0b")).toEqual({
    holder: "p1/s1/",
    record: { ...place, data: '{"bag":["🦊"]}', dataVersion: "1" },
  });
});

// Windows cannot rename or remove a file that is open.
test.skipIf(process.platform !== "linux")(
  "no file stays open, under its draft's name or after a close",
  async () => {
    const folder = realpathSync(tempFolder());
    const targetOf = (link) => (existsSync(link) ? [readlinkSync(link)] : []);
    const openFiles = () =>
      readdirSync("/proc/self/fd")
        .flatMap((fd) => targetOf(`/proc/self/fd/${fd}`))
        .filter((file) => file.startsWith(folder));
    createIfMissing(fileIn(folder));
    expect(readdirSync(folder)).toEqual(["players.db"]);
    expect(openFiles()).toEqual([]);
    const store = await openSqliteStore(folder);
    await store.claim("ada", "one");
    expect(openFiles()).toContain(fileIn(folder));
    await store.close();
    expect(openFiles()).toEqual([]);
  },
);

test("without a driver for this host, only opening a SQLite store fails", () => {
  const program = `const { openSqliteStore } = await import("truestep");
    await openSqliteStore(process.argv[1]).catch(({ message }) => console.log(message));`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", program, tempFolder()], {
    cwd: packagePath(),
    encoding: "utf8",
    env: { ...process.env, npm_config_arch: "vax" },
  });
  expect(stdout).toMatch(/^cannot load the SQLite driver for .*vax.*\n$/);
});

test("unchanged data is not written again", async () => {
  const folder = tempFolder();
  const store = await openSqliteStore(folder);
  onTestFinished(() => store.close());
  const record = {
    map: "town",
    x: 0,
    y: 0,
    allowance: 0,
    savedAtMs: 0,
    data: `"${"x".repeat(60_000)}"`,
    dataVersion: "1",
  };
  const write = { playerId: "ada", holder: "one", record, release: false };
  const logBytes = () => statSync(`${fileIn(folder)}-wal`).size;
  await store.claim("ada", "one");
  await store.save([write]);
  const bytesBefore = logBytes();
  await store.save([{ ...write, record: { ...record, x: 1 }, dataUnchanged: true }]);
  expect(logBytes() - bytesBefore).toBeLessThan(10_000);
});

test("the folder may have any name, and is made if it is missing", async () => {
  const folder = join(tempFolder(), "my data", "100% 洞窟 #1?");
  for (const before of [{}, { holder: "one" }]) {
    const store = await openSqliteStore(folder);
    expect(await store.claim("ada", "one")).toEqual(before);
    await store.close();
  }
});

test("a database that another program has locked fails, and then works again", async () => {
  const folder = tempFolder();
  const store = await openSqliteStore(folder);
  onTestFinished(() => store.close());
  const other = new DatabaseSync(fileIn(folder));
  other.exec("BEGIN IMMEDIATE");
  await expect(store.claim("ada", "one")).rejects.toThrow("locked");
  other.exec("ROLLBACK");
  other.close();
  expect(await store.claim("ada", "two")).toEqual({});
});

test("VACUUM INTO backs up a running store, and after a stop the main file alone is whole", async () => {
  const [folder, backup, copy] = [tempFolder(), tempFolder(), tempFolder()];
  const store = await openSqliteStore(folder);
  await store.claim("ada", "one");
  runSql(folder, `VACUUM INTO '${fileIn(backup)}'`);
  await store.close();
  copyFileSync(fileIn(folder), fileIn(copy));
  for (const place of [backup, copy]) {
    const restored = await openSqliteStore(place);
    expect(await restored.load("ada")).toEqual({ holder: "one" });
    await restored.close();
  }
});
