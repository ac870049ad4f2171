import { expect, test } from "vitest";
import { cellCenter, MessageType } from "../../shared/index.js";
import { until } from "../support/server.js";
import {
  colorAt,
  describeInChromium,
  eventually,
  labelsOf,
  nextFrame,
  openTab,
  openWindow,
  PHONE,
  play,
  stillPicture,
} from "./browser.js";
import { sharedWorld } from "./world.js";

const REFUSALS = { Speed: "TooFast", Wall: "ThroughWall", Teleport: "GoalTooFar" };

async function expectCheatsRefused(tab) {
  const cell = await tab.cell();
  for (const [cheat, reason] of Object.entries(REFUSALS)) {
    await tab.press(cheat);
    await eventually(tab.verdict).toMatch(new RegExp(`^${cheat}.* refused: ${reason}`));
  }
  expect(await tab.cell()).toBe(cell);
}

describeInChromium("playing on the page", () => {
  const world = sharedWorld();
  const playAs = async (query, options) =>
    play(await openWindow(world.url, options), { name: "Ada", ...query });

  test("two tabs see each other walk by mouse and by keys, and one follows a portal", async () => {
    const window = await openWindow(world.url);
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

    await stillPicture(ada);
    await ada.click(-7, -3);
    await eventually(ada.map).toBe("cellar");
    await eventually(bob.nearby).toEqual([]);
    expect(await ada.cell()).toBe("2, 3");
    await ada.click(1, 1);
    await eventually(ada.cell).toBe("3, 4");
    expect(await ada.status()).toBe("Connected");
  });

  test("each cheat is refused on screen beside a wall", async () => {
    await expectCheatsRefused(await playAs());
  });

  test("the round trip follows the latency slider at once, and a cheat right after it is judged as ever", async () => {
    const tab = await playAs({ map: "plain" });
    const roundTripMs = async () => Number.parseInt(await tab.figure("Round trip"), 10);
    await tab.press("Debug");
    await tab.page.getByLabel("Add jitter").fill("10");
    await tab.page.getByLabel("Add latency").fill("800");
    // The next reading but one is certain to be from after the change.
    await tab.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 250)));
    expect(await roundTripMs()).toBeGreaterThan(750);
    await tab.press("Teleport");
    await eventually(tab.verdict).toContain("GoalTooFar");

    await tab.page.getByLabel("Add latency").fill("0");
    await tab.press("Speed");
    await eventually(tab.verdict).toMatch(/^Speed/);
    expect(await tab.verdict()).toContain("TooFast");
    await tab.press("Wall");
    await eventually(tab.verdict).toContain("ThroughWall");
    await eventually(() => tab.figure("Refusals")).toBe("3");
    await eventually(roundTripMs).toBeLessThan(400);
    expect(await tab.figure("Server")).toBe("150.5, 150.5");
    expect(await tab.figure("Predicted")).toBe("150.5, 150.5");
    expect(await tab.figure("Interest block")).toBe("9, 9");
    await eventually(() => tab.figure("Received")).toMatch(/^[1-9].*B\/s$/);
  });

  test("after a slider the arrows walk, unless it was tabbed to; spawns and ledges show", async () => {
    const tab = await playAs();
    const { keyboard } = tab.page;
    await tab.press("Debug");
    await eventually(async () => (await nextFrame(tab)).labels.find(({ text }) => text === "spawn")?.x).toBe(
      0,
    );
    await eventually(() => colorAt(tab, 5, 2.45)).toEqual([255, 130, 170]);

    const [latency, jitter] = ["Add latency", "Add jitter"].map((label) => tab.page.getByLabel(label));
    await latency.click({ position: { x: 40, y: 10 } });
    const before = await latency.inputValue();
    await keyboard.down("ArrowRight");
    await eventually(tab.cell).toBe("5, 4");
    await keyboard.up("ArrowRight");
    expect(await latency.inputValue()).toBe(before);
    for (const key of ["Tab", "ArrowRight"]) await keyboard.press(key);
    expect(await jitter.inputValue()).toBe("5");
  });

  test("dragging, zooming and the minimap aim where they point", async () => {
    const tab = await play(await openWindow(world.url));
    const { mouse } = tab.page;
    await tab.press("Zoom in");
    await tab.press("Zoom in");
    await stillPicture(tab);
    await tab.click(0, 4);
    await eventually(tab.cell).toBe("4, 6");

    await mouse.wheel(0, 462);
    await stillPicture(tab);
    await tab.click(-2, 0);
    await eventually(tab.cell).toBe("2, 6");
    await stillPicture(tab);

    await mouse.move(...tab.offset(0, 0));
    await mouse.down();
    await mouse.move(...tab.offset(0, 1));
    await eventually(tab.cell).toBe("2, 8");
    await mouse.up();

    const minimap = tab.page.getByRole("img", { name: /^Minimap/ });
    const { width, height } = await minimap.boundingBox();
    await minimap.click({ position: { x: (width * 4.5) / 12, y: (height * 7.5) / 9 } });
    await eventually(tab.cell).toBe("4, 7");
  });

  test("a held key stops when the name box is clicked, and when the window loses focus", async () => {
    const { page } = await playAs({ map: "plain" });
    const ada = world.actor("Ada");
    for (const interrupt of [
      () => page.evaluate(() => dispatchEvent(new Event("blur"))),
      () => page.getByLabel("Your name").click(),
    ]) {
      await page.keyboard.down("ArrowUp");
      await until(() => ada.moving);
      await interrupt();
      await until(() => !ada.moving);
      expect(ada.cell.y).toBeGreaterThan(0);
      await page.keyboard.up("ArrowUp");
    }
  });

  test("a mouse that is held beyond a thin wall leads round it", async () => {
    const tab = await playAs({ map: "pocket" });
    await tab.page.mouse.move(...tab.offset(0, 0));
    await tab.page.mouse.down();
    await tab.page.mouse.move(...tab.offset(0, -2));
    await eventually(tab.cell).toMatch(/, 0$/);
  });

  test("after a click on a far corner of the minimap, the goal ring is at that corner", async () => {
    const tab = await playAs({ map: "plain" });
    const ada = world.actor("Ada");
    ada.setSpeed(1);
    const minimap = tab.page.getByRole("img", { name: /^Minimap/ });
    const { width, height } = await minimap.boundingBox();
    await minimap.click({ position: { x: (width + height) / 2 - 2, y: height - 2 } });
    await until(() => ada.destination);
    // The room has only the first piece of the route.
    expect(ada.destination.x).toBeLessThan(cellCenter(288, 0).x);
    const farthest = async () => Math.max(...(await nextFrame(tab)).ovals.map(({ x, y }) => Math.min(x, y)));
    await eventually(farthest).toBeGreaterThan(140);
  });

  test("labels are whole, apart and never empty", async () => {
    const tab = await playAs({ name: "Ada the Adventurous" });
    await world.connect({ name: "Next door" }, [5, 4]);
    await world.connect({ name: "W".repeat(48) }, [4, 7]);
    await world.connect({ name: "\u200b" }, [9, 2]);
    world.room("yard").spawnNpc({ name: "", at: cellCenter(8, 6) });
    await eventually(tab.nearby).toEqual(["Guest 9, 2", "Next door 5, 4", `${"W".repeat(48)} 4, 7`]);

    const labels = (await nextFrame(tab)).labels.filter(({ text }) => !/attic|cellar|Edge/.test(text));
    const [own, neighbour, long] = labels;
    expect(labels.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^Ada the Adven/),
      "Next door",
      expect.stringMatching(/^W{5,15}…$/),
      "Guest",
    ]);
    expect(long.squeezedToPx).toBeUndefined();
    expect(Math.abs(own.y - neighbour.y)).toBeGreaterThan(0.6);
  });

  test("on a large screen the edge of sight shows, and a friend fades there", async () => {
    const tab = await playAs({ map: "plain" }, { device: { viewport: { width: 1920, height: 1080 } } });
    // In the block of cells 144 to 159, sight ends at 128: 22.5 cells to the left.
    await world.connect({ map: "plain", name: "Bob" }, [135, 152]);
    const labelOf = async (name) => (await nextFrame(tab)).labels.find(({ text }) => text === name);
    await eventually(async () => (await labelOf("Bob"))?.opacity).toBe(1);
    expect((await labelOf("Edge of sight")).x).toBeCloseTo(-25.5, 0);
    const green = async (right) => (await colorAt(tab, right, 4))[1];
    expect(await green(-26)).toBeLessThan(0.85 * (await green(-19)));

    world.actor("Bob").teleport(cellCenter(127, 152));
    await eventually(async () => (await labelOf("Bob")).opacity).toBeCloseTo(1 / 3);
    world.actor("Bob").teleport(cellCenter(124, 152));
    await eventually(() => labelOf("Bob")).toBeUndefined();

    // From here sight ends 16.5 cells to the left, where the map does too.
    world.actor("Ada").teleport(cellCenter(16, 150));
    world.actor("Bob").teleport(cellCenter(0, 152));
    await eventually(tab.cell).toBe("16, 150");
    await eventually(async () => (await labelOf("Bob"))?.opacity).toBe(1);
    expect(await labelOf("Edge of sight")).toBeUndefined();
  });

  test("a portal to a map that is not served says so", async () => {
    const tab = await playAs();
    await eventually(() => labelsOf(tab)).toEqual(
      expect.arrayContaining(["To cellar", "attic is not served"]),
    );
    await tab.click(-3, 0);
    await tab.page.getByText("This portal leads to “attic”, a map that is not served.").waitFor();
  });

  test("the page shows a cell that the game closes, and no sprint or dash until the game allows them", async () => {
    const tab = await playAs({ map: "hall" });
    // Grass is plainly greener than red, and masonry is not.
    const isGrass = async () => {
      const [red, green] = await colorAt(tab, 2, -0.2);
      return green > red + 15;
    };
    await eventually(isGrass).toBe(true);
    world.room("hall").closeCells([{ x: 6, y: 4 }]);
    await eventually(isGrass).toBe(false);
    world.room("hall").openCells([{ x: 6, y: 4 }]);
    await eventually(isGrass).toBe(true);

    const abilities = () => tab.page.getByRole("button", { name: /Sprint|Dash/ }).count();
    expect(await abilities()).toBe(0);
    const ada = world.actor("Ada");
    ada.setMaxPace(1.5);
    ada.allowDash({ distance: 24, durationMs: 100, cooldownMs: 200 });
    await eventually(abilities).toBe(2);
    // Space dashes even after a click on a button.
    await tab.press("Zoom out");
    await tab.page.keyboard.press("Space");
    await eventually(tab.cell).toBe("4, 7");
    await tab.page.keyboard.down("Shift");
    await eventually(() => ada.pace).toBe(1.5);
    await tab.page.keyboard.up("Shift");
    await eventually(() => ada.pace).toBe(1);
  });

  test("a page of another protocol version says so, and joining again loads the server's", async () => {
    const window = await openWindow(world.url);
    await window.addInitScript((hello) => {
      if (location.protocol !== "http:" || sessionStorage.loaded) return;
      sessionStorage.loaded = true;
      const { send } = WebSocket.prototype;
      WebSocket.prototype.send = function (bytes) {
        if ((bytes[2] | (bytes[3] << 8)) === hello) bytes[4]--;
        send.call(this, bytes);
      };
    }, MessageType.Hello);
    const tab = await openTab(window);
    await eventually(tab.dialog).toMatch(/The server has changed.*this client is out of date/s);
    await tab.press("Join again");
    await eventually(tab.status).toBe("Connected");
  });

  test("on a phone a tap walks and a pinch zooms", async () => {
    const window = await openWindow(world.url, { device: PHONE });
    const tab = await play(window);
    const { page } = tab;
    await page.touchscreen.tap(...tab.offset(-2, 1));
    await eventually(tab.cell).toBe("2, 5");
    await stillPicture(tab);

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
  });
});
