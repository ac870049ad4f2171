import { expect, test } from "vitest";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { serveProcess } from "../support/cli.js";
import { openMap } from "../support/maps.js";
import { testServer } from "../support/server.js";
import {
  colorAt,
  describeInChromium,
  eventually,
  openTab,
  openWindow,
  PHONE,
  play,
  stillPicture,
} from "./browser.js";
import { serveWorld } from "./world.js";

const REFUSALS = { Speed: "TooFast", Wall: "ThroughWall", Teleport: "GoalTooFar" };

async function expectCheatsRefused(tab) {
  const cell = await tab.cell();
  for (const [cheat, reason] of Object.entries(REFUSALS)) {
    await tab.press(cheat);
    await eventually(tab.verdict).toMatch(new RegExp(`^${cheat}.* refused: ${reason}`));
  }
  expect(await tab.cell()).toBe(cell);
}

describeInChromium("the page", () => {
  test("two tabs see each other walk by mouse and by keys, and one follows a portal", async () => {
    const window = await openWindow((await serveWorld()).url);
    const ada = await play(window, { name: "Ada" });
    const bob = await play(window, { name: "Bob" });
    await eventually(ada.nearby).toEqual(["Bob 4, 4"]);

    await ada.click(4, 0);
    await eventually(bob.nearby).toEqual(["Ada 8, 4"]);

    // Each key is held until a wall ends the walk, so no timing is involved.
    for (const [key, cell] of [
      ["d", "5, 4"],
      ["ArrowDown", "5, 8"],
      ["a", "0, 8"],
    ]) {
      await bob.page.keyboard.down(key);
      await eventually(ada.nearby).toEqual([`Bob ${cell}`]);
      await bob.page.keyboard.up(key);
    }

    await ada.click(-7, -3);
    await eventually(ada.map).toBe("cellar");
    await eventually(bob.nearby).toEqual([]);
    expect(await ada.cell()).toBe("2, 3");
    await ada.click(1, 1);
    await eventually(ada.cell).toBe("3, 4");
    expect(await ada.status()).toBe("Connected");
  });

  test("each cheat is refused on screen, beside a wall and far from any, and with added latency", async () => {
    const window = await openWindow((await serveWorld()).url);
    const nearWall = await play(window);
    await expectCheatsRefused(nearWall);
    await nearWall.page.close();

    const tab = await play(window, { map: "plain" });
    await tab.press("Debug");
    await tab.page.getByLabel("Add latency").fill("300");
    await tab.page.getByLabel("Add jitter").fill("10");
    await expectCheatsRefused(tab);
    await eventually(() => tab.figure("Refusals")).toBe("3");
    await eventually(async () => Number.parseInt(await tab.figure("Round trip"), 10)).toBeGreaterThan(270);
    expect(await tab.figure("Server")).toBe("150.5, 150.5");
    expect(await tab.figure("Predicted")).toBe("150.5, 150.5");
    expect(await tab.figure("Interest block")).toBe("9, 9");
    await eventually(() => tab.figure("Received")).toMatch(/^[1-9].*B\/s$/);
  });

  test("a name is text, and a rename or a reload keeps the player's place", async () => {
    const window = await openWindow((await serveWorld()).url);
    const markup = `<img src=x onerror="throw 1"><b>&amp;</b>`;
    const ada = await play(window, { name: markup });
    const bob = await play(window, { name: "Bob" });
    await ada.click(0, 2);
    await eventually(bob.nearby).toEqual([`${markup} 4, 6`]);
    expect(await bob.page.locator("#nearby :is(img, b)").count()).toBe(0);

    const name = ada.page.getByLabel("Your name");
    await name.clear();
    await name.pressSequentially("Wanda");
    await name.press("Enter");
    await eventually(bob.nearby).toEqual(["Wanda 4, 6"]);

    await ada.page.reload();
    await eventually(ada.cell).toBe("4, 6");
    await eventually(bob.nearby).toEqual(["Wanda 4, 6"]);
  });

  test("a refused or replaced player is told why, and can come back", async () => {
    const { url } = await serveWorld();
    // Chromium itself logs the refused request.
    const window = await openWindow(url, { expected: /status of 400/ });
    const first = await openTab(window, { name: "x".repeat(49) });
    expect(await first.dialog()).toMatch(/refused.*48 characters at most/s);
    await first.page.getByLabel("Join as").fill("Ada");
    await first.press("Join again");
    await eventually(first.status).toBe("Connected");

    // A tab that is opened from another inherits its session storage, as a duplicated one does.
    const [copy] = await Promise.all([
      window.waitForEvent("page"),
      first.page.evaluate(() => void open("/")),
    ]);
    expect(await first.dialog()).toContain("You are playing somewhere else");
    expect(await first.status()).toBe("Offline");
    await copy.getByText("Connected", { exact: true }).waitFor();
    await first.press("Start as a new guest");
    await eventually(first.nearby).toEqual(["Ada 4, 4"]);
  });

  test("the page shows what a game does: a closed cell and a kick", async () => {
    const server = await testServer({
      realTime: true,
      maps: [openMap("hall", 9, 9, { spawn: { x: 4, y: 4 } })],
    });
    const tab = await play(await openWindow(server.url));
    // Grass is plainly greener than red, and masonry is not.
    const isGrass = async () => {
      const [red, green] = await colorAt(tab, 2, -0.2);
      return green > red + 15;
    };
    await eventually(isGrass).toBe(true);
    server.room().closeCells([{ x: 6, y: 4 }]);
    await eventually(isGrass).toBe(false);
    server.room().openCells([{ x: 6, y: 4 }]);
    await eventually(isGrass).toBe(true);

    server.room().clients[0].leave(LeaveCode.Flooding, "<i>too noisy</i>");
    expect(await tab.dialog()).toMatch(/The server removed you.*<i>too noisy<\/i>/is);
    await tab.press("Join again");
    await eventually(tab.status).toBe("Connected");
  });

  test("dragging, zooming and the minimap aim where they point, and losing focus stops a held key", async () => {
    const tab = await play(await openWindow((await serveWorld()).url));
    const { mouse, keyboard } = tab.page;
    await tab.press("Zoom in");
    await tab.press("Zoom in");
    await stillPicture(tab);
    await tab.click(0, 4);
    await eventually(tab.cell).toBe("4, 6");

    await mouse.wheel(0, 462);
    await stillPicture(tab);
    await tab.click(-2, 0);
    await eventually(tab.cell).toBe("2, 6");

    await mouse.move(...tab.offset(0, 0));
    await mouse.down();
    await mouse.move(...tab.offset(0, 1));
    await eventually(tab.cell).toBe("2, 8");
    await mouse.up();

    const minimap = tab.page.getByRole("img", { name: /^Minimap/ });
    const { width, height } = await minimap.boundingBox();
    await minimap.click({ position: { x: (width * 4.5) / 12, y: (height * 7.5) / 9 } });
    await eventually(tab.cell).toBe("4, 7");

    await tab.page.goto("/?map=plain");
    await eventually(tab.cell).toBe("150, 150");
    await keyboard.down("w");
    await eventually(tab.cell).not.toBe("150, 150");
    await tab.page.evaluate(() => dispatchEvent(new Event("blur")));
    await tab.press("Debug");
    // The server's position trails the predicted one for as long as the walk lasts.
    const figures = () => tab.page.locator("#predicted, #server").allTextContents();
    await eventually(async () => new Set(await figures()).size).toBe(1);
    expect(Number((await tab.cell()).split(", ")[1])).toBeGreaterThan(100);
  });

  test("on a phone a tap walks, a pinch zooms, and every control is in reach", async () => {
    const window = await openWindow((await serveWorld()).url, { device: PHONE });
    const tab = await play(window);
    const { page } = tab;
    await page.touchscreen.tap(...tab.offset(-2, 1));
    await eventually(tab.cell).toBe("2, 5");

    const touch = await window.newCDPSession(page);
    const fingers = (type, spread) => {
      const touchPoints = spread.map((cells) => tab.offset(cells, 0)).map(([x, y], id) => ({ x, y, id }));
      return touch.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
    await fingers("touchStart", [0, 2]);
    await fingers("touchMove", [0, 4]);
    await fingers("touchEnd", []);
    await stillPicture(tab);
    await page.touchscreen.tap(...tab.offset(4, 0));
    await stillPicture(tab);
    await eventually(tab.cell).toBe("4, 5");

    await tab.press("Debug");
    const controls = await page.locator(".hud :is(button, input)").all();
    expect(controls.length).toBeGreaterThan(3);
    for (const control of controls) await control.tap({ trial: true });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  });

  test("the bundled world opens among its wanderers, and the page says when the server has gone", async () => {
    const server = await serveProcess();
    const tab = await play(await openWindow(server.url, { expected: /ERR_CONNECTION_(REFUSED|RESET)/ }));
    expect(await tab.map()).toBe("town");
    await eventually(tab.nearby).not.toEqual([]);
    const icon = await tab.page
      .locator("link[rel=icon]")
      .evaluate(async ({ href }) => (await fetch(href)).ok);
    expect(icon).toBe(true);

    await server.stop("SIGKILL");
    await eventually(tab.status).toBe("Reconnecting");
    expect(await tab.page.getByRole("button", { name: "Speed" }).isDisabled()).toBe(true);
  });
});
