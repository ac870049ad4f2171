import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { RawClient } from "../../loadtest/bots/raw-client.js";
import { launchServer, TRUESTEP_SCRIPT } from "../../loadtest/bots/server-process.js";
import { serveCommand } from "../../src/cli/serve.js";
import { MapRoom } from "../../src/index.js";
import { withEnvironment } from "../../src/server/environment.js";
import { get, maps } from "../server/support.js";
import { serveProcess, truestep } from "../support/cli.js";
import { freePort } from "../support/redis-server.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";

function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

function flagsOf(variables, ...args) {
  setVariables(variables);
  return serveCommand()
    .action(() => {})
    .parse(args, { from: "user" })
    .opts();
}

test("each kind of flag has a variable, and a flag wins", () => {
  const variables = {
    TRUESTEP_HOST: "0.0.0.0",
    TRUESTEP_SPEED: "40",
    TRUESTEP_RADIUS: "2",
    TRUESTEP_WATCH: "True",
    TRUESTEP_ART: "0",
    TRUESTEP_ENTRY: "town, cave",
    TRUESTEP_LIMIT: "roomSize=5,maxChannels=2",
    TRUESTEP_ALLOW_HOST: "a.example",
    TRUESTEP_LOG_LEVEL: "warn",
    TRUESTEP_RECORD: "one,folder",
    TRUESTEP_AOI_BLOCK: "",
  };
  expect(flagsOf(variables, "--radius", "3", "--allow-host", "b.example")).toMatchObject({
    host: "0.0.0.0",
    speed: 40,
    radius: 3,
    watch: true,
    art: false,
    entry: ["town", "cave"],
    limit: { roomSize: 5, maxChannels: 2 },
    allowHost: ["b.example"],
    logLevel: "warn",
    record: "one,folder",
  });
  expect(flagsOf({ TRUESTEP_ART: "1" }, "--no-art").art).toBe(false);
});

test.each([
  [{}, "postgres://db/world"],
  [{ data: "folder" }, undefined],
  [{ data: "folder", redis: "redis://cluster" }, "postgres://db/world"],
])("with the options %j, the store from TRUESTEP_STORE is %s", (options, store) => {
  setVariables({ TRUESTEP_STORE: "postgres://db/world" });
  expect(withEnvironment(options).store).toBe(store);
});

test("a password from a file that ends its line can be sent", async () => {
  setVariables({ TRUESTEP_MONITOR_PASSWORD: "sesame\n" });
  const server = await testServer({ maps });
  expect((await get(server, "/metrics", { authorization: "Bearer sesame" })).status).toBe(200);
});

test.each([
  ["PORT", "http", "a whole number"],
  ["TRUESTEP_SPEED", "0", "above 0"],
  ["TRUESTEP_ART", "perhaps", "true or false"],
])("%s=%s stops the start with one line that names it", (name, value, rule) => {
  const { status, stderr } = truestep(["serve"], { env: { ...process.env, [name]: value } });
  expect([status, stderr]).toEqual([1, expect.stringMatching(`^error: ${name} is "${value}".*${rule}.*\n$`)]);
});

test.each([
  ["PORT", (port) => [{ PORT: port }]],
  ["TRUESTEP_PORT before PORT", (port) => [{ TRUESTEP_PORT: port, PORT: "1" }]],
  ["PORT beside a Kubernetes service", (port) => [{ TRUESTEP_PORT: "tcp://192.0.2.1:2567", PORT: port }]],
  ["its option before both", (port) => [{ TRUESTEP_PORT: "1", PORT: "1" }, Number(port)]],
])("startServer takes its port from %s", async (_, setUp) => {
  const wanted = await freePort();
  const [variables, port] = setUp(String(wanted));
  setVariables({ ...variables, TRUESTEP_HOST: "0.0.0.0" });
  expect((await testServer({ maps, port })).url).toBe(`http://0.0.0.0:${wanted}`);
});

test.each([
  ["utf8", "\n"],
  ["utf16le", "\r\n"],
])("the working folder's .env counts, in %s, whatever is two folders up", async (encoding, lineEnd) => {
  const root = tempFolder();
  const cwd = join(root, "apps/server");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(root, ".env"), "TRUESTEP_MONITOR_PASSWORD=unrelated\nTRUESTEP_HOST=0.0.0.0\n");
  const lines = ["\uFEFFJWT_SECRET=secret", "TRUESTEP_MONITOR_PASSWORD=sesame", "TRUESTEP_DATA=general", ""];
  writeFileSync(join(cwd, ".env"), lines.join(lineEnd), encoding);
  writeFileSync(join(cwd, ".env.production"), "TRUESTEP_DATA=specific\nTRUESTEP_LOG_LEVEL=silent\n");
  const server = await serveProcess([], { cwd, env: { NODE_ENV: "production", TRUESTEP_LOG_LEVEL: "info" } });

  await until(() => server.output.stderr.includes("accounts are on"));
  await expect(RawClient.join(server.url, "town")).rejects.toThrow("this world has accounts");
  expect((await get(server, "/metrics")).status).toBe(401);
  expect((await get(server, "/metrics", { authorization: "Bearer sesame" })).status).toBe(200);
  expect([server.url.includes("127.0.0.1"), existsSync(join(cwd, "specific/players.db"))]).toEqual([
    true,
    true,
  ]);
});

test("a JWT_SECRET in a .env two folders up stops the start, until the working folder says whose it is", async () => {
  const root = tempFolder();
  const cwd = join(root, "apps/server");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(root, ".env"), "JWT_SECRET=unrelated\n");
  // Not the tests' bundle, for which Colyseus looks in another folder.
  const command = [TRUESTEP_SCRIPT, "serve", "--port", "0"];
  const { status, stderr } = spawnSync(process.execPath, command, { cwd, encoding: "utf8", timeout: 50_000 });
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining("outside the working folder has a JWT_SECRET"),
  ]);
  writeFileSync(join(cwd, ".env"), "JWT_SECRET=\n");
  const server = launchServer(TRUESTEP_SCRIPT, command.slice(1), { cwd });
  onTestFinished(() => server.stop("SIGKILL"));
  await server.listening;
  await until(() => server.output.stderr.includes("started; "));
  expect(server.output.stderr).toContain("accounts are off");
});

class OwnAuth extends MapRoom {
  static async onAuth() {
    return true;
  }
}

test.each([
  ["accounts are off", {}],
  ["accounts are on, and guests are refused", { accounts: true }],
  ["accounts are on through the game's onAuth", { room: OwnAuth }],
])("the start says that %s", async (words, options) => {
  expect((await testServer({ maps, ...options })).started.message).toContain(words);
});
