import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { launchServer, type ServerProcess } from "../../../loadtest/bots/server-process.js";
import { cellCenter, distance, type Point } from "../../../shared/math/geometry.js";
import type { Player } from "../../../src/client/index.js";
import {
  bothWaysUp,
  expectBusyPort,
  expectClear,
  joinSlowly,
  PHONE,
  type Photograph,
  photographInto,
  shows,
  sitOutLongOutage,
} from "../example/manners.js";
import { Tabs, until } from "../package/tabs.js";

/** What the arena's page offers to the browser's console. */
declare const player: Player<{ readonly hp: number; readonly role: string }>;

const SCRIPT = "dist/src/server.js";
const PANELS = "#score, #notice, #help, #buttons";
/** Places in the arena's src/rules.ts: a bush, and a spot in the open that no turret sees. */
const BUSH = cellCenter(12, 2);
const CLEARING = cellCenter(18, 2);
const WAY_TO_CLEARING = [cellCenter(41, 5), cellCenter(34, 1), cellCenter(27, 1), CLEARING];
const BUSH_EDGE_X = 15 * 8;
const RED_HERO = "255,107,94,255";

/** Plays the built arena: two people with no bots, and then one with them. */
export async function play(folder: string, screenshots?: string): Promise<void> {
  const photograph = photographInto(screenshots);
  const servers: ServerProcess[] = [];
  const serve = (PORT: string, TEAM_SIZE?: string): Promise<string> => {
    servers.unshift(
      launchServer(SCRIPT, [], { cwd: folder, env: { PORT, TEAM_SIZE, TRUESTEP_HOST: "127.0.0.1" } }),
    );
    return servers[0].listening;
  };
  try {
    const url = await serve("0", "0");
    await expectBusyPort(folder, SCRIPT, url);
    await Tabs.use(async (tabs) => {
      const [ada, bob] = await ambush(tabs, url, photograph);
      await ada.close();
      await visitEdges(bob, photograph);
      await reload(bob, url);
      await servers[0].stop("SIGKILL");
      await sitOutLongOutage(bob);
      await serve(new URL(url).port);
      await until("Bob is back", () => bob.evaluate(() => player.status === "connected"));
      console.log("after a long outage Bob came back by himself");
      await bob.close();
      await playWithBots(tabs, url, photograph);
      tabs.forgiveOutage();
      // The join with too long a name.
      tabs.errors = tabs.errors.filter((error) => !/status of 400|threw.*name/.test(error));
    });
    for (const { output } of servers) assert.doesNotMatch(output.stderr, /"level":("error"|50)|Error/);
  } finally {
    await servers[0].stop("SIGKILL");
  }
}

async function ambush(tabs: Tabs, url: string, photograph: Photograph): Promise<Page[]> {
  const ada = await tabs.open(`${url}/?name=Ambusher&lag=150`);
  await ready(ada);
  const [{ id: adaId }] = await Promise.all([look(ada), walk(ada, [BUSH])]);
  const frames: Buffer[] = [];
  const bob = await tabs.open("about:blank", PHONE);
  bob.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => frames.push(Buffer.from(payload))),
  );
  await joinSlowly(bob, `${url}/?name=+Bob+&lag=150`);
  await ready(bob);
  await playByTouch(bob, photograph);
  await walk(bob, WAY_TO_CLEARING);
  await until("Ada sees Bob", async () => (await look(ada)).others.includes("Bob"));

  const shots = await bob.evaluateHandle(() => {
    const seen: { by?: string; x: number }[] = [];
    player.on("shot", ({ by, position }) => seen.push({ by, x: position.x }));
    return seen;
  });
  // A death lasts 4 s, which a busy machine may spend on one look from outside.
  const death = await bob.evaluateHandle(() => {
    const seen = { from: "", notice: "" };
    setInterval(() => {
      if (player.entity.hp > 0) return;
      seen.from ||= player.viewingFrom?.id ?? "";
      seen.notice ||= document.getElementById("notice")?.textContent ?? "";
    }, 20);
    return seen;
  });
  await ada.mouse.click(40, 220, { button: "right" });
  assert.equal(await ada.evaluate(() => player.shotReadyInMs("arrow")), 0, "the menu's button shot");
  const mentions = (): boolean => [adaId, "Ambusher"].some((text) => Buffer.concat(frames).includes(text));
  for (const hp of [2, 1, 0]) {
    assert(!mentions(), "Bob's page was sent the shooter while he lived");
    await until("Ada may shoot", () => ada.evaluate(() => player.shotReadyInMs("arrow") === 0));
    await ada.mouse.click(600, 220);
    if (hp === 1) await photograph(ada, "ambush");
    if (hp > 0) await until(`Bob has ${hp} hit points`, async () => (await look(bob)).hp === hp);
  }
  await until("Bob looks from Ada, and is told who shot him", async () => {
    const { from, notice } = await death.jsonValue();
    return from === adaId && notice.startsWith("Shot by Ambusher");
  });
  assert(mentions(), "the search of the frames cannot find even what is there");
  await photograph(bob, "phone-death-camera");
  const seen = await shots.jsonValue();
  // The last may come in one patch with the death camera.
  assert(
    seen.length === 3 && seen.slice(0, 2).every(({ by, x }) => !by && x > BUSH_EDGE_X - 0.1),
    JSON.stringify(seen),
  );
  await until(
    "both show the score",
    async () => (await ada.innerText("#blue")) + (await bob.innerText("#blue")) === "11",
  );
  await until("Bob is back", async () => (await look(bob)).hp === 3);
  console.log(
    `at 150 ms Ada killed Bob from a bush, and before that his frames had neither her id nor her name`,
  );
  return [ada, bob];
}

async function visitEdges(page: Page, photograph: Photograph): Promise<void> {
  for (const [edge, row] of Object.entries({ top: 1, bottom: 22 })) {
    await walk(page, [cellCenter(41, row)]);
    await bothWaysUp(page, async (way) => {
      await photograph(page, `${edge}-${way}`);
      const { width, height } = page.viewportSize() ?? assert.fail();
      const middle = { x: width / 2, y: height / 2 };
      const color = await page.locator("canvas").evaluate((canvas: HTMLCanvasElement, { x, y }) => {
        return String(canvas.getContext("2d")?.getImageData(x, y, 1, 1).data);
      }, middle);
      assert.equal(color, RED_HERO, "Bob is not in the middle");
      await expectClear(page, PANELS, middle);
    });
  }
  console.log("no panel covered Bob at the map's edges");
}

/** He is alone by now, and a newcomer would be blue. */
async function reload(bob: Page, url: string): Promise<void> {
  await bob.goto(`${url}/?name=${"x".repeat(99)}`);
  await shows(bob, /Could not join.*name/);
  await bob.goto(`${url}/?name=+`);
  await ready(bob);
  const { name } = await look(bob);
  assert.match(name, /^Guest \d+$/);
  await bob.reload();
  await ready(bob);
  const after = await look(bob);
  assert.deepEqual([after.name, after.team, after.others.includes(name)], [name, "red", false]);
  console.log("a reload kept a guest's name and side, and left no twin");
}

async function playByTouch(page: Page, photograph: Photograph): Promise<void> {
  const devTools = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...points: Point[]) =>
    devTools.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map((point, id) => ({ ...point, id })),
    });
  for (const [name, width, height, way] of [
    ["phone-on-its-side", 720, 390, 1],
    ["phone-upright", 390, 720, -1],
  ] as const) {
    await page.setViewportSize({ width, height });
    const before = await look(page);
    const [left, right] = [70, width - 70].map((x) => ({ x, y: height - 150 }));
    await touch("touchStart", left, right);
    await touch("touchMove", { x: left.x, y: left.y + 35 * way }, { x: right.x - 35, y: right.y });
    await until("one thumb walks while the other shoots", async () => {
      const { position, ownShots } = await look(page);
      return ownShots > 0 && (position.y - before.position.y) * way > 4;
    });
    await photograph(page, name);
    await touch("touchEnd");
  }
  await until(
    "the button dashes",
    () => page.evaluate(() => player.dashReadyInMs),
    () => page.tap("#dash"),
  );
  await page.tap("#ward");
  await until("the button places a ward", async () => (await look(page)).others.includes("Ward"));
  console.log("by touch, both ways up, Bob walked and shot at once, and then dashed and placed a ward");
}

async function playWithBots(tabs: Tabs, url: string, photograph: Photograph): Promise<void> {
  const page = await tabs.open(url, { viewport: { width: 960, height: 540 } });
  await ready(page);
  const { position } = await look(page);
  assert(
    await page.evaluate(() =>
      [...player.others.values()].every(
        ({ position: { x, y }, moving }) =>
          moving || Math.hypot(x - player.position.x, y - player.position.y) > 6,
      ),
    ),
    "a player began on top of someone",
  );
  // A button that has the focus must not keep the keys.
  await page.click("#ward");
  await page.keyboard.down("KeyD");
  await until("a key walks", async () => (await look(page)).position.x > position.x + 4);
  await page.keyboard.up("KeyD");
  await sleep(300);
  await until(
    "an enemy shoots in view",
    () => page.evaluate(() => [...player.shots.values()].some(({ friendly }) => !friendly)),
    () => page.evaluate((to) => player.moveTo(to), cellCenter(23, 10)),
  );
  await photograph(page, "bots");
  await until(
    "somebody scores",
    async () => (await page.innerText("#blue")) + (await page.innerText("#red")) !== "00",
  );
  console.log("alone, a player met bots that shoot and score");
}

function ready(page: Page): Promise<void> {
  return until("the page has joined", () => page.evaluate(() => "player" in window));
}

function look(page: Page) {
  return page.evaluate(() => ({
    id: player.id,
    name: player.entity.name,
    team: player.team,
    hp: player.entity.hp,
    position: player.debug.serverPosition,
    others: [...player.others.values()].map(({ name }) => name),
    ownShots: [...player.shots.values()].filter(({ by }) => by === player.id).length,
  }));
}

async function walk(page: Page, way: readonly Point[]): Promise<void> {
  for (const to of way) {
    const hasArrived = async () => distance((await look(page)).position, to) < (to === way.at(-1) ? 0.1 : 16);
    await until(`a page has walked to (${to.x}, ${to.y})`, hasArrived, () =>
      page.evaluate((point) => player.moveTo(point), to),
    );
  }
}
