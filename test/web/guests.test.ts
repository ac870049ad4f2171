import { expect, onTestFinished, test } from "vitest";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { until } from "../support/server.js";
import { TcpProxy } from "../support/tcp-proxy.js";
import { describeInChromium, eventually, openTab, openWindow, play } from "./browser.js";
import { sharedWorld } from "./world.js";

/** Chromium itself logs a request that fails. */
const FAILED_REQUEST = /net::ERR_|status of [45]\d\d|WebSocket/;

const LOCKINGS = [
  ["with Web Locks", () => {}],
  ["without them, as on plain HTTP", () => delete Navigator.prototype.locks],
];
const TINY = { viewport: { width: 320, height: 240 } };

const storedGuests = (tab) => tab.page.evaluate(() => Object.values(localStorage).map(JSON.parse));

describeInChromium("the page's guests", () => {
  const world = sharedWorld();

  /** A window on the world, by way of a port that can stop answering. */
  async function windowWithOutages() {
    const proxy = await TcpProxy.start(world.port);
    onTestFinished(() => proxy.close());
    const window = await openWindow(`http://127.0.0.1:${proxy.port}`, { expected: FAILED_REQUEST });
    const setAway = async (away) => {
      await window.unrouteAll();
      if (!away) return;
      await window.route(/matchmake|page\.json/, (route) => route.abort());
      proxy.cut();
    };
    return { window, setAway };
  }

  test.each([
    [20, ...LOCKINGS[0]],
    [3, ...LOCKINGS[1]],
  ])(
    "%i reloads on a CPU 20 times slower keep the guest: %s",
    async (reloads, _how, prepare) => {
      const window = await openWindow(world.url, { device: TINY });
      await window.addInitScript(prepare);
      const { page, status } = await play(window, { name: "Ada" });
      const { playerId } = world.actor("Ada");
      const [{ key }] = await storedGuests({ page });
      // The guest is chosen by the time that the page asks to join, so only the last reload goes on from there.
      await page.evaluate((count) => sessionStorage.setItem("stops", count), reloads - 1);
      await window.addInitScript(() => {
        if (sessionStorage.stops-- <= 0) return;
        const { fetch } = globalThis;
        globalThis.fetch = (url, options) =>
          String(url).includes("matchmake")
            ? new Promise(() => console.debug(options.body))
            : fetch(url, options);
      });
      const cpu = await window.newCDPSession(page);
      await cpu.send("Emulation.setCPUThrottlingRate", { rate: 20 });
      for (let count = 1; count < reloads; count++) {
        const asked = page.waitForEvent("console", (message) => message.type() === "debug");
        await page.reload({ waitUntil: "commit" });
        expect((await asked).text(), `reload ${count}`).toContain(key);
      }
      await Promise.all([page.waitForRequest(/matchmake/), page.reload({ waitUntil: "commit" })]);
      await cpu.send("Emulation.setCPUThrottlingRate", { rate: 1 });
      await eventually(status).toBe("Connected");
      expect([world.actor("Ada").playerId, await storedGuests({ page })]).toMatchObject([
        playerId,
        [{ key }],
      ]);
    },
    240_000,
  );

  test.each(LOCKINGS)(
    "a duplicated tab is another guest, though the first is busy: %s",
    async (_how, prepare) => {
      const window = await openWindow(world.url, { device: TINY });
      await window.addInitScript(prepare);
      const first = await play(window, { name: "Ada" });
      const { playerId } = world.actor("Ada");
      // Duplicating a tab copies its session storage.
      const items = await first.page.evaluate(() => Object.entries(sessionStorage));
      await window.addInitScript((items) => {
        if (location.protocol === "http:") for (const item of items) sessionStorage.setItem(...item);
      }, items);
      await first.page.evaluate(() =>
        setTimeout(() => {
          for (const untilMs = performance.now() + 1500; performance.now() < untilMs; );
        }),
      );
      await play(window, { name: "Bob" });
      expect(world.actor("Bob").playerId).not.toBe(playerId);
      expect([await first.status(), world.actor("Ada").playerId]).toEqual(["Connected", playerId]);
    },
  );

  test.each(LOCKINGS)("a guest whose tab crashed comes back: %s", async (_how, prepare) => {
    const window = await openWindow(world.url, { device: TINY });
    await window.addInitScript(prepare);
    const first = await play(window, { name: "Ada" });
    const [{ key }] = await storedGuests(first);
    // A tab that crashes says no goodbye.
    await first.page.evaluate(() => {
      Storage.prototype.setItem = () => {};
    });
    await first.page.goto("about:blank");
    expect(await storedGuests(await play(window))).toMatchObject([{ key }]);
  });

  test.each(LOCKINGS)(
    "a closed tab's guest comes back, and a second open tab is another player: %s",
    async (_how, prepare) => {
      const window = await openWindow(world.url);
      await window.addInitScript(prepare);
      const first = await play(window);
      const name = await first.page.getByLabel("Your name").inputValue();
      await first.click(0, 2);
      await eventually(() => world.actor(name).cell).toEqual({ x: 4, y: 6 });
      const { playerId } = world.actor(name);
      await first.page.close();

      const again = await play(window);
      expect([await again.cell(), world.actor(name).playerId]).toEqual(["4, 6", playerId]);
      const second = await play(window, { name: "Bob" });
      await eventually(second.nearby).toEqual([`${name} 4, 6`]);
      expect(await again.status()).toBe("Connected");
    },
  );

  test("a name is text, and an unfit one gets a message by the box and changes nothing", async () => {
    const markup = `<img src=x onerror="throw 1"><b>&amp;</b>`;
    await world.connect({ name: markup });
    const tab = await play(await openWindow(world.url), { name: "Ada" });
    await eventually(tab.nearby).toEqual([`${markup} 4, 4`]);
    expect(await tab.page.locator("#nearby :is(img, b)").count()).toBe(0);

    const ada = world.actor("Ada");
    const fault = () => tab.page.locator("#rename [role=alert]").textContent();
    for (const [name, message] of [
      ["x".repeat(49), /48 characters at most/],
      ["\u200b", /can be seen/],
      [" \u3164\u0301", /can be seen/],
    ]) {
      await tab.rename(name);
      expect(await fault()).toMatch(message);
    }
    expect([ada.present, ada.entity.name]).toEqual([true, "Ada"]);
    expect(await storedGuests(tab)).toMatchObject([{ name: "Ada" }]);

    // A name that was not sent does not stay in the box.
    const box = tab.page.getByLabel("Your name");
    for (const leave of [() => tab.click(0, 1), () => tab.page.keyboard.press("Escape")]) {
      await box.fill("Unsent");
      await leave();
      expect([await box.inputValue(), await fault()]).toEqual(["Ada", ""]);
    }
    await box.fill("Zoe");
    await tab.press("Rename");
    await eventually(() => ada.entity.name).toBe("Zoe");
  });

  test("renaming in mid-walk changes only the name, which lasts through a portal and a reload", async () => {
    const tab = await play(await openWindow(world.url), { name: "Ada" });
    const ada = world.actor("Ada");
    const { pageLook } = ada.entity;
    ada.setSpeed(1);
    await tab.click(-3, -3);
    await until(() => ada.moving);
    await tab.rename("Wanda");
    await tab.rename("Zoe");
    await eventually(() => ada.entity.name).toBe("Zoe");
    expect([ada.present, ada.moving]).toEqual([true, true]);

    ada.setSpeed(64);
    await eventually(tab.map).toBe("cellar");
    expect(world.actor("Zoe").entity.pageLook).toBe(pageLook);
    await tab.page.reload();
    await eventually(tab.map).toBe("cellar");
    expect(world.actor("Zoe").entity.pageLook).toBe(pageLook);
  });

  test("in a game's own room, renaming joins again and the walk goes on", async () => {
    const tab = await play(await openWindow(world.url), { name: "Ada", map: "hall" });
    await tab.click(12, 0);
    await tab.rename("Wanda");
    await tab.rename("Zoe");
    await eventually(() => world.actor("Zoe")?.cell).toEqual({ x: 16, y: 4 });
  });

  test("in a game's own room, a name that was changed during an outage can be changed back", async () => {
    const { window, setAway } = await windowWithOutages();
    const tab = await play(window, { name: "Ada", map: "hall" });
    await setAway(true);
    await eventually(tab.status).toBe("Reconnecting");
    // As when the server restarts, there is no session to resume.
    world.room("hall").engine.players.kick(world.actor("Ada"), 4105, "the session is over");
    await tab.rename("Wanda");
    await setAway(false);
    await eventually(tab.status).toBe("Connected");
    await tab.rename("Ada");
    await eventually(() => world.actor("Ada")?.present).toBe(true);
  });

  test("while the server is away a notice says so, and the page rejoins however long it takes", async () => {
    const { window, setAway } = await windowWithOutages();
    await window.clock.install();
    await setAway(true);
    const tab = await openTab(window, { name: "Ada" });
    const notice = tab.page.getByText("The server is not answering");
    await notice.waitFor();
    await setAway(false);
    await window.clock.fastForward(2000);
    await eventually(tab.status).toBe("Connected");
    await tab.click(0, 2);
    await eventually(() => world.actor("Ada").cell).toEqual({ x: 4, y: 6 });

    await setAway(true);
    await notice.waitFor();
    expect(await tab.page.getByRole("button", { name: "Speed" }).isDisabled()).toBe(true);
    await tab.rename("Wanda");
    for (let hours = 0; hours < 2; hours++)
      await Promise.all([tab.page.waitForEvent("requestfailed"), window.clock.fastForward("01:00:00")]);
    expect(await tab.status()).toBe("Reconnecting");
    await setAway(false);
    await eventually(() => world.actor("Wanda")?.cell).toEqual({ x: 4, y: 6 });
    await notice.waitFor({ state: "hidden" });
  });

  test("a refused, replaced or kicked player is told why, and can come back", async () => {
    const window = await openWindow(world.url, { expected: FAILED_REQUEST });
    const tab = await openTab(window, { name: "x".repeat(49) });
    expect(await tab.dialog()).toMatch(/refused.*48 characters at most/s);
    expect(await storedGuests(tab)).toEqual([]);
    await tab.page.getByLabel("Join as").fill("Ada");
    await tab.press("Join again");
    await eventually(tab.status).toBe("Connected");

    world.actor("Ada").client.leave(LeaveCode.Flooding, "<i>too noisy</i>");
    expect(await tab.dialog()).toMatch(/The server removed you.*<i>too noisy<\/i>/is);
    await tab.page.getByLabel("Join as").fill("x".repeat(49));
    await tab.press("Start as a new guest");
    expect(await tab.dialog()).toMatch(/48 characters at most/);
    await tab.page.getByLabel("Join as").fill("Ada");
    await tab.press("Join again");
    await eventually(tab.status).toBe("Connected");

    const [{ key }, ...others] = await storedGuests(tab);
    expect(others).toEqual([]);
    await world.connect({ name: "Twin", guestKey: key });
    expect(await tab.dialog()).toContain("You are playing somewhere else");
    expect(await tab.status()).toBe("Offline");
    await tab.press("Start as a new guest");
    await eventually(tab.nearby).toEqual(["Twin 4, 4"]);
  });

  test("an address with an unknown map says so, and offers the entry map", async () => {
    const tab = await openTab(await openWindow(world.url, { expected: FAILED_REQUEST }), { map: "nope" });
    expect(await tab.dialog()).toMatch(/the server has no map named "nope"/i);
    await tab.press("Go to the entry map");
    await eventually(tab.map).toBe("yard");
  });
});
