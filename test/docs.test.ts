import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../rooms/base/package-root.js";
import { cellCenter } from "../shared/index.js";
import { connect } from "../src/client/index.js";
import { compileExamples, playExampleGame, readDocs } from "./support/doc-examples.js";
import { nextEvent, waitFor } from "./support/player-waits.js";
import { tempFolder } from "./support/temp.js";

const pages = readDocs(packagePath());

test("the examples compile, and the example game can be played through", async () => {
  const folder = tempFolder();
  expect(compileExamples(pages, folder)).toEqual(expect.arrayContaining(["game.ts", "keep.ts", "main.ts"]));
  await playExampleGame(folder, connect, async (player, walkTo) => {
    player.setPace(2);
    expect([await walkTo(10, 2), player.pace]).toEqual([cellCenter(8, 2), 1.5]);
    await walkTo(8, 3);
    await waitFor("the key", () => player.entity.hasKey);
    expect(await walkTo(10, 2)).toEqual(cellCenter(10, 2));
    expect(player.dash({ x: 1, y: 0 })).toBe(true);
    player.moveTo(cellCenter(14, 2));
    await nextEvent(player, "abandon");
    await waitFor("the guard's shove", () => !player.moving && player.position.x < cellCenter(12, 2).x);
  });
  expect(spawnSync(process.execPath, ["keep-test.js"], { cwd: folder, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });
});

const anchorsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("links between the pages and their headings, and the npm scripts that they name, exist", () => {
  const { scripts } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const everyMatch = (pattern) => {
    const found = pages.flatMap(({ page, text }) => [...text.matchAll(pattern)].map(([, it]) => [page, it]));
    expect(found.length, `matches of ${pattern}`).toBeGreaterThan(10);
    return found;
  };
  for (const [page, link] of everyMatch(/\]\((?!https?:)([^)]+)/g)) {
    const [target, anchor] = link.split("#");
    const file = target ? packagePath(dirname(page), target) : packagePath(page);
    expect(existsSync(file), `${page} links to ${link}`).toBe(true);
    if (anchor) expect(anchorsOf(file), `${page} links to ${link}`).toContain(anchor);
  }
  for (const [page, script] of everyMatch(/npm run (?:-s )?([\w:-]+)/g))
    expect(Object.keys(scripts), page).toContain(script);
});

test("the README links to every page", () => {
  const [readme, ...manual] = pages;
  expect(manual.map(({ page }) => page).filter((page) => !readme.text.includes(`](${page})`))).toEqual([]);
});

const MAX_PROSE_WORDS = 2000;

/** Prose is what stands outside code blocks and tables. */
const proseWordsOf = (text) =>
  text
    .replace(/```.*?```/gs, "")
    .replace(/^\|.*/gm, "")
    .split(/\s+/)
    .filter((word) => /\w/.test(word)).length;

test("no page but the protocol and one other has over 2,000 words of prose", () => {
  expect(proseWordsOf("# One\n\n```ts\nnone\n```\n\n| none |\n\n- two [three](page.md)\n")).toBe(3);
  const long = pages
    .filter(({ page, text }) => !page.endsWith("/protocol.md") && proseWordsOf(text) > MAX_PROSE_WORDS)
    .map(({ page }) => page);
  expect(long.length, `too long: ${long.join(", ")}`).toBeLessThanOrEqual(1);
});
