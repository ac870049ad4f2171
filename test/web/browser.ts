import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from "vitest";
import { CHROMIUM_FLAGS, findChromium, NO_CHROMIUM } from "../support/chromium.js";

const PATIENCE_MS = 30_000;
/** The page's zoom when it opens. */
const CELL_PX = 32;
const DESKTOP = { viewport: { width: 900, height: 560 } };
export const PHONE = { viewport: { width: 360, height: 680 }, isMobile: true, hasTouch: true };

let browser;

/** A suite that needs Chromium. Without it the suite is skipped aloud, or fails when CI is set. */
export function describeInChromium(name, tests) {
  const executablePath = findChromium();
  const skip = !executablePath && !process.env.CI;
  // Past the test runner's console, which some reporters silence.
  if (skip) process.stderr.write(`\nSKIPPED the browser tests of ${name}. ${NO_CHROMIUM}.\n`);
  describe.skipIf(skip)(name, { timeout: 4 * PATIENCE_MS }, () => {
    beforeAll(async () => {
      if (!executablePath) throw new Error(NO_CHROMIUM);
      browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
    });
    afterAll(() => browser?.close());
    tests();
  });
}

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS, interval: 50 });

/** Runs in each page. With no graphics card, 60 frames a second take half a core. */
function drawFewerFrames() {
  const request = requestAnimationFrame;
  const waiting = [];
  const runAll = (nowMs) => {
    for (const run of waiting.splice(0)) run(nowMs);
  };
  window.requestAnimationFrame = (run) => {
    if (waiting.push(run) === 1) setTimeout(() => request(runAll), 35);
  };
}

/** A browser window. The test fails on a request to another origin or a console error, unless `expected`. */
export async function openWindow(url, { device = DESKTOP, expected = undefined } = {}) {
  const context = await browser.newContext({ ...device, baseURL: url });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.addInitScript(drawFewerFrames);
  const faults = [];
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("console", (message) => {
    if (message.type() === "error" && !expected?.test(message.text())) faults.push(message.text());
  });
  context.on("request", (request) => {
    if (!request.url().startsWith(url) && !expected?.test(request.url()))
      faults.push(`requested ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context;
}

/** A tab, read as a player reads it. */
export async function openTab(window, query = {}) {
  const page = await window.newPage();
  await page.goto(`/?${new URLSearchParams(query)}`);
  /** The screen position of the ground this many cells from the player. */
  const offset = (right, down) => {
    const { width, height } = page.viewportSize();
    return [width / 2 + right * CELL_PX, height / 2 + down * CELL_PX];
  };
  return {
    page,
    offset,
    click: (right, down) => page.mouse.click(...offset(right, down)),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    status: () => page.locator("#status").innerText(),
    map: () => page.locator("#map-name").innerText(),
    cell: () => page.getByTitle("Your cell").innerText(),
    nearby: () => page.getByRole("list", { name: "Nearby" }).getByRole("listitem").allTextContents(),
    verdict: () => page.locator("#verdict").innerText(),
    /** Types a name into the box, and submits it. */
    async rename(name) {
      await page.getByLabel("Your name").fill(name);
      await page.keyboard.press("Enter");
    },
    dialog: () => page.getByRole("dialog").innerText(),
    /** A figure of the debug overlay. */
    figure: (label) => page.locator(`dt:text-is("${label}") + dd`).innerText(),
  };
}

/** Waits until the map is drawn, which is when the minimap gets its size. A click aims by that picture. */
export async function play(window, query = {}) {
  const tab = await openTab(window, query);
  await eventually(tab.cell).not.toBe("");
  await tab.page.locator("#minimap[width]").waitFor({ state: "attached" });
  return tab;
}

/** The colour on screen of the ground this many cells from the player. */
export function colorAt(tab, right, down) {
  return tab.page
    .locator("#world")
    .evaluate(
      (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)],
      tab.offset(right, down),
    );
}

/** The labels and ovals of the next frame, in cells from the player. */
export function nextFrame(tab) {
  return tab.page.locator("#world").evaluate(async (canvas, cellPx) => {
    const pen = canvas.getContext("2d");
    const drawn = { labels: [], ovals: [] };
    const at = (x, y) => ({
      x: (x - canvas.clientWidth / 2) / cellPx,
      y: (y - canvas.clientHeight / 2) / cellPx,
    });
    const watch = (method, note) => {
      pen[method] = (...args) => {
        note(...args);
        Object.getPrototypeOf(pen)[method].apply(pen, args);
      };
    };
    await new Promise(requestAnimationFrame);
    watch("fillText", (text, x, y, squeezedToPx) => {
      const width = pen.measureText(text).width / cellPx;
      drawn.labels.push({ text, ...at(x, y), width, opacity: pen.globalAlpha, squeezedToPx });
    });
    watch("ellipse", (x, y) => drawn.ovals.push(at(x, y)));
    await new Promise(requestAnimationFrame);
    delete pen.fillText;
    delete pen.ellipse;
    return drawn;
  }, CELL_PX);
}

export const labelsOf = async (tab) => (await nextFrame(tab)).labels.map(({ text }) => text);

/** Waits for a zoom or a walk to end, which the camera's frame on the minimap shows. */
export function stillPicture(tab) {
  const picture = () =>
    tab.page.locator("#minimap").evaluate(async (canvas) => {
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      return canvas.toDataURL();
    });
  const unchanged = async () => {
    const before = await picture();
    return before === (await picture());
  };
  return vi.waitUntil(unchanged, { timeout: PATIENCE_MS });
}
