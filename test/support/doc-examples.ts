import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { launchServer } from "../../loadtest/bots/server-process.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { cellCenter, type Point } from "../../shared/math/geometry.js";
import type { connect, Player } from "../../src/client/index.js";
import { nextEvent } from "./player-waits.js";
import { runTsc } from "./tsc.js";

/** How a game compiles. Colyseus's types need `skipLibCheck`. */
export const GAME_TSC_FLAGS = "--strict --skipLibCheck --module nodenext --target es2022 --types node".split(
  " ",
);

export interface DocPage {
  /** Its path from the project's root. */
  readonly page: string;
  readonly text: string;
}

/** The README and the pages under docs/, at any depth. */
export function readDocs(projectFolder: string): DocPage[] {
  const names = readdirSync(join(projectFolder, "docs"), { recursive: true, encoding: "utf8" }).sort();
  return ["README.md", ...names.map((name) => `docs/${name.replaceAll(sep, "/")}`)]
    .filter((page) => page.endsWith(".md"))
    .map((page) => ({ page, text: readFileSync(join(projectFolder, page), "utf8") }));
}

/**
 * Compiles the code blocks that start with a file name, as a game in the empty `folder`, and returns their
 * names. The game reaches this Truestep only through its `exports`.
 */
export function compileExamples(pages: readonly DocPage[], folder: string): string[] {
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packagePath(), join(folder, "node_modules/truestep"), "junction");
  for (const scope of ["@colyseus", "@types"])
    symlinkSync(packagePath("node_modules", scope), join(folder, "node_modules", scope), "junction");
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  const files = pages.flatMap(({ text }) => [...text.matchAll(/```ts\n\/\/ ([\w-]+\.ts)\n(.*?)```/gs)]);
  for (const [, name, code] of files) writeFileSync(join(folder, name), code);
  const names = files.map(([, name]) => name);
  for (const [index, name] of names.entries())
    assert(names.indexOf(name) === index, `two blocks are ${name}`);
  runTsc(folder, [...GAME_TSC_FLAGS, ...names]);
  return names;
}

export type ExamplePlayer = Player<{ hasKey: boolean }>;

/** Starts the compiled game of docs/game-api.md, and has a player play it. */
export async function playExampleGame(
  folder: string,
  connectClient: typeof connect,
  play: (player: ExamplePlayer, walkTo: (x: number, y: number) => Promise<Point>) => Promise<void>,
): Promise<void> {
  const server = launchServer("main.js", [], { cwd: folder, env: { PORT: "0" } });
  try {
    const player = await connectClient<{ hasKey: boolean }>({ url: await server.listening });
    const walkTo = (x: number, y: number): Promise<Point> => {
      player.moveTo(cellCenter(x, y));
      return nextEvent(player, "arrive");
    };
    try {
      await play(player, walkTo);
    } finally {
      await player.leave();
    }
  } finally {
    await server.stop("SIGKILL");
  }
}
