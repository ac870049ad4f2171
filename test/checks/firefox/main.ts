// Plays the page in stock Firefox. Prediction needs the same results from every JavaScript engine, so the
// room sends its true motion twice a second, and any difference counts as a correction.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { type Browser, type KeyInput, launch } from "puppeteer-core";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { exitOnSignals } from "../../../loadtest/bots/leftovers.js";
import { createLog } from "../../../rooms/base/log.js";
import { packagePath } from "../../../rooms/base/package-root.js";
import type { ClientSession } from "../../../rooms/session/client-session.js";
import type { ZoneActor } from "../../../rooms/zone/zone-actor.js";
import { type Cell, GRID_SIZE, samePlace } from "../../../shared/math/geometry.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { type Actor, loadMap, startServer } from "../../../src/index.js";
import { pageRoom } from "../../../src/server/page-room.js";
import { memoryStore } from "../../../src/store/memory-store.js";

const PATIENCE_MS = 30_000;
const VIEWPORT = { width: 1000, height: 640 };
const CELL_PX = 32;
/** On the town's square, a short walk from the swamp. */
const START = { name: "", x: 38, y: 42 };

/**
 * A request that a busy machine holds up is corrected too, which says nothing about engines. Late pings make
 * the client send its requests that much earlier.
 */
const DELAY_PINGS = `{
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (bytes) {
    if ((bytes[2] | (bytes[3] << 8)) === ${MessageType.Ping}) setTimeout(() => send.call(this, bytes), 300);
    else send.call(this, bytes);
  };
}`;

const seen = { terrains: new Set<string | undefined>(), dashes: 0, comparisons: 0 };
let avatar: Actor | undefined;

class WatchedRoom extends pageRoom({ wanderers: 2, bundled: true }) {
  override onTick(tick: number): void {
    avatar = [...this.actors.values()].find(({ isPlayer }) => isPlayer);
    if (!avatar?.moving) return;
    seen.terrains.add(avatar.terrain);
    if (tick % (TICK_HZ / 2) !== 0) return;
    ((avatar as ZoneActor).owner as ClientSession | undefined)?.oweCorrection();
    seen.comparisons++;
  }

  override onDash(): void {
    seen.dashes++;
  }
}

async function play(firefox: Browser, url: string): Promise<void> {
  const page = await firefox.newPage();
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.evaluateOnNewDocument(DELAY_PINGS);
  await page.goto(url);

  const evaluate = (expression: string): Promise<string> => page.evaluate(expression) as Promise<string>;
  const textOf = (id: string): Promise<string> => evaluate(`document.getElementById("${id}").textContent`);
  const until = async (what: string, holds: () => boolean | Promise<boolean>): Promise<void> =>
    assert.ok(await holdsWithin(PATIENCE_MS, holds), `waited in vain for ${what}`);
  const keys = async (way: "down" | "up", ...names: KeyInput[]): Promise<void> => {
    for (const name of names) await page.keyboard[way](name);
  };
  const player = (): Actor => avatar as Actor;
  const standsAsPredicted = (): Promise<void> =>
    until("the avatar to stand where the room has it", async () => {
      const { position, moving } = player();
      const cells = [position.x, position.y].map((units) => (units / GRID_SIZE).toFixed(1));
      return !moving && (await textOf("predicted")) === cells.join(", ");
    });
  const clickOn = async (cell: Cell): Promise<void> => {
    const { position } = player();
    const x = Math.round(VIEWPORT.width / 2 + (cell.x + 0.5 - position.x / GRID_SIZE) * CELL_PX);
    const y = Math.round(VIEWPORT.height / 2 + (cell.y + 0.5 - position.y / GRID_SIZE) * CELL_PX);
    await page.mouse.click(x, y);
    await until(`a walk to ${cell.x}, ${cell.y}`, () => samePlace(player().cell, cell));
    await standsAsPredicted();
  };

  await until("the page to join", async () => (await textOf("own-cell")) === `${START.x}, ${START.y}`);
  await until(
    "the body and the dash",
    async () => !(await evaluate(`document.getElementById("dash").hidden`)),
  );
  assert.ok(player().radius > 0, "the avatar has no body");
  await clickOn({ x: 29, y: 47 });
  await clickOn({ x: 24, y: 40 });
  await clickOn({ x: 30, y: 46 });

  // Up and to the left lie the stalls and houses to slide along, and no portal.
  await keys("down", "w", "a");
  await until("a walk by keys", () => player().cell.y <= 44);
  await keys("down", " ");
  await keys("up", " ");
  await until("a dash", () => seen.dashes === 1);
  await keys("down", "Shift");
  await until("a sprint", () => player().pace > 1 && player().cell.y <= 32);
  await keys("up", "w", "a", "Shift");
  await standsAsPredicted();

  assert.deepEqual([...seen.terrains].sort(), ["road", "swamp", undefined]);
  assert.ok(seen.comparisons >= 5, "too little of the walk was compared");
  const counts = { corrections: await textOf("corrections"), refusals: await textOf("refusals") };
  assert.deepEqual(counts, { corrections: "0", refusals: "0" });
  // A count that stays at 0 proves something only if it can rise.
  player().teleport({ x: player().position.x + 0.01, y: player().position.y });
  await until(
    "a hundredth of a unit to count as a correction",
    async () => (await textOf("corrections")) === "1",
  );
  assert.equal(await evaluate(`document.getElementById("minimap").title`), "", "the map's art was not shown");
  assert.deepEqual(errors, []);
}

exitOnSignals();
const server = await startServer({
  port: 0,
  maps: [{ ...loadMap(packagePath("maps/town.tmx")), spawns: [START] }],
  room: WatchedRoom,
  store: memoryStore(),
  handleSignals: false,
  log: createLog("error"),
});
// Playwright can drive only its own patched build.
const firefox = await launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim(),
  defaultViewport: VIEWPORT,
  // The page is reached by its address, so Firefox needs no name, and its own services reach nobody.
  extraPrefsFirefox: { "network.dns.disabled": true },
});
try {
  await play(firefox, server.url);
  console.log(
    `${await firefox.version()} walked, sprinted and dashed: no correction in ${seen.comparisons} comparisons`,
  );
} finally {
  await firefox.close();
  await server.close();
}
