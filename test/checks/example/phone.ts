import assert from "node:assert/strict";
import { cellCenter, distance } from "../../../shared/math/geometry.js";
import { connect } from "../../../src/client/index.js";
import { type Tabs, until } from "../package/tabs.js";
import { Hero } from "./hero.js";
import { bothWaysUp, expectClear, joinSlowly, PHONE, type Photograph, shows } from "./manners.js";

/** Places in public/town.tmj. */
const INN = cellCenter(15, 9);
const EDGES = { top: cellCenter(25, 2), bottom: cellCenter(25, 32) };
/** A tile of the inn's roof, and one of its neighbour's. */
const ROOFS = [
  { x: 13, y: 8 },
  { x: 24, y: 9 },
];

/** Eve plays by touch alone, and comes back under her name as a phone's keyboard may spell it. */
export async function playOnPhone(tabs: Tabs, url: string, photograph: Photograph): Promise<void> {
  const eve = new Hero(await tabs.open("about:blank", PHONE));
  const { page } = eve;
  await joinSlowly(page, `${url}/?name=Eve&party=red`);
  await eve.ready();
  await shows(page, /Tap\s+walk/);
  assert.doesNotMatch(await page.innerText("body"), /WASD/);

  const { position, onScreen } = await eve.look();
  await page.touchscreen.tap(onScreen.x, onScreen.y + 64);
  await until("a tap walks", async () => distance((await eve.look()).position, position) > 15);
  await page.getByText("Sprint", { exact: true }).tap();
  await until("the button sprints", async () => (await eve.look()).pace === 1.6);
  const hasDashed = async () => (await eve.look()).dashReadyInMs;
  await until("the button dashes", hasDashed, () => page.getByRole("button", { name: "Dash" }).tap());

  await eve.walk(INN);
  await until("only the inn's roof fades", async () => String(await eve.roofAlphas(ROOFS)) === "0.1,1");
  await photograph(page, "inn");
  for (const [edge, place] of Object.entries(EDGES)) {
    await eve.walk(place);
    await bothWaysUp(page, async (way) => {
      await photograph(page, `${edge}-${way}`);
      await expectClear(page, "#hud .panel", (await eve.look()).onScreen);
    });
  }
  console.log("by touch Eve walked, sprinted and dashed, and no panel covered her at the map's edges");

  await page.goto(`${url}/?name=${"x".repeat(99)}&lag=40`);
  await shows(page, /Could not join.*name/);
  await bothWaysUp(page, async (way) => {
    await photograph(page, `form-${way}`);
    await expectClear(page, "#join");
  });
  assert.deepEqual(await page.locator("#heroes button").allInnerTexts(), ["Play as Eve"]);
  await page.getByLabel("Party").fill("Red ");
  await Promise.all([page.waitForURL(/name=Eve&lag=40/), page.getByText("Play as Eve").tap()]);
  await expectEve(eve);
  await shows(page, /Party: red$/m);
  await page.goto(`${url}/?name=+eve+`);
  await expectEve(eve);
  console.log("the form fitted both ways up and offered Eve, and ` eve ` was the same hero");

  const elsewhere = await connect({ url, guestKey: await page.evaluate(() => localStorage["hero:Eve"]) });
  await elsewhere.leave();
  await shows(page, /Disconnected/);
  await page.getByLabel("Party").pressSequentially("was d");
  assert.equal(await page.getByLabel("Party").inputValue(), "was d", "the game has kept its keys");
}

async function expectEve(eve: Hero): Promise<void> {
  await eve.ready();
  const { name, position } = await eve.look();
  assert.deepEqual([name, position], ["Eve", EDGES.bottom]);
}
