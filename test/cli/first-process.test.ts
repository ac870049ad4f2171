import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { TRUESTEP_SCRIPT } from "../../loadtest/bots/server-process.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { readDocs } from "../support/doc-examples.js";
import { hasPidNamespaces, stopAsFirstProcess } from "../support/first-process.js";
import { tempFolder } from "../support/temp.js";

const scriptsOf = (folder) => JSON.parse(readFileSync(packagePath(folder, "package.json"), "utf8")).scripts;
const GAME = `import { loadMaps, startServer } from "truestep";
console.log("listening on " + (await startServer({ maps: loadMaps(["maps"]) })).url);`;

/** npm gives the server half a second, which a busy machine may not. With this it waits until the store is closed. */
const PATIENT_NPM = `if (process.pid === 1) process.on("exit", () => {
  const isOpen = () => require("node:fs").existsSync(process.env.TRUESTEP_DATA + "/players.db-wal");
  for (let left = 400; left > 0 && isOpen(); left--) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
});`;

function writeApp(folder, scripts) {
  mkdirSync(join(folder, "dist/src/server"), { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module", scripts }));
  for (const file of ["dist/server.js", "dist/src/server/main.js"]) writeFileSync(join(folder, file), GAME);
  cpSync(packagePath("maps"), join(folder, "maps"), { recursive: true });
}

/** A game with Truestep installed, and the real start scripts. Nothing is built, since other tests are using `dist`. */
function gameFolder() {
  const cwd = tempFolder();
  const { start, example } = scriptsOf(".");
  const skipped = { setup: "true", build: "true", "example:install": "true" };
  writeApp(cwd, { start, example, ...skipped, plain: "node dist/server.js" });
  cpSync(packagePath(".ci"), join(cwd, ".ci"), { recursive: true });
  writeApp(join(cwd, "examples/phaser-rpg"), {
    start: scriptsOf("examples/phaser-rpg").start,
    build: "true",
  });
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  // npm does this as it installs.
  chmodSync(TRUESTEP_SCRIPT, 0o755);
  symlinkSync(TRUESTEP_SCRIPT, join(cwd, "node_modules/.bin/truestep"));
  symlinkSync(packagePath(), join(cwd, "node_modules/truestep"));
  symlinkSync(packagePath("dist/src/cli"), join(cwd, "dist/src/cli"));
  return cwd;
}

const stop = (command) => stopAsFirstProcess(gameFolder(), command, tempFolder());
const skip = !hasPidNamespaces();
if (skip)
  process.stderr.write("SKIPPED, because unshare cannot make a pid namespace: SIGTERM in a container\n");

describe.skipIf(skip)("as the first process of a pid namespace", () => {
  const [, containerCommand] = /^CMD (.*)/m.exec(readFileSync(packagePath("docs/deploying.md"), "utf8"));

  test.each([
    JSON.parse(containerCommand).join(" "),
    "node dist/server.js",
    "npm start",
    "npm start --prefix examples/phaser-rpg",
    "npm run example",
    "npm run example -- phaser-rpg",
  ])("%s saves everyone on SIGTERM, and exits with 0", async (command) => {
    expect(await stop(command)).toBe(0);
  });

  test.each(["npx --no truestep serve", "npm run plain"])(
    "%s saves everyone too, though the signal never reaches the server",
    (command) => {
      const preload = join(tempFolder(), "patient.cjs");
      writeFileSync(preload, PATIENT_NPM);
      vi.stubEnv("NODE_OPTIONS", `--require ${preload}`);
      onTestFinished(() => void vi.unstubAllEnvs());
      return stop(command);
    },
  );
});

// npm reports the death of its shell as a failure, whatever the server does.
test("no page starts a server through npx", () => {
  const pages = readDocs(packagePath()).filter(({ text }) => /^npx truestep serve/m.test(text));
  expect(pages.map(({ page }) => page)).toEqual([]);
});
