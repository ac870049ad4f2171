import { expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { colorAt, describeInChromium, eventually, nextFrame, openWindow, play } from "./browser.js";
import { sharedWorld } from "./world.js";

describeInChromium("fog on the page", () => {
  const world = sharedWorld();

  test("what a sight does not reach is dark and has nobody on it, and a ward and a death camera light other ground", async () => {
    const tab = await play(await openWindow(world.url), { name: "Ada" });
    const spawn = (name, ...cell) => world.room("yard").spawnNpc({ name, at: cellCenter(...cell) });
    const [ada, lurker] = [world.actor("Ada"), spawn("Lurker", 8, 4)];
    spawn("Friend", 2, 6);
    const brightness = async (right, down) =>
      (await colorAt(tab, right, down)).reduce((sum, part) => sum + part);
    const names = async () =>
      (await nextFrame(tab)).labels.filter(({ opacity }) => opacity > 0.9).map(({ text }) => text);
    await eventually(names).toContain("Lurker");
    // The map fades in for longer than those on it do.
    await eventually(async () => {
      const before = await brightness(0, -2);
      await nextFrame(tab);
      return before === (await brightness(0, -2));
    }).toBe(true);
    const [behindTheWall, inTheOpen] = [await brightness(5, 0), await brightness(0, -2)];

    ada.setSight(48);
    await eventually(() => brightness(5, 0)).toBeLessThan(0.7 * behindTheWall);
    await eventually(names).not.toContain("Lurker");
    expect([await brightness(0, -2), await names()]).toEqual([inTheOpen, expect.arrayContaining(["Friend"])]);
    // Just out of sight, so the room sends it. Once the second is listed, the page has heard of both.
    spawn("Early", 0, 8).teleport({ x: 1, y: 70.5 });
    spawn("Late", 3, 4);
    await eventually(tab.nearby).toEqual(["Friend 2, 6", "Late 3, 4"]);

    lurker.setSight(24);
    for (const actor of [ada, lurker]) actor.setTeam("red");
    await eventually(() => brightness(5, 0)).toBe(behindTheWall);
    ada.setTeam(undefined);
    ada.viewFrom(lurker);
    await eventually(names).not.toContain("Friend");
    const lurkerX = async () => (await nextFrame(tab)).labels.find(({ text }) => text === "Lurker")?.x;
    await eventually(lurkerX).toBeCloseTo(0);
  });
});
