import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cellCenter, distance, encodeMoveReq, MessageType } from "../shared/index.js";
import { compiledRecipes, field, JUNK, LAG, openGame } from "./support/recipes.js";

const recipes = compiledRecipes();

describe("casting", () => {
  let clientMs = 0;

  /** Walks right and casts six times. Returns the furthest that the avatar was drawn back. */
  async function pullBack({ step }, player, walk, cast) {
    const now = vi.spyOn(performance, "now").mockImplementation(() => clientMs);
    onTestFinished(() => now.mockRestore());
    let [furthestX, units] = [0, 0];
    for (let frame = 0; frame < 6 * 173; frame++) {
      if (frame % 173 === 40) cast(player);
      if (recipes.mayMove()) walk(player);
      clientMs += 16;
      await step(0.32);
      furthestX = Math.max(furthestX, player.position.x);
      units = Math.max(units, furthestX - player.position.x);
    }
    expect(furthestX).toBeGreaterThan(150);
    return units;
  }
  const click = (player) => player.moveTo(cellCenter(119, 0));
  const key = (player) => player.steer({ x: 1, y: 0 });

  test.each([
    ["a click", click, {}],
    ["a held key", key, {}],
    ["a held key in tile steps", key, { steps: 4 }],
  ])("stops %s with no frame drawn back, at 150 ms", async (_, walk, options) => {
    const game = await openGame(recipes.CastRoom, [field("town", options)]);
    const ada = await game.join("Ada", { network: LAG });
    expect(await pullBack(game, ada, walk, recipes.cast)).toBeLessThan(1e-9);
    expect(ada.heard).toEqual(Array(6).fill(ada.id));
  });

  test("a plain root does pull back, so that measure can fail", async () => {
    const game = await openGame(recipes.CastRoom);
    const ada = await game.join("Ada", { network: LAG });
    expect(await pullBack(game, ada, key, () => game.actorOf(ada).root(1500))).toBeGreaterThan(1);
  });

  test("a changed client stands for the whole of each spell, or gets none", async () => {
    const { join, actorOf, step } = await openGame(recipes.CastRoom);
    const cheat = await join("Cheat");
    const actor = actorOf(cheat);
    async function spam(ticks, strideUnits) {
      const [xs, spellTicks] = [[], []];
      for (let tick = 0; tick < ticks; tick++) {
        const goal = { x: actor.position.x + strideUnits, y: 4 };
        cheat.debug.sendRequest(MessageType.MoveReq, encodeMoveReq(goal, 0));
        cheat.send("cast");
        await step(1);
        xs.push(actor.position.x);
        for (const _ of cheat.heard.splice(0)) spellTicks.push(tick);
      }
      return { xs, spellTicks };
    }
    expect((await spam(60, 20)).spellTicks).toEqual([]);
    // Each of these strides is over within its tick, so the actor is never `moving`.
    const { xs, spellTicks } = await spam(200, 1.5);
    expect(spellTicks.length).toBeGreaterThan(3);
    for (const [index, tick] of spellTicks.entries()) {
      expect(new Set(xs.slice(tick - 30, tick)).size).toBe(1);
      expect(tick - (spellTicks[index - 1] ?? -1)).toBeGreaterThanOrEqual(30);
    }
  });

  test("the stunned cast nothing, and a second login loses the spell but not the root", async () => {
    const { join, send, actorOf, step } = await openGame(recipes.CastRoom);
    const [ada, witness] = [await join("Ada"), await join("Bo")];
    actorOf(ada).root(400);
    await send(ada, "cast", undefined);
    await send(ada, "cast", undefined);
    expect(actorOf(await join("Ada")).rooted).toBe(true);
    await step(60);
    expect(witness.heard).toEqual([]);
  });
});

test("a patrol waits at a door that shuts, skips no post, and goes on after a push", async () => {
  const objects = [2, 20].map((x) => ({ class: "Post", ...cellCenter(x, 0) }));
  const rows = [".".repeat(40), "#".repeat(40), ".".repeat(40)];
  const { world, step } = await openGame(recipes.PatrolRoom, [
    field("town", { rows, objects }),
    field("cave"),
  ]);
  const [room, door] = [world.room("town"), [{ x: 10, y: 0 }]];
  const [guard] = room.actors.values();
  async function cellsWithin(ticks) {
    const xs = [];
    for (; ticks > 0; ticks--) xs.push(await step(1).then(() => guard.cell.x));
    return [Math.min(...xs), Math.max(...xs)];
  }
  await step(20);
  expect(guard.moving).toBe(true);
  room.closeCells(door);
  await step(60);
  expect(await cellsWithin(100)).toEqual([9, 9]);
  room.openCells(door);
  expect(await cellsWithin(70)).toEqual([9, 20]);
  guard.push({ x: 40, y: 0 }, 1000);
  expect(await cellsWithin(220)).toEqual([2, 25]);
  expect(world.room("cave").actors.size).toBe(0);
});

describe("death", () => {
  async function killed(mapName, limits) {
    const game = await openGame(recipes.MortalRoom, [field("town"), field("cave")], { limits });
    const ada = await game.join("Ada", { map: mapName, network: LAG });
    game.actorOf(ada).setData({ hp: 100, gold: 3 });
    for (const damage of [60, 60, 60]) game.roomOf(ada).hurt(game.actorOf(ada), damage);
    const stateOf = (player) => [player.map.name, player.position, player.entity.hp, player.rooted];
    return { ...game, ada, stateOf };
  }
  const DEAD = [cellCenter(1, 0), 0, true];
  const RISEN = ["town", cellCenter(30, 2), 100, false];

  test.each(["town", "cave"])("in the %s ends at the shrine, once", async (name) => {
    const { ada, step, stateOf, actorOf } = await killed(name);
    await step(10);
    ada.moveTo(cellCenter(9, 0));
    await step(80);
    expect(stateOf(ada)).toEqual([name, ...DEAD]);
    await step(60);
    expect([stateOf(ada), actorOf(ada).data]).toEqual([RISEN, { hp: 100, gold: 3 }]);
    ada.moveTo(cellCenter(35, 2));
    await step(200);
    expect(ada.position).toEqual(cellCenter(35, 2));
  });

  test.each([true, false])("is not cured by another login (after a logout: %s)", async (logsOut) => {
    const { ada, join, step, stateOf } = await killed("cave");
    if (logsOut) await ada.leave();
    const again = await join("Ada");
    await step(90);
    expect(stateOf(again)).toEqual(["cave", ...DEAD]);
    await step(60);
    expect(stateOf(again)).toEqual(RISEN);
  });

  test("lasts while the client holds back its travel, or the town is locked", async () => {
    const { world, ada, join, step, stateOf, actorOf } = await killed("cave", { maxChannels: 1 });
    const actor = actorOf(ada);
    await world.room("town").lock();
    await step(150);
    expect(stateOf(ada)).toEqual(["cave", ...DEAD]);
    await world.room("town").unlock();
    world.cut(ada, 60_000);
    await step(100);
    expect([actor.present, actor.entity.hp]).toEqual([true, 0]);
    expect(stateOf(await join("Ada"))).toEqual(RISEN);
  });
});

test("a pet follows through portals and teleports, and is never left behind or doubled", async () => {
  const portals = [{ x: 20, y: 0, width: 1, height: 3, map: "cave" }];
  const game = await openGame(recipes.PetRoom, [field("town", { portals }), field("cave")], {
    solid: true,
    radius: 3,
  });
  const { world, join, actorOf, step } = game;
  const petCounts = () =>
    ["town", "cave"].map((name) => [...world.room(name).actors.values()].filter((a) => !a.isPlayer).length);
  const petOf = (player) => [...player.others.values()].find(({ name }) => name === "Rex");
  actorOf(await join("Ada")).setData({ pet: "Rex" });
  expect(petCounts()).toEqual([0, 0]);
  const ada = await join("Ada", { network: LAG });
  ada.moveTo(cellCenter(20, 0));
  await step(140);
  expect([ada.map.name, petCounts()]).toEqual(["cave", [0, 1]]);
  actorOf(ada).setTerrainSpeeds({ water: 1 });
  for (const place of [cellCenter(100, 1), cellCenter(4, 1)]) {
    actorOf(ada).teleport(place);
    await step(30);
    expect(distance(petOf(ada).position, place)).toBeLessThanOrEqual(16);
  }
  const again = await join("Ada");
  again.moveTo(cellCenter(30, 2));
  await step(200);
  expect([petCounts(), distance(petOf(again).position, cellCenter(30, 2)) <= 16]).toEqual([[0, 1], true]);
  await again.leave();
  expect(petCounts()).toEqual([0, 0]);
});

describe("a trade", () => {
  const BEFORE = [
    { gold: 0, items: ["axe", "axe"], hp: 7 },
    { gold: 10, items: [] },
  ];
  async function market() {
    const game = await openGame(recipes.TradeRoom, [field("town"), field("cave")]);
    const [ada, bo] = [await game.join("Ada"), await game.join("Bo")];
    for (const [index, player] of [ada, bo].entries()) game.actorOf(player).setData(BEFORE[index]);
    const offer = (terms) => game.send(ada, "offer", { to: bo.id, item: "axe", price: 4, ...terms });
    const storedBags = async () =>
      [await game.join("Ada"), await game.join("Bo")].map((p) => game.actorOf(p).data);
    return { ...game, ada, bo, offer, storedBags };
  }

  test("is made once, however often it is accepted", async () => {
    const { ada, bo, offer, send, storedBags } = await market();
    await offer();
    await send(bo, "accept", { ...bo.heard[0], price: 0 }, bo.heard[0]);
    expect([ada.heard, bo.heard.slice(1)]).toEqual(Array(2).fill([{ item: "axe", price: 4 }]));
    expect(await storedBags()).toEqual([
      { gold: 4, items: ["axe"], hp: 7 },
      { gold: 6, items: ["axe"] },
    ]);
  });

  test("is not offered on bad terms", async () => {
    const { ada, bo, offer, send } = await market();
    for (const type of ["offer", "accept"]) await send(ada, type, ...JUNK);
    for (const price of [-1, 0.5, "4", Number.NaN, 1e300, null]) await offer({ price });
    for (const item of ["sword", "length", ["axe"], undefined]) await offer({ item });
    for (const to of [ada.id, "nobody", [bo.id]]) await offer({ to });
    expect([ada.heard, bo.heard]).toEqual([[], []]);
  });

  test.each([
    ["the seller changes the price", ({ offer }) => offer({ price: 9 })],
    ["the seller withdraws", ({ send, ada }) => send(ada, "offer", undefined)],
    ["the seller logs out", ({ ada }) => ada.leave()],
    ["the seller logs in again", ({ join }) => join("Ada")],
    ["the seller is far", ({ ada, actorOf }) => actorOf(ada).teleport(cellCenter(9, 0))],
    ["the seller travels", (g) => g.roomOf(g.ada).travel(g.actorOf(g.ada), { map: "cave" }) && g.step(20)],
  ])("is off when %s", async (_, change) => {
    const game = await market();
    await game.offer();
    await change(game);
    await game.send(game.bo, "accept", game.bo.heard[0]);
    expect(await game.storedBags()).toEqual(BEFORE);
  });

  test("needs the buyer's own consent and gold, the item, and room in the bag", async () => {
    const { ada, bo, offer, send, join, actorOf, errors } = await market();
    await offer();
    for (const other of [ada, await join("Cy")]) await send(other, "accept", bo.heard[0]);
    for (const bags of [
      [BEFORE[0], { gold: 3 }],
      [{ items: [] }, BEFORE[1]],
      [BEFORE[0], { gold: 10, items: ["x".repeat(2 ** 16 - 25)] }],
    ]) {
      expect(ada.heard).toEqual([]);
      actorOf(ada).setData(BEFORE[0]);
      await offer();
      for (const [index, player] of [ada, bo].entries()) actorOf(player).setData(bags[index]);
      await send(bo, "accept", bo.heard.at(-1));
      expect([actorOf(ada).data, actorOf(bo).data]).toEqual(bags);
    }
    expect(errors.splice(0)).toHaveLength(1);
  });
});

describe("a lobby", () => {
  const lobby = () => openGame(recipes.MatchRoom, [field("lobby"), field("arena")], { entries: ["lobby"] });
  const mapsOf = (...players) => players.map((player) => player.map.name);

  test("gives each pair one match, without those who left, and takes them back", async () => {
    const { world, join, send, step } = await lobby();
    const gone = await join("Gone");
    await send(gone, "queue", 1, 2);
    await join("Gone");
    const players = [];
    for (const name of "ABCDE") players.push(await join(name, { network: LAG }));
    for (const player of players) await send(player, "queue", 1, 2, 3);
    await step(220);
    expect(players.map((player) => [player.map.name, player.heard])).toEqual([
      ...Array(4).fill(["arena", ["start"]]),
      ["lobby", []],
    ]);
    expect([...players[0].others.keys()]).toEqual([players[1].id]);
    expect([...world.host.rooms].filter(({ instance }) => instance)).toHaveLength(2);
    await players[3].leave();
    await step(180 * 20);
    const late = await join("D");
    await step(40);
    expect(mapsOf(...players.slice(0, 3), late)).toEqual(Array(4).fill("lobby"));
  });

  test("calls off a match that someone misses, who is not stranded there later", async () => {
    const { world, join, send, step } = await lobby();
    const [ada, bo] = [await join("Ada"), await join("Bo")];
    await send(bo, "queue", 1);
    world.cut(bo, 3_600_000);
    await send(ada, "queue", 1);
    expect(mapsOf(ada)).toEqual(["arena"]);
    await step(80 * 20);
    const late = await join("Bo");
    await step(240);
    expect([mapsOf(ada, late), ada.heard, late.heard]).toEqual([["lobby", "lobby"], [], []]);
  });
});
