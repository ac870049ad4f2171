// What every example's page and server, and the tutorial's, are held to.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { launchServer } from "../../../loadtest/bots/server-process.js";
import type { Point } from "../../../shared/math/geometry.js";
import { until } from "../package/tabs.js";

export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };
/** Round a hero's middle: its figure, and the name above it. */
const HERO_REACH_PX = 40;

export type Photograph = (page: Page, name: string) => Promise<unknown>;

/** Does nothing without a folder. */
export function photographInto(folder: string | undefined): Photograph {
  if (folder) mkdirSync(folder, { recursive: true });
  return async (page, name) => folder && page.screenshot({ path: join(folder, `${name}.png`) });
}

/** Waits until the text can be seen. */
export function shows(page: Page, text: RegExp, attempt?: () => Promise<unknown>): Promise<void> {
  return until(`a page shows ${text}`, async () => text.test(await page.innerText("body")), attempt);
}

/** Waits for the picture to catch up. A game learns of a change in one frame, and may move its camera in the next. */
export async function settle(page: Page): Promise<void> {
  for (let frame = 0; frame < 3; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** Leaves the phone upright. */
export async function bothWaysUp(page: Page, check: (way: string) => Promise<void>): Promise<void> {
  const { width, height } = PHONE.viewport;
  for (const [way, size] of [
    ["sideways", { width: height, height: width }],
    ["upright", { width, height }],
  ] as const) {
    await page.setViewportSize(size);
    await settle(page);
    await check(way);
  }
}

/** Each of the elements that is shown lies wholly on the screen, and clear of the hero. */
export async function expectClear(page: Page, selector: string, hero?: Point): Promise<void> {
  const { width, height } = page.viewportSize() ?? assert.fail();
  const boxes = await page.locator(selector).evaluateAll((elements) =>
    elements
      .filter((element) => element.checkVisibility())
      .map((element) => ({
        ...element.getBoundingClientRect().toJSON(),
        text: element.textContent?.trim(),
      })),
  );
  assert(boxes.length > 0, `${selector} shows nothing`);
  if (hero)
    assert(hero.x > 0 && hero.y > 0 && hero.x < width && hero.y < height, "the hero is off the screen");
  for (const { left, top, right, bottom, text } of boxes) {
    const where = `"${text}", at ${width} by ${height},`;
    assert(left >= 0 && top >= 0 && right <= width && bottom <= height, `${where} is cut off`);
    const gap = hero ? Math.max(left - hero.x, hero.x - right, top - hero.y, hero.y - bottom) : Infinity;
    assert(gap >= HERO_REACH_PX, `${where} covers the hero`);
  }
}

/** Opens the address with its script held back, and then with no answer to its join. It says so each time. */
export async function joinSlowly(page: Page, url: string): Promise<void> {
  let sendScript = (): void => {};
  const isSent = new Promise<void>((resolve) => (sendScript = resolve));
  await page.route("**/assets/*.js", (route) => isSent.then(() => route.continue()), { times: 1 });
  await page.route("**/world", (route) => route.abort("connectionrefused"));
  await page.goto(url, { waitUntil: "commit" });
  await shows(page, /Joining/);
  sendScript();
  await shows(page, /Trying again|Waiting for the server/);
  await page.unrouteAll();
}

/** While the server is down, the page's clock jumps ten minutes. It says what is going on, and goes on trying. */
export async function sitOutLongOutage(page: Page): Promise<void> {
  const told = /Reconnecting|Waiting for the server/;
  await shows(page, told);
  await page.evaluate(() => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 600_000;
  });
  // The first may have been decided on before the jump.
  for (let tries = 0; tries < 2; tries++) await page.waitForRequest(/matchmake/);
  await shows(page, told);
}

/** Starts a second server on the port of the first. */
export async function expectBusyPort(folder: string, script: string, url: string): Promise<void> {
  const second = launchServer(script, [], { cwd: folder, env: { PORT: new URL(url).port } });
  await assert.rejects(second.listening);
  assert.equal((await second.exited).code, 1);
  assert.match(second.output.stderr, /^.*the port is already in use\n$/);
}
