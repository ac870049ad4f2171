import assert from "node:assert/strict";
import { chromium, type Page } from "playwright-core";
import { launchServer, type ServerProcess } from "../../../loadtest/bots/server-process.js";
import { cellCenter, type Point, samePlace } from "../../../shared/math/geometry.js";
import { connect, type Player } from "../../../src/client/index.js";
import { CHROMIUM_FLAGS, findChromium, NO_CHROMIUM } from "../../support/chromium.js";
import {
  bothWaysUp,
  expectBusyPort,
  expectClear,
  joinSlowly,
  PHONE,
  photographInto,
  settle,
  sitOutLongOutage,
} from "../example/manners.js";
import { until } from "../package/tabs.js";

/** What the example's page offers to the browser's console. */
declare const scene: {
  readonly player: Player<{ readonly emptied: boolean }>;
  readonly figures: Map<unknown, unknown>;
  readonly cameras: { readonly main: { readonly zoom: number } };
};

const SCRIPT = "dist/src/server/main.js";
const PANELS = "header, #talk, #talk button, #pad, #use";

/** Ada plays by keys and mouse, and Bob on a phone, both at 150 ms. Cells are those of public/land.world. */
export async function play(folder: string, screenshots?: string): Promise<void> {
  const executablePath = findChromium();
  assert(executablePath, NO_CHROMIUM);
  const servers: ServerProcess[] = [];
  const serve = (port: string): Promise<string> => {
    const env = { PORT: port, TRUESTEP_HOST: "127.0.0.1" };
    servers.unshift(launchServer(SCRIPT, [], { cwd: folder, env }));
    return servers[0].listening;
  };
  // Without a graphics card, Phaser's canvas renderer takes a fraction of the CPU.
  const browser = await chromium.launch({ executablePath, args: [...CHROMIUM_FLAGS, "--disable-webgl"] });
  try {
    const url = await serve("0");
    await expectBusyPort(folder, SCRIPT, url);
    const ada = await browser.newPage({ viewport: { width: 800, height: 560 } });
    const bob = await browser.newPage(PHONE);
    const errors: string[] = [];
    const picture = photographInto(screenshots);
    const expectBobClear = (name: string) =>
      bothWaysUp(bob, async (way) => {
        const { x, y, width, height } = (await bob.locator("#game").boundingBox()) ?? assert.fail();
        await until(
          "the map fits the turned phone",
          async () => Math.abs(((await bob.locator("canvas").boundingBox())?.height ?? 0) - height) < 2,
        );
        await picture(bob, `${name}-${way}`);
        await expectClear(bob, PANELS, { x: x + width / 2, y: y + height / 2 });
      });
    for (const page of [ada, bob]) page.on("pageerror", ({ message }) => errors.push(message));
    await joinSlowly(ada, `${url}/?name=Ada&lag=150`);
    await until("Ada's page draws", () => look(ada));
    // The Phaser example has the same address, and so the same storage.
    await bob.addInitScript(() => localStorage.setItem("hero:Eve", "0f".repeat(16)));
    await bob.goto(`${url}/?lag=150`);
    await bob.getByLabel("Your name").fill("Bob");
    await Promise.all([bob.waitForURL(/lag=150&name=Bob/), bob.getByRole("button", { name: "Play" }).tap()]);
    await until("Bob's page draws", async () => (await look(bob)) !== undefined);
    assert.notDeepEqual((await look(ada))?.server, (await look(bob))?.server, "they began on one cell");

    await walk(bob, 7, 12);
    await expectBobClear("bottom");
    await Promise.all([walk(ada, 8, 8), walk(bob, 8, 1)]);
    await expectBobClear("top");
    // In one task: on a busy machine, a real key may stay down for two steps.
    await ada.evaluate(() => {
      for (const type of ["keydown", "keyup"]) dispatchEvent(new KeyboardEvent(type, { code: "ArrowUp" }));
    });
    await standsOn(ada, 8, 7);
    await walk(bob, 21, 7);
    await bob.locator("#pad").tap({ position: { x: 110, y: 66 } });
    await standsOn(bob, 22, 7);
    console.log("a tap of a key, and one on the pad, were one step each, and Bob crossed to the second map");

    await walk(ada, 23, 6);
    await ada.keyboard.press("ArrowUp");
    await ada.keyboard.press("Space");
    await says(ada, /^Guard:/);
    await walk(ada, 28, 2);
    await ada.mouse.click(...(await onScreen(ada, 29, 2)));
    await says(ada, /You found the gem/);
    await walk(ada, 28, 4);
    await ada.keyboard.down("ArrowDown");
    await until(
      "Ada is below the ledge",
      async () => ((await look(ada))?.position.y ?? 0) > cellCenter(0, 6).y,
    );
    await ada.keyboard.up("ArrowDown");
    await ada.keyboard.down("ArrowUp");
    await standsOn(ada, 28, 6);
    await ada.keyboard.up("ArrowUp");
    console.log("Ada talked her way past the guard, emptied the chest, and jumped down the ledge but not up");

    await walk(ada, 25, 7);
    await until("Bob sees Ada stand", () =>
      bob.evaluate(
        (at) => [...scene.player.others.values()].some(({ position: { x, y } }) => x === at.x && y === at.y),
        cellCenter(25, 7),
      ),
    );
    await bob.touchscreen.tap(...(await onScreen(bob, 25, 7)));
    await says(bob, /Trade with Ada/);
    await bob.locator("#want").selectOption("gem");
    await expectBobClear("trade");
    await bob.locator("#want").focus();
    await bob.keyboard.press("ArrowUp");
    await standsOn(bob, 24, 6);
    assert.equal(await bob.inputValue("#want"), "gem", "a key that walked changed the choice too");
    await displaceOffer(url, ada, () => bob.getByRole("button", { name: "Offer" }).tap());
    await says(ada, /Bob offers one apple for one gem/);
    await picture(ada, "desktop");
    // Bob's page is gone when she accepts, and he comes back under another spelling.
    await bob.goto(url);
    await ada.getByRole("button", { name: "Accept" }).click();
    await says(ada, /You traded/);
    assert.deepEqual(await bob.getByRole("link").allInnerTexts(), ["Play as Bob"]);
    await bothWaysUp(bob, () => expectClear(bob, "#join"));
    await bob.goto(`${url}/?name=+bob+`);
    await says(bob, /You traded your apple for Ada's gem/);

    await servers[0].stop("SIGKILL");
    await Promise.all([sitOutLongOutage(bob), shows(ada, "#status", /Reconnecting/)]);
    await serve(new URL(url).port);
    for (const page of [ada, bob]) await shows(page, "#status", /^$/);
    await shows(ada, "#bag", /apple × 4 · coin × 5 · gem × 0/);
    await shows(bob, "#bag", /apple × 2 · coin × 5 · gem × 1/);
    await until("the chest is still empty", () =>
      bob.evaluate(() =>
        [...scene.player.others.values()].some(({ name, entity }) => name === "Chest" && entity.emptied),
      ),
    );
    await walk(bob, 24, 9);
    console.log(
      "they traded by touch, and after a kill of the server both came back with it, and the chest was empty",
    );
    assert.deepEqual(errors, []);
    for (const { output } of servers)
      assert.doesNotMatch(output.stderr, /"level":("error"|50)|Error|land\.world/);
  } finally {
    await browser.close();
    await servers[0]?.stop("SIGKILL");
  }
}

/** Cy makes Ada an offer, and is told when a newer one takes its place. */
async function displaceOffer(url: string, ada: Page, makeNewer: () => Promise<void>): Promise<void> {
  const cy = await connect({ url, name: "Cy" });
  try {
    const told: string[] = [];
    cy.onMessage<string>("say", (text) => told.push(text));
    const beside = cellCenter(26, 7);
    const isThere = async () => samePlace(cy.debug.serverPosition, beside);
    await until("Cy is beside Ada", isThere, async () => cy.moveTo(beside));
    cy.send("offer", { with: await ada.evaluate(() => scene.player.id), give: "coin", want: "gem" });
    await says(ada, /Cy offers/);
    await makeNewer();
    await until("Cy is told", async () => told.includes("No trade: Ada has a newer offer."));
  } finally {
    await cy.leave();
  }
}

function look(page: Page): Promise<{ position: Point; server: Point; zoom: number } | undefined> {
  return page.evaluate(() => {
    if (typeof scene === "undefined" || scene.figures.size === 0) return undefined;
    const { position, debug } = scene.player;
    return { position, server: debug.serverPosition, zoom: scene.cameras.main.zoom };
  });
}

function standsOn(page: Page, x: number, y: number, nudge?: () => Promise<void>): Promise<void> {
  const isThere = async (): Promise<boolean> => {
    const seen = await look(page);
    return !!seen && [seen.position, seen.server].every((at) => samePlace(at, cellCenter(x, y)));
  };
  return until(`a hero stands on ${x}, ${y}`, isThere, nudge);
}

/** As a click does, but also beyond the screen. */
function walk(page: Page, x: number, y: number): Promise<void> {
  return standsOn(page, x, y, () => page.evaluate((to) => scene.player.moveTo(to), cellCenter(x, y)));
}

/** The hero is in the middle of the map's panel, and a unit is two of its pixels. */
async function onScreen(page: Page, x: number, y: number): Promise<[number, number]> {
  await settle(page);
  const [box, seen] = [await page.locator("#game").boundingBox(), await look(page)];
  assert(box && seen);
  const to = cellCenter(x, y);
  return [
    box.x + box.width / 2 + (to.x - seen.position.x) * 2 * seen.zoom,
    box.y + box.height / 2 + (to.y - seen.position.y) * 2 * seen.zoom,
  ];
}

function shows(page: Page, selector: string, text: RegExp): Promise<void> {
  return until(`${selector} shows ${text}`, async () =>
    text.test((await page.locator(selector).textContent()) ?? ""),
  );
}

function says(page: Page, text: RegExp): Promise<void> {
  return shows(page, "#words", text);
}
