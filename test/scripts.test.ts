import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../rooms/base/package-root.js";
import { openSqliteStore } from "../src/index.js";
import { until } from "./support/server.js";
import { tempFolder } from "./support/temp.js";
import { guestId, guestKey, joinAt } from "./world/support.js";

const readJson = (file) => JSON.parse(readFileSync(packagePath(file), "utf8"));
const { scripts } = readJson("package.json");

/** Knows no word of its own, and of the syntax only `&&`. */
const BARE_SHELL = `#!${process.execPath}
for (const command of process.argv[3].split(" && ")) {
  const [program, ...args] = command.split(" ");
  const { status } = require("node:child_process").spawnSync(program, args, { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 127);
}`;

test("every script is plain words and &&, which sh and cmd.exe read alike, and runs no system program", () => {
  const installed = Object.values(readJson("package-lock.json").packages).flatMap(({ bin = {} }) =>
    Object.keys(bin),
  );
  for (const command of Object.values(scripts).flatMap((script) => script.split(" && "))) {
    expect(command).toMatch(/^[\w ./:=-]+$/);
    expect(["node", "npm", ...installed], command).toContain(command.replace(/^exec /, "").split(" ")[0]);
  }
  // It is the setup that provides `exec`.
  for (const script of Object.values(scripts).filter((script) => script.includes("exec ")))
    expect(script).toMatch(/^npm run -s (setup|build|build:checks) && exec /);
});

/** The real `start` and `setup`, in a folder where nothing is built: other tests are using `dist`. */
async function npmStart(npmFlags = []) {
  const cwd = tempFolder();
  const { start, setup } = scripts;
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ scripts: { start, build: setup } }));
  writeFileSync(join(cwd, "package-lock.json"), '{"packages": {}}');
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  cpSync(packagePath(".ci"), join(cwd, ".ci"), { recursive: true });
  symlinkSync(packagePath("dist"), join(cwd, "dist"));
  const args = ["start", "--no-update-notifier", ...npmFlags, "--", "--port", "0", "--data", "data"];
  // In a process group of its own, as in a terminal.
  const npm = spawn("npm", args, { cwd, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  let running = true;
  const closed = once(npm, "close").finally(() => {
    running = false;
  });
  onTestFinished(() => void (running && process.kill(-npm.pid, "SIGKILL")));
  let output = "";
  npm.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await until(() => !running || /listening on \S+\n/.test(output), 50_000);
  return { npm, cwd, closed, url: /listening on (\S+)/.exec(output)[1] };
}

// Windows cannot send a signal to another process.
describe.skipIf(process.platform === "win32")("npm start", () => {
  test.each([
    ["SIGTERM to npm", (npm) => npm.kill("SIGTERM")],
    ["SIGINT to npm", (npm) => npm.kill("SIGINT")],
    ["Ctrl-C", (npm) => process.kill(-npm.pid, "SIGINT")],
  ])("saves and exits with 0 on %s", async (_, stop) => {
    const { npm, cwd, closed, url } = await npmStart();
    await joinAt(url, "town", { guestKey });
    stop(npm);
    expect(await closed).toEqual([0, null]);
    const store = await openSqliteStore(join(cwd, "data"));
    onTestFinished(() => store.close());
    // Only the last save lets go of the player.
    expect(await store.load(guestId())).toEqual({ record: expect.objectContaining({ map: "town" }) });
  });

  test("serves under a shell that has no exec", async () => {
    const shell = join(tempFolder(), "shell.cjs");
    writeFileSync(shell, BARE_SHELL, { mode: 0o755 });
    const { cwd, url } = await npmStart([`--script-shell=${shell}`]);
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
    expect(readFileSync(join(cwd, "node_modules/.bin/exec.cmd"), "utf8")).toBe("@%*\r\n");
  });
});
