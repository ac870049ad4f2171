import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchServer, type ServerProcess } from "../../../loadtest/bots/server-process.js";
import { cellCenter, distance } from "../../../shared/math/geometry.js";
import { openSqliteStore } from "../../../src/index.js";
import { Tabs, until } from "../package/tabs.js";
import { Hero } from "./hero.js";
import { expectBusyPort, type Photograph, photographInto, shows, sitOutLongOutage } from "./manners.js";
import { playOnPhone } from "./phone.js";

const ROUND_TRIP_MS = 150;
const SCRIPT = "dist/src/server/main.js";
const FULL_HP = 20;
/** Places in public/town.tmj. */
const RUN_UP = [cellCenter(19, 16), cellCenter(19, 17)];
const SWAMP_EDGE = cellCenter(25, 21);
const CHEST = cellCenter(35, 23);
const DOORSTEP = cellCenter(36, 12);
const STAIRS = cellCenter(36, 8);

/** Plays the built example with two pages, and then on a phone. */
export async function play(folder: string, screenshots?: string): Promise<void> {
  const photograph = photographInto(screenshots);
  const servers: ServerProcess[] = [];
  const serve = (port: string): Promise<string> => {
    servers.unshift(launchServer(SCRIPT, [], { cwd: folder, env: { PORT: port } }));
    return servers[0].listening;
  };
  try {
    const url = await serve("0");
    // All of 127/8 is this machine on Linux, but only a server on every address answers there, as it would a phone.
    if (process.platform === "linux") assert((await fetch(url.replace("127.0.0.1", "127.0.0.2"))).ok);
    await expectBusyPort(folder, SCRIPT, url);
    await Tabs.use(async (tabs) => {
      const [ada, bob] = await joinParty(tabs, url);
      await dash(ada, bob);
      await tryLockedDoor(bob, photograph);
      await fight(ada, bob);
      await Promise.all([...[ada, bob].map(enterDungeon), shows(bob.page, /You found the key/)]);
      await until("they meet in the dungeon", async () => (await ada.see("Bob")) && (await bob.see("Ada")));
      await until("a skeleton is drawn", () => ada.see("Skeleton"));
      assert.equal((await bob.see("Ada")).knowsBag, false, "Bob was sent Ada's bag");
      await photograph(ada.page, "dungeon");
      console.log("with the key, both passed the door, and met in their party's dungeon");

      const before = await Promise.all([
        waitUntilStored(folder, ada, "Ada"),
        waitUntilStored(folder, bob, "Bob"),
      ]);
      assert(
        before.some(({ hp }) => hp < FULL_HP),
        "nobody is hurt, so kept hit points would not show",
      );
      assert.deepEqual(tabs.errors, []);
      await servers[0].stop("SIGKILL");
      await sitOutLongOutage(ada.page);
      await serve(new URL(url).port);
      for (const [index, hero] of [ada, bob].entries()) {
        await until("a hero is back in town", async () => {
          const { status, map } = await hero.look();
          return status === "connected" && map === "town";
        });
        await hero.walk(DOORSTEP);
        assert.deepEqual((await hero.look()).hud, before[index]);
      }
      console.log(`after a crash and a long outage both came back, with ${JSON.stringify(before)}`);

      await bob.page.close();
      await Promise.all([fall(ada, photograph), playOnPhone(tabs, url, photograph)]);
      tabs.forgiveOutage();
      // The join with too long a name.
      tabs.errors = tabs.errors.filter((error) => !/status of 400/.test(error));
    });
    for (const { output } of servers) assert.doesNotMatch(output.stderr, /"level":("error"|50)|Error/);
  } finally {
    await servers[0].stop("SIGKILL");
  }
}

async function joinParty(tabs: Tabs, url: string): Promise<Hero[]> {
  const ada = new Hero(await tabs.open(`${url}/?name=Ada&party=red&lag=${ROUND_TRIP_MS}`));
  await ada.ready();
  const bob = new Hero(await tabs.open(`${url}/?lag=${ROUND_TRIP_MS}`));
  await bob.page.getByLabel("Your name").fill("Bob");
  await bob.page.getByLabel("Party").fill("Red ");
  await Promise.all([bob.page.waitForURL(/name=Bob/), bob.page.getByRole("button").click()]);
  await bob.ready();
  for (const hero of [ada, bob])
    await until("the lag is measured", async () => (await hero.look()).roundTripMs > 0.8 * ROUND_TRIP_MS);
  await until("they see each other", async () => (await ada.see("Bob")) && (await bob.see("Ada")));
  assert.notDeepEqual((await ada.look()).position, (await bob.look()).position, "they began on one cell");
  console.log(`two pages joined at ${ROUND_TRIP_MS} ms`);
  return [ada, bob];
}

async function dash(ada: Hero, bob: Hero): Promise<void> {
  // Below one of the spawns is a rock. This leaves her facing down a clear road.
  for (const place of RUN_UP) await ada.walk(place);
  await until("Ada stands", async () => !(await ada.look()).moving);
  const { position } = await ada.look();
  const seenDashed = async () => (await bob.see("Ada"))?.position.y - position.y > 23;
  await until("Bob sees Ada's dash", seenDashed, () => ada.page.keyboard.press("Space"));
  console.log("Ada dashed, and Bob saw it");
}

async function tryLockedDoor(bob: Hero, photograph: Photograph): Promise<void> {
  await Promise.all([bob.walk(DOORSTEP), shows(bob.page, /The crypt is locked/)]);
  await photograph(bob.page, "locked");
  await bob.page.keyboard.down("w");
  await until("Bob walks at the door", async () => (await bob.look()).position.y < DOORSTEP.y);
  await sleep(1000);
  await bob.page.keyboard.up("w");
  assert((await bob.look()).position.y > DOORSTEP.y - 2, "Bob passed the door without a key");
  console.log("the door stopped Bob, who has no key");
}

async function fight(ada: Hero, bob: Hero): Promise<void> {
  await ada.walk(cellCenter(22, 21));
  const { position: home } = await ada.see("Slime");
  const hurt = async () => (await ada.look()).hud.hp < FULL_HP;
  await until("a slime bites Ada", hurt, () => ada.head(SWAMP_EDGE));
  assert(distance((await ada.see("Slime")).position, home) > 8, "the slime bit from its home");
  await until("Ada is knocked back", async () => distance((await ada.look()).position, SWAMP_EDGE) > 5);
  await until("Bob sees Ada hurt", async () => (await bob.see("Ada"))?.hp < FULL_HP);
  console.log("a slime chased Ada, bit her and knocked her back");

  const clickSlime = async () => {
    if ((await ada.look()).attacking) return;
    const slime = await ada.see("Slime");
    if (slime) await ada.page.mouse.click(slime.onScreen.x, slime.onScreen.y);
  };
  await until("Ada has a slime's coin", async () => (await ada.look()).hud.coin > 0, clickSlime);
  console.log("Ada clicked it, killed it and got its coin");
}

async function fall(hero: Hero, photograph: Photograph): Promise<void> {
  await shows(hero.page, /The Slime has defeated you/, () => hero.head(CHEST));
  await photograph(hero.page, "defeated");
  await until("the news goes", () => hero.page.isHidden("#news"));
  await hero.page.close();
  console.log("Ada was told of her defeat");
}

async function enterDungeon(hero: Hero): Promise<void> {
  await until(
    "a hero is in the dungeon",
    async () => (await hero.look()).map === "dungeon",
    async () => {
      const { hud } = await hero.look();
      await hero.head(hud.key > 0 ? STAIRS : CHEST);
    },
  );
}

/** A crash may lose the last 2 s, so this waits until the store has what the page shows, and returns that. */
async function waitUntilStored(folder: string, hero: Hero, name: string) {
  const guestKey = await hero.page.evaluate((key) => localStorage[key], `hero:${name}`);
  const playerId = `guest:${createHash("sha256").update(guestKey).digest("hex")}`;
  const store = await openSqliteStore(join(folder, "truestep-data"));
  try {
    await until(`${name} is stored`, async () => {
      const [{ hud }, { record }] = await Promise.all([hero.look(), store.load(playerId)]);
      const { hp, bag } = JSON.parse(record?.data ?? "{}");
      return record?.instance && hp === hud.hp && bag.key === hud.key && (bag.coin ?? 0) === hud.coin;
    });
  } finally {
    await store.close();
  }
  return (await hero.look()).hud;
}
