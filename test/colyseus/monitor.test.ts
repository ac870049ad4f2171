import { t } from "@colyseus/schema";
import { expect, test } from "vitest";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { nextEvent, nextMessage } from "../support/player-waits.js";
import { testServer, until } from "../support/server.js";
import { describeInChromium, eventually, openWindow } from "../web/browser.js";
import { maps } from "./support.js";

const WEB_FONT = /^https:\/\/fonts\.googleapis\.com\//;

class Game extends MapRoom {
  state = new (defineMapState(Entity.extend({ gold: t.uint32().default(5).optional() })).extend({
    weather: t.string().default("fair"),
  }))();
}

/** Ada and Bob in a room, which the monitor has open. */
async function watchedRoom() {
  const server = await testServer({ maps, room: Game, realTime: true });
  const [ada, bob] = [await server.connect({ name: "Ada" }), await server.connect({ name: "Bob" })];
  const device = { viewport: { width: 1100, height: 1200 } };
  const window = await openWindow(server.url, {
    device,
    expected: new RegExp(`${WEB_FONT.source}|400|room/call`),
  });
  // The monitor links a web font, which is answered here so that the test stays on this machine.
  await window.route(WEB_FONT, (route) => route.fulfill({ contentType: "text/css", body: "" }));
  await window.route(/favicon/, (route) => route.fulfill({ body: "" }));
  const page = await window.newPage();
  await page.goto("/monitor/");
  await page.getByRole("button", { name: "Inspect" }).click();
  await page.getByRole("row", { name: ada.id }).waitFor();
  return { server, ada, bob, page };
}

/** Presses the State tab's buttons, each time until the monitor has read the state again. */
async function stateTab(page) {
  await page.getByRole("tab", { name: "State" }).click();
  // Ada's entity comes first.
  const rowOf = (key) =>
    page
      .locator(".jer-value-main-row, .jer-collection-header-row")
      .filter({ has: page.locator(".jer-key-text", { hasText: new RegExp(`^${key}:`) }) })
      .first();
  const press = async (key, icon) => {
    await rowOf(key).hover();
    await rowOf(key).locator(".jer-edit-buttons > div").nth(icon).click();
  };
  const answered = async (act) => {
    const [call, reading] = ["/api/room/call", "/api/room?"].map(
      (path) => () => page.waitForResponse((response) => response.url().includes(path)),
    );
    await Promise.all([call().then(reading), act()]);
  };
  return {
    rowOf,
    edit: (key, text) =>
      answered(async () => {
        await press(key, 1);
        await page.locator(".jer-input-text, .jer-input-number").first().fill(text);
        await page.keyboard.press("Enter");
      }),
    remove: (key) => answered(() => press(key, -1)),
  };
}

describeInChromium("the monitor", () => {
  test("Disconnect removes a player, who is told so and stays away", async () => {
    const { server, ada, bob, page } = await watchedRoom();
    const closed = nextEvent(ada, "close");
    await page.getByRole("row", { name: ada.id }).getByRole("button", { name: "Disconnect client" }).click();
    expect(await closed).toEqual({
      cause: "kicked",
      code: LeaveCode.Kicked,
      message: "removed by the server",
    });
    await until(() => bob.others.size === 0);
    expect([...server.room().actors.keys()]).toEqual([bob.id]);
  });

  test("Send and Broadcast deliver a message, with an empty type too", async () => {
    const { ada, bob, page } = await watchedRoom();
    for (const [button, type, receiver] of [
      [page.getByRole("row", { name: ada.id }).getByRole("button", { name: "Send" }), "", ada],
      [page.getByRole("button", { name: "Broadcast" }), "", bob],
      [page.getByRole("button", { name: "Broadcast" }), "news", bob],
    ]) {
      await button.click();
      await page.getByLabel("Message type").fill(type);
      const received = nextMessage(receiver, type);
      await page.getByRole("dialog").getByRole("button", { name: "Send" }).click();
      expect(await received).toEqual({});
    }
  });

  test("State Size is that of all the entities", async () => {
    const { server, page } = await watchedRoom();
    for (let count = 0; count < 8; count++) server.room().spawnNpc({ name: "n".repeat(100) });
    await page.reload();
    const size = async () => Number.parseInt(await page.getByText(/^\d+ B$/).innerText(), 10);
    await eventually(size).toBeGreaterThan(800 + 10 * 20);
    expect(await size()).toBeLessThan(800 + 10 * 70);
  });

  test("the State tab changes the game's fields and names, and none of Truestep's own", async () => {
    const { server, ada, bob, page } = await watchedRoom();
    const { state } = server.room();
    const before = state.toJSON();
    const tab = await stateTab(page);
    await tab.edit("toX", "99");
    await tab.edit("mapVersion", "9");
    for (const key of ["name", "endTick", ada.id, "entities"]) await tab.remove(key);
    expect(state.toJSON()).toEqual(before);
    expect(server.logs.filter(({ message }) => message.includes("refused")).map(({ path }) => path)).toEqual([
      `entities.${ada.id}.toX`,
      "mapVersion",
      `entities.${ada.id}.name`,
      `entities.${ada.id}.endTick`,
      `entities.${ada.id}`,
      "entities",
    ]);
    await eventually(() => tab.rowOf("toX").innerText()).toContain("20");

    await tab.edit("name", "Lady Ada");
    await tab.edit("gold", "70");
    await tab.edit("weather", "rain");
    await until(() => bob.room.state.weather === "rain");
    expect(bob.others.get(ada.id)).toMatchObject({ name: "Lady Ada", entity: { gold: 70 } });
    await tab.remove("gold");
    ada.moveTo({ x: 36, y: 20 });
    await until(() => bob.others.get(ada.id).position.x === 36);
    expect(bob.others.get(ada.id).entity.gold).toBeUndefined();
  });

  test("Dispose ends the room, and the next join opens another", async () => {
    const { server, ada, page } = await watchedRoom();
    const closed = nextEvent(ada, "close");
    await page.getByRole("button", { name: "Dispose" }).click();
    expect(await closed).toMatchObject({ cause: "kicked" });
    await until(() => !server.room());
    expect((await server.connect()).room.roomId).not.toBe(ada.room.roomId);
  });
});
