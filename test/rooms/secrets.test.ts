import { $changes, t } from "@colyseus/schema";
import { Callbacks } from "@colyseus/sdk";
import { describe, expect, test, vi } from "vitest";
import { runTick, sendTick } from "../../rooms/engine/tick.js";
import { listenersOf } from "../../rooms/replication/changes.js";
import { cellCenter } from "../../shared/index.js";
import { defineMapState, Entity, MapRoom, OWNER } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { testServer } from "../support/server.js";
import { LAG, openWorld } from "../support/world.js";
import { AdventureState, Loot } from "./adventurers.js";
import { failOnDecoderComplaints, stage } from "./stage.js";

failOnDecoderComplaints();

const HERE = { x: 4, y: 4 };
const FAR = { x: 140, y: 140 };

function scene() {
  const built = stage({ state: new AdventureState() });
  const { served, zone, add, connect, received } = built;
  return {
    ...built,
    join(key, at = HERE, enter = () => {}) {
      const actor = add(key, at);
      enter(actor);
      connect(actor);
      return actor;
    },
    step(ticks = 1) {
      for (let tick = 0; tick < ticks; tick++) {
        runTick({ zone });
        sendTick(served);
      }
    },
    bytesOf: ({ id }) => Buffer.concat(received.get(id)),
  };
}

describe("secrets", () => {
  test.each([1, 3])(
    "with a patch every %d ticks, a client's bytes hold no trace of another's private fields or of a hidden actor",
    (interval) => {
      const { served, time, zone, add, connect, join, step, bytesOf, viewOf } = scene();
      time.patchIntervalTicks = interval;
      const eve = join("eve");
      const ada = join("ada");
      const ghost = join("GHOST", HERE, (actor) => actor.setHidden(true));
      const rogue = join("rogue");
      const seer = join("seer", FAR, (actor) => actor.watch(ghost));
      const spies = [eve];
      const stash = (text) => {
        const { entity } = ada;
        entity.gold = 0x5ec2e7aa;
        entity.quests.push(`SECRET quest ${text}`);
        entity.stats.diary.push(`SECRET diary ${text}`);
        entity.vault.set(`SECRET key ${text}`, new Loot({ label: "SECRET" }));
        const shown = entity.worn.pop();
        if (shown) entity.bag.push(Object.assign(shown, { label: `SECRET once worn ${text}` }));
        entity.worn.push(new Loot({ label: `cloak ${text}`, curse: "SECRET curse" }));
        ghost.entity.buffs.push(`GHOST ${text}`);
        ghost.walkTo({ x: 4 + text.length * 3, y: 20 });
      };
      const happenings = {
        nothing: () => {},
        join: () => spies.push(join("latecomer")),
        drop: () => served.closeSession(eve),
        reconnect: () => connect(eve),
        away: () => eve.teleport(FAR),
        back: () => eve.teleport(HERE),
        watch: () => eve.watch(ada),
        "hide, then join and reconnect before the patch": () => {
          rogue.setHidden(true);
          rogue.entity.title = "UNSEEN";
          rogue.entity.buffs.push("UNSEEN");
          spies.push(join("quick"));
          connect(eve);
        },
        "stay hidden": () => rogue.entity.worn.push(new Loot({ label: "UNSEEN" })),
        unhide: () => {
          expect(viewOf("eve").entities.has("rogue")).toBe(false);
          rogue.entity.title = "back again";
          rogue.entity.buffs.clear();
          rogue.entity.worn.pop();
          rogue.setHidden(false);
        },
        "a hidden NPC comes and goes": () => {
          const npc = add("GHOST npc", HERE, false);
          npc.setHidden(true);
          step(interval);
          zone.remove(npc);
        },
      };
      for (const [name, happen] of Object.entries(happenings)) {
        stash(name);
        happen();
        step(2 * interval);
      }

      const gold = Buffer.from([0xaa, 0xe7, 0xc2, 0x5e]);
      const found = (actor) =>
        ["SECRET", gold, "GHOST", "UNSEEN"].filter((trace) => bytesOf(actor).includes(trace));
      expect(spies.map(found)).toEqual([[], [], []]);
      expect([ada, ghost, rogue, seer].map(found)).toEqual([
        ["SECRET", gold],
        ["GHOST"],
        ["UNSEEN"],
        ["GHOST"],
      ]);
      for (const { id } of spies) {
        expect(viewOf(id).entities.get("rogue").title).toBe("back again");
        expect(viewOf(id).entities.get("ada").worn[0].label).toBe("cloak a hidden NPC comes and goes");
      }
    },
  );

  test("a neighbour is sent no byte at all while only secrets change", () => {
    const { zone, join, step, bytesOf } = scene();
    const [eve, ada] = [join("eve"), join("ada")];
    ada.entity.worn.push(new Loot({ label: "cloak" }));
    step();
    const before = bytesOf(eve).length;
    const ghost = join("ghost", HERE, (actor) => actor.setHidden(true));
    for (let count = 1; count < 20; count++) {
      ada.entity.gold = count;
      ada.entity.bag.push(new Loot({ label: "ring" }));
      ada.entity.worn[0].curse = String(count);
      ghost.entity.skills.set("sneak", count);
      ghost.teleport(count % 2 ? FAR : HERE);
      step();
    }
    zone.remove(ghost);
    step();
    expect(bytesOf(eve).length).toBe(before);
  });

  test("an item that is traded, or is held as well as carried, reaches only those who may see its present place", () => {
    const { join, step, bytesOf, viewOf } = scene();
    const [ada, bob] = [join("ada"), join("bob")];
    const ring = new Loot({ label: "ring" });
    ada.entity.bag.push(ring);
    step();
    bob.entity.bag.push(ring);
    ada.entity.bag.pop();
    step();
    bob.entity.held = ring;
    step();
    expect(viewOf("ada").entities.get("bob").held.label).toBe("ring");
    bob.entity.held = undefined;
    Object.assign(ring, { label: "SECRET", curse: "SECRET" });
    step();
    expect(bytesOf(ada).includes("SECRET")).toBe(false);
    expect(viewOf("ada").entities.get("ada").bag.length).toBe(0);
    expect(viewOf("bob").entities.get("bob").bag.toJSON()).toEqual([ring.toJSON()]);
  });

  test("whoever gives an item away no longer has its private fields, though they still see it", () => {
    const { join, step, viewOf } = scene();
    const [ada, bob] = [join("ada"), join("bob")];
    ada.entity.worn.push(new Loot({ label: "ring", curse: "greed", runes: [1, 1] }));
    step();
    bob.entity.worn.push(ada.entity.worn.pop());
    step();
    expect(["ada", "bob"].map((id) => viewOf(id).entities.get("bob").worn.toJSON())).toEqual([
      [{ label: "ring", runes: [1, 1] }],
      [{ label: "ring", curse: "greed", runes: [1, 1] }],
    ]);
  });

  test("nothing is kept, on the server or a client, of instances and watches that have gone", () => {
    const { served, zone, join, step, decoders } = scene();
    const ada = join("ada");
    const heirloom = new Loot({ label: "heirloom" });
    const visit = (key) => {
      const guest = join(key, FAR);
      ada.watch(guest);
      guest.watch(ada);
      guest.entity.worn.push(heirloom, new Loot({ label: key }));
      ada.entity.bag.push(new Loot({ label: key }));
      ada.entity.slots.set(key, new Loot({ label: key }));
      step();
      guest.entity.worn.shift();
      ada.entity.bag.pop();
      ada.entity.slots.clear();
      step();
      served.closeSession(guest);
      zone.remove(guest);
      step();
    };
    const sizes = () => [
      [...listenersOf(heirloom[$changes])].length,
      ada.replica.view.parts.size,
      [...ada.replica.view.parts.values()][0].overlays.size,
      zone.simulation.bodies.length,
      heirloom[$changes].getAllParents().length,
      decoders.get("ada").root.refs.size,
    ];
    visit("first");
    const after = sizes();
    for (let index = 0; index < 30; index++) visit(`later${index}`);
    expect(sizes()).toEqual(after);

    const bob = join("bob");
    ada.watch(bob);
    step();
    ada.unwatch(bob);
    step(20);
    const { watches, watchers, exceptions } = ada.replica;
    expect([watches, watchers.size, exceptions, bob.replica.watchers.size]).toEqual([
      undefined,
      0,
      undefined,
      0,
    ]);
  });
});

test("one instance on two entities reaches each client through the one that it sees", () => {
  const { join, step, viewOf } = scene();
  const [ada, bob] = [join("ada"), join("bob", FAR)];
  const banner = new Loot({ label: "banner" });
  for (const { entity } of [ada, bob]) entity.held = banner;
  step();
  banner.label = "torn banner";
  join("eve", FAR);
  step();
  ada.entity.held = undefined;
  banner.runes.push(7);
  step();
  expect(viewOf("ada").entities.get("ada").held).toBeUndefined();
  expect(viewOf("eve").entities.get("bob").held.toJSON()).toEqual({ label: "torn banner", runes: [7] });
});

test("a block shares one frame, and only a viewer with private news gets one of its own", () => {
  const { join, step, viewOf } = scene();
  const players = Array.from({ length: 20 }, (_, index) => join(`p${index}`));
  step(2);
  const writes = players.map(({ owner }) => vi.spyOn(owner.wire, "write"));
  players[0].entity.quests.push("mine");
  players[1].entity.buffs.push("haste");
  step();
  const [own, ...others] = writes.flatMap((write) => write.mock.calls.flat());
  expect([others.length, new Set(others).size]).toEqual([19, 1]);
  expect(own.subarray(2, others[0].length)).toEqual(others[0].subarray(2));
  expect(viewOf("p0").entities.get("p0").quests.toJSON()).toEqual(["mine"]);
});

const roomWith = (fields, hooks) => {
  const State = defineMapState(Entity.extend(fields));
  class Game extends MapRoom {
    state = new State();
  }
  Object.assign(Game.prototype, hooks);
  return Game;
};

test("the stock SDK reads them over a real socket, with its callbacks", async () => {
  const room = roomWith(
    { bag: t.array(Loot).view(OWNER) },
    { onEnter: ({ entity }) => entity.bag.push(new Loot({ label: "map" })) },
  );
  const server = await testServer({ maps: [openMap("field", 20, 20)], room });
  const [ada, bob] = [await server.join(), await server.join()];
  await server.step();
  const heard = [];
  const callbacks = Callbacks.get(ada.room);
  callbacks.onAdd(ada.self, "bag", ({ label }) => heard.push(`+${label}`));
  callbacks.onRemove(ada.self, "bag", ({ label }) => heard.push(`-${label}`));
  const { bag } = server.room().actors.get(ada.id).entity;
  for (const change of [() => bag.unshift(new Loot({ label: "key" })), () => bag.pop()]) {
    change();
    await server.step();
  }
  expect(heard).toEqual(["+map", "+key", "-map"]);
  expect([ada.self.bag.length, bob.sees(ada.id).bag]).toEqual([1, undefined]);
  expect(server.logs).toEqual([]);
});

test("a plain .view() field reaches its owner alone", async () => {
  const world = await openWorld({
    maps: [openMap("town", 9, 9)],
    room: roomWith({ gold: t.uint32().default(5).view() }),
  });
  const [ada, bob] = [await world.join(), await world.join()];
  world.actorOf(bob).client.view.add(world.actorOf(ada).entity);
  await world.step(3);
  expect([ada.entity.gold, bob.others.get(ada.id).entity.gold, world.logs]).toEqual([5, undefined, []]);
});

test("seenBy has those whom the client had when it sent the message", async () => {
  const looks = [];
  const room = roomWith(
    {},
    {
      onReady() {
        this.onMessage("look", (client, had) => {
          const view = this.seenBy(this.actors.get(client.sessionId));
          const near = view.near(cellCenter(2, 2), 10_000).filter(({ isPlayer }) => !isPlayer);
          const placed = [...this.actors.values()].filter(
            (actor) => !actor.isPlayer && view.positionOf(actor),
          );
          looks.push({
            had,
            near: near.map(({ id }) => id).sort(),
            placed: placed.map(({ id }) => id).sort(),
          });
        });
      },
    },
  );
  const world = await openWorld({ maps: [openMap("field", 200, 30)], room });
  const ada = await world.join({ network: LAG });
  const player = world.actorOf(ada);
  const [rogue, scout] = [4, 190].map((x) => world.room().spawnNpc({ name: "npc", at: cellCenter(x, 4) }));
  await world.step(60);
  const changes = [
    () => rogue.setHidden(true),
    () => player.watch(scout),
    () => player.watch(rogue),
    () => scout.setHidden(true),
    () => player.unwatch(rogue),
    () => player.unwatch(scout),
    () => rogue.setHidden(false),
  ];
  for (const change of changes) {
    change();
    for (let tick = 0; tick < 20; tick++) {
      ada.send("look", [...ada.others.keys()].sort());
      await world.step();
    }
  }
  expect(new Set(looks.map(({ had }) => String(had))).size).toBe(4);
  looks.forEach(({ had, near, placed }, index) => {
    expect(near).toEqual(placed);
    expect(placed).toEqual(expect.arrayContaining(had));
    // When a patch arrived is known only to within a tick or two, and the doubt goes to the player.
    const about = looks.slice(Math.max(0, index - 2), index + 3).flatMap((look) => look.had);
    expect(about).toEqual(expect.arrayContaining(placed));
  });
});

test("wrong arguments are named, and actors that have left are ignored", () => {
  const { zone, add, join } = scene();
  const [ada, npc] = [join("ada"), add("npc", HERE, false)];
  expect(() => npc.watch(ada)).toThrow("only a player can watch");
  expect(() => ada.watch(scene().join("stranger"))).toThrow("same room");
  expect(() => ada.watch(undefined)).toThrow("same room");
  expect(() => ada.setHidden()).toThrow("true or false");
  npc.setHidden(true);
  sendTick({ zone });
  expect(zone.near(HERE, 1)).toContain(npc);
  zone.remove(npc);
  ada.watch(npc);
  expect(ada.replica.watches).toBeUndefined();
});
