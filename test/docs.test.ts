import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cellCenter } from "../shared/index.js";
import { connect } from "../src/client/index.js";
import { packagePath } from "../src/package-root.js";
import { until } from "./support/server.js";
import { tempFolder } from "./support/temp.js";

const pages = ["README.md", ...readdirSync(packagePath("docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md"))
  .map((page) => ({ page, text: readFileSync(packagePath(page), "utf8") }));

/** A game's folder with the docs' examples compiled in it. It reaches Truestep only through its `exports`. */
function compileExamples() {
  const folder = tempFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packagePath(), join(folder, "node_modules/truestep"));
  for (const scope of ["@colyseus", "@types"])
    symlinkSync(packagePath("node_modules", scope), join(folder, "node_modules", scope));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  const files = pages.flatMap(({ text }) => [...text.matchAll(/```ts\n\/\/ ([\w-]+\.ts)\n(.*?)```/gs)]);
  for (const [, name, code] of files) writeFileSync(join(folder, name), code);
  const names = files.map(([, name]) => name);
  const flags = [
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--types",
    "node",
  ];
  const tsc = spawnSync(packagePath("node_modules/.bin/tsc"), [...flags, ...names], {
    cwd: folder,
    encoding: "utf8",
  });
  expect([tsc.stdout, tsc.status]).toEqual(["", 0]);
  expect(names).toEqual(expect.arrayContaining(["game.ts", "keep.ts", "main.ts"]));
  return folder;
}

test("the examples compile, and the example game can be played through", async () => {
  const server = spawn(process.execPath, ["main.js"], {
    cwd: compileExamples(),
    env: { ...process.env, PORT: "0" },
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  const [line] = await once(server.stdout, "data");
  const player = await connect({ url: /listening on (\S+)/.exec(line)[1] });
  onTestFinished(() => player.leave());
  const next = (event) => new Promise((resolve) => player.on(event, resolve));
  const walkTo = (x, y) => {
    player.moveTo(cellCenter(x, y));
    return next("arrive");
  };

  const walking = walkTo(9, 2);
  await until(() => player.speed === 16);
  expect(await walking).toEqual(cellCenter(8, 2));
  expect(player.speed).toBe(32);
  player.send("unlock");
  await new Promise((resolve) => player.onMessage("locked", resolve));

  await walkTo(8, 3);
  await until(() => player.entity.hasKey);
  player.send("unlock");
  expect(await next("cells")).toEqual([{ x: 9, y: 2, blocked: false }]);

  const [guard] = player.others.values();
  for (const post of [1, 3, 1]) await until(() => Math.abs(guard.position.y - cellCenter(14, post).y) < 3);
  player.moveTo(cellCenter(14, 2));
  await new Promise((resolve) => player.on("correction", ({ teleported }) => teleported && resolve()));
  expect(player.position).toEqual(cellCenter(1, 2));
});

test("links between the pages, and the npm scripts that they name, exist", () => {
  const { scripts } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  for (const { page, text } of pages) {
    for (const [, target] of text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
      expect(existsSync(packagePath(dirname(page), target)), `${page} links to ${target}`).toBe(true);
    }
    for (const [, script] of text.matchAll(/npm run (?:-s )?([\w:-]+)/g))
      expect(Object.keys(scripts), page).toContain(script);
  }
});
