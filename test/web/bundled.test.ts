import { expect, test } from "vitest";
import { connect } from "../../src/client/index.js";
import { SERVER_DOWN } from "../support/chromium.js";
import { serveProcess } from "../support/cli.js";
import { describeInChromium, eventually, openWindow, PHONE, play } from "./browser.js";

const PHONES = [
  [667, 375],
  [667, 331],
  [568, 320],
  [375, 553],
  [360, 640],
  [320, 568],
  [320, 460],
  [360, 500],
  [480, 320],
];
const LARGER = [
  [768, 1024],
  [900, 560],
  [1120, 600],
];

/** Runs in the page. Lists what overlaps, is off the screen, is out of reach or is cut short. */
function layoutFaults() {
  const nameOf = (element) => element.id || element.className || element.textContent;
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  const boxes = [
    ...shown(".hud .card").map((card) => ({ name: nameOf(card), ...card.getBoundingClientRect().toJSON() })),
    { name: "the avatar", left: x - 18, right: x + 18, top: y - 44, bottom: y + 10 },
  ];
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isOnTop = (control) => {
    const { left, top, width, height } = control.getBoundingClientRect();
    return control.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  };
  return [
    ...boxes.flatMap((a, index) =>
      boxes
        .slice(0, index)
        .filter((b) => overlap(a, b))
        .map((b) => `${a.name} overlaps ${b.name}`),
    ),
    ...boxes
      .filter(
        ({ left, top, right, bottom }) => left < 0 || top < 0 || right > innerWidth || bottom > innerHeight,
      )
      .map(({ name }) => `${name} is off the screen`),
    ...shown(".hud :is(button, input, summary)")
      .filter((control) => !isOnTop(control))
      .map((control) => `${nameOf(control)} is out of reach`),
    ...shown("#nearby bdi, #name, .hud .card, .hud button")
      .filter((text) => text.scrollWidth > text.clientWidth)
      .map((text) => `${nameOf(text)} is cut short`),
  ];
}

describeInChromium("the page on the bundled world", () => {
  test("on a phone it sprints and dashes, and no panel covers another at any size", async () => {
    const server = await serveProcess();
    const friend = await connect({ url: server.url, name: "Gentle Badger", reconnectMs: 0 });
    const device = { ...PHONE, reducedMotion: "reduce" };
    const window = await openWindow(server.url, { device, expected: SERVER_DOWN });
    const tab = await play(window, { name: "Nimble Otter" });
    const { page } = tab;
    expect(await tab.map()).toBe("town");
    // Only the page's avatars get them.
    expect([friend.maxPace, friend.dashReadyInMs]).toEqual([1, undefined]);
    const icon = await page.locator("link[rel=icon]").evaluate(async ({ href }) => (await fetch(href)).ok);
    expect(icon).toBe(true);

    const expectTidy = async (state, prepare = () => {}) => {
      for (const [width, height] of [...PHONES, ...LARGER]) {
        await page.setViewportSize({ width, height });
        await prepare();
        expect(await page.evaluate(layoutFaults), `${state} at ${width}×${height}`).toEqual([]);
      }
      await page.setViewportSize(PHONE.viewport);
    };
    await page.getByRole("button", { name: "Debug" }).tap();
    await page.getByText("Nearby").tap();
    await page.getByRole("list", { name: "Nearby" }).getByText("Gentle Badger").waitFor();
    await page.getByText("Tap or drag to walk").waitFor();
    await expectTidy("with the hint");
    await expectTidy("with a verdict", async () => {
      if (!(await tab.verdict())) await tab.press("Speed");
      await eventually(tab.verdict).toContain("TooFast");
    });

    const sprint = page.getByRole("button", { name: "Sprint" });
    await sprint.tap();
    await eventually(() => sprint.getAttribute("aria-pressed")).toBe("true");
    const before = await tab.figure("Server");
    await page.getByRole("button", { name: "Dash" }).tap();
    await eventually(() => tab.figure("Server")).not.toBe(before);

    await server.stop("SIGKILL");
    await page.getByText("The server is not answering").waitFor();
    await expectTidy("with the server away");
  });
});
