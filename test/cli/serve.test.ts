import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { CloseCode, Protocol } from "@colyseus/core";
import { expect, onTestFinished, test } from "vitest";
import { RawClient } from "../../loadtest/bots/raw-client.js";
import { resolveLimits } from "../../rooms/base/limits.js";
import { get, rawPlayer } from "../server/support.js";
import { complaintsOf, serveProcess, truestep } from "../support/cli.js";
import { until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";

function folderWithMaps() {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "field.txt"), "######\n......\n..S...\n......\n");
  writeFileSync(join(cwd, "broken.tmx"), "<map><layer");
  return cwd;
}

function expectOneLine(args, cause) {
  const { status, stdout, stderr } = truestep(args, { cwd: folderWithMaps() });
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toMatch(cause);
  return stderr;
}

async function busyPort() {
  const holder = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(holder, "listening");
  onTestFinished(() => holder.close());
  return holder.address().port;
}

test("--help lists the commands, and serve's flags and limits", () => {
  expect(truestep(["--help"]).stdout).toMatch(/serve.*check.*replay/s);
  const { status, stdout } = truestep(["serve", "--help"]);
  expect(status).toBe(0);
  for (const word of [
    "--port",
    "--host",
    "--speed",
    "--data",
    "--redis",
    "--record",
    ...Object.keys(resolveLimits()),
  ])
    expect(stdout).toContain(word);
});

test.each([
  ["absent.txt", /absent\.txt/],
  ["broken.tmx", /broken\.tmx/],
  ["--prot 1", /unknown option '--prot'.*--port/],
  ["--port 65536", /--port.*0 to 65535/],
  ["--speed 0", /--speed.*above 0/],
  ["--limit roomSize", /--limit.*roomSize=500/],
  ["--limit roomSize=0", /bad limit roomSize/],
  ["field.txt --host=", /host.*empty/],
  ["field.txt --trust-proxy nonsense", /trusted proxy.*nonsense/],
  ["field.txt --public-address wss://game.example/a", /public address.*no scheme.*wss:/],
  ["field.txt --allow-host game.example:port", /allowed host.*game\.example:port/],
  ["field.txt --entry cellar", /"cellar" is not one of the maps/],
  ["field.txt --data field.txt", /field\.txt/],
  ["field.txt --record field.txt", /cannot record in field\.txt/],
])("serve %s gives one line and fails", (args, cause) => {
  expectOneLine(["serve", "--port", "0", ...args.split(" ")], cause);
});

test("a busy port gives one line and fails", async () => {
  const port = await busyPort();
  expectOneLine(
    ["serve", "field.txt", "--port", String(port)],
    `127.0.0.1:${port}: the port is already in use`,
  );
});

test("a Redis that does not answer is named without its password", async () => {
  const url = `redis://user:SECRET@127.0.0.1:${await busyPort()}`;
  await expect(serveProcess(["field.txt", "--redis", url], { cwd: folderWithMaps() })).rejects.toThrow(
    /^the server ended: error: cannot reach Redis at redis:\/\/127\.0\.0\.1:\d+: (?!.*SECRET).*\n$/,
  );
});

test("with no arguments it serves the bundled world, and its monitor, on loopback", async () => {
  const server = await serveProcess();
  expect(server.output.stdout).toMatch(/^listening on http:\/\/127\.0\.0\.1:\d+\n$/);
  expect((await get(server, "/healthz")).status).toBe(200);
  const { rooms } = JSON.parse((await get(server, "/monitor/api")).text);
  expect(rooms.map(({ name }) => name)).toContain("town");
  expect(complaintsOf(server)).toBe("");
});

test("the password comes from the environment, and limits and host names from flags", async () => {
  const flags = ["--host", "0.0.0.0", "--allow-host", "game.example", "--limit", "maxNameLength=3"];
  const env = { TRUESTEP_MONITOR_PASSWORD: "sesame" };
  const server = await serveProcess(["field.txt", ...flags], { cwd: folderWithMaps(), env });
  expect((await get(server, "/monitor/")).status).toBe(401);
  expect(
    (await get(server, "/monitor/", { authorization: "Bearer sesame", host: "game.example" })).status,
  ).toBe(200);
  const url = server.url.replace("0.0.0.0", "127.0.0.1");
  await expect(RawClient.join(url, "field", { name: "Adam" })).rejects.toThrow("3 characters at most");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"])(
  "%s tells the clients, ends the recording and exits with 0",
  async (signal) => {
    const cwd = folderWithMaps();
    const server = await serveProcess(["field.txt", "--record", "recordings", "--record-max-mb", "8"], {
      cwd,
    });
    const [client, deaf] = [await rawPlayer(server), await rawPlayer(server)];
    deaf.socket.pause();
    const unfinished = connect(new URL(server.url).port, "127.0.0.1").on("error", () => {});
    unfinished.write("GET / HTTP/1.1\r\n");
    client.move(1, { x: 30, y: 20 });
    await until(() => client.replies.length === 1);

    // Under npm, one Ctrl-C arrives twice.
    server.child.kill(signal);
    expect(await server.stop(signal)).toEqual({ code: 0, signal: null });
    expect(await client.closed).toBe(CloseCode.SERVER_SHUTDOWN);
    expect(complaintsOf(server)).toBe("");
    const [file] = readdirSync(join(cwd, "recordings"));
    const replay = truestep(["replay", join(cwd, "recordings", file)]);
    expect(replay.status).toBe(0);
    expect(replay.stdout).toContain("the room closed there");
    expect(replay.stdout).not.toMatch(/\bcut\b/);
  },
);

test("a game that listens for SIGHUP itself is not stopped by it", async () => {
  const game = 'data:text/javascript,process.once("SIGHUP",()=>console.log("reloaded"))';
  const env = { NODE_OPTIONS: `--import=${encodeURI(game)}` };
  const server = await serveProcess(["field.txt"], { cwd: folderWithMaps(), env });
  server.child.kill("SIGHUP");
  await until(() => server.output.stdout.includes("reloaded"));
  expect((await get(server, "/healthz")).status).toBe(200);
});

test("the server outlives whatever read its log", async () => {
  const server = await serveProcess(["field.txt"], { cwd: folderWithMaps() });
  const client = await rawPlayer(server);
  server.child.stderr.destroy();
  await once(server.child.stderr, "close");
  for (let count = 0; count < 3; count++) {
    client.socket.send(Buffer.of(Protocol.ROOM_DATA, 0xa1, 0xff));
    await client.roundTrip();
  }
  expect((await get(server, "/healthz")).status).toBe(200);
  expect(await server.stop()).toEqual({ code: 0, signal: null });
});
