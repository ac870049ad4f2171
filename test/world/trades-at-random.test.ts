import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { pick, seededRandom } from "../../shared/math/random.js";
import { sleep } from "../../shared/time/clock.js";
import { MapRoom } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { instanceWorld, keyOf } from "../instances/support.js";
import { runs } from "../support/runs.js";
import { failure, guestId } from "./support.js";

for (const method of ["warn", "error"]) vi.spyOn(console, method).mockImplementation(() => {});

const NAMES = ["Ada", "Bob", "Cy", "Di"];
const PLACES = [{ map: "town" }, { map: "keep" }, { map: "keep", instance: "red" }];
const ACTIONS = 60;
const NOTHING = { coins: 0, trades: 0 };

/**
 * A store whose writes fail in runs of 1 to 20: unstored, stored, or stored seconds later, after others. `onWrite`
 * sees each state that it passes through, which is what a crash just then would leave.
 */
function failingStore(random, savesGroups, onWrite) {
  const real = memoryStore();
  const store = { ...real, savesGroups, troubled: false, clock: undefined };
  let failuresLeft = 0;
  // Looking at all records takes several steps, between which no other write may land.
  let turn = Promise.resolve();
  const apply = (writes) => {
    turn = turn.then(() => real.save(writes).finally(onWrite));
    return turn;
  };
  const later = (writes) => void sleep(store.clock, 5000 * random()).then(() => apply(writes));
  store.save = async (writes) => {
    if (failuresLeft === 0 && random() < 0.1) failuresLeft = 1 + Math.floor(20 * random() ** 3);
    if (!store.troubled || failuresLeft === 0) return apply(writes);
    failuresLeft--;
    await pick([() => {}, apply, later], random)(writes);
    return failure();
  };
  return store;
}

async function storedData(store) {
  const byId = new Map();
  for await (const page of store.list())
    for (const { playerId, record } of page) byId.set(playerId, JSON.parse(record.data ?? "null") ?? NOTHING);
  return byId;
}

const sum = (purses) => [...purses].reduce((total, { coins }) => total + coins, 0);

/** Everyone starts with nothing and may go into debt, so the total is always 0. */
async function tradeAtRandom(seed, { withGuest }) {
  const random = seededRandom(seed);
  const faults = [];
  /** By id, how many trades have been confirmed. */
  const confirmed = new Map();
  const store = failingStore(random, true, async () => {
    const wanted = [...confirmed];
    const stored = await storedData(store);
    if (!withGuest && sum(stored.values()) !== 0) faults.push(`the store's total is ${sum(stored.values())}`);
    for (const [id, trades] of wanted)
      if (!(stored.get(id)?.trades >= trades)) faults.push(`${id} lost a trade`);
  });
  const everSeen = [];
  class Game extends MapRoom {
    onEnter = (player) => everSeen.push(player);
    onExit = (player) => random() < 0.5 && trade(player, this.saved, this);
  }
  const idOf = (holder, room) =>
    holder === room.saved
      ? `room:${JSON.stringify([room.map.name, room.instance ?? room.channel])}`
      : holder.playerId;
  function trade(from, to, room) {
    const coins = 1 + Math.floor(random() * 9);
    const wanted = [from, to].map((holder, index) => {
      const { coins: had, trades } = holder.data ?? NOTHING;
      holder.setData({ coins: had + (index ? coins : -coins), trades: trades + 1 });
      return [idOf(holder, room), trades + 1];
    });
    if (random() < 0.5) return;
    pick([from, to], random)
      .save()
      .then(
        () => {
          for (const [id, trades] of wanted)
            if (id) confirmed.set(id, Math.max(trades, confirmed.get(id) ?? 0));
        },
        () => {},
      );
  }

  const world = await instanceWorld({
    store,
    room: Game,
    seed,
    limits: { instanceSeconds: 1, reconnectSeconds: 600 },
  });
  store.clock = world.clock;
  const clients = new Map();
  const logIn = async (name) => clients.set(name, await world.joinAs(name).catch(() => clients.get(name)));
  for (const name of NAMES) await logIn(name);
  const guest = withGuest ? await world.join() : undefined;
  const rooms = () => [...world.host.rooms].map(({ map, instance }) => world.room(map.name, instance ?? 1));
  const inSomeRoom = (act) => () => {
    const busy = rooms().filter(({ actors }) => actors.size > 0);
    const room = pick(busy, random);
    if (room) act(room, pick([...room.actors.values()], random));
  };
  const tradeInRoom = inSomeRoom((room, player) => {
    const gone = everSeen.filter(({ present }) => !present).slice(-1);
    const other = pick([room.saved, ...room.actors.values(), ...gone], random);
    if (other !== player) trade(player, other, room);
  });
  const actions = [
    ...Array(6).fill(tradeInRoom),
    ...Array(2).fill(inSomeRoom((room, player) => void room.travel(player, pick(PLACES, random)))),
    () => logIn(pick(NAMES, random)),
    () => clients.get(pick(NAMES, random)).leave(),
    // As another process does while this one is frozen. A guest would leave with their coins, as in a crash.
    inSomeRoom((room, player) => {
      const id = idOf(pick([player, room.saved], random), room);
      if (!withGuest && random() < 0.4) void store.claim(id, "frozen/out/");
    }),
  ];
  store.troubled = true;
  for (let left = ACTIONS; left > 0; left--) {
    await pick(actions, random)();
    await world.step(10 * random() ** 3);
  }
  store.troubled = false;
  await world.step(300);
  const guestActor = guest && world.actorOf(guest);
  await world.close();
  const purses = [...(await storedData(store)).values(), guestActor?.data ?? NOTHING];
  return { faults, total: sum(purses), confirmed: confirmed.size };
}

test.each([{ withGuest: false }, { withGuest: true }])(
  "through failed writes, logouts, logins and travel, the total holds and no confirmed trade is undone: %j",
  async (options) => {
    let confirmations = 0;
    const property = fc.asyncProperty(fc.noBias(fc.nat()), async (seed) => {
      const { faults, total, confirmed } = await tradeAtRandom(seed, options);
      confirmations += confirmed;
      expect([faults.slice(0, 1), total]).toEqual([[], 0]);
    });
    await fc.assert(property, { numRuns: runs(60, 1 / 12), endOnFailure: true });
    expect(confirmations).toBeGreaterThan(0);
  },
  600_000,
);

test.each([true, false])(
  "a store that fails in runs of 1 to 20 writes never has a record without its data (savesGroups: %s)",
  async (savesGroups) => {
    class Game extends MapRoom {
      onEnter = (player) => player.setData("x".repeat(50_000));
    }
    const ids = NAMES.map((name) => guestId(keyOf(name)));
    const property = fc.asyncProperty(fc.noBias(fc.nat()), async (seed) => {
      const random = seededRandom(seed);
      let bare = 0;
      const store = failingStore(random, savesGroups, async () => {
        for (const id of ids) {
          const { record } = await store.load(id);
          if (record && record.data?.length !== 50_002) bare++;
        }
      });
      const world = await instanceWorld({ store, room: Game, seed });
      Object.assign(store, { clock: world.clock, troubled: true });
      for (let visit = 0; visit < 12; visit++) {
        const player = await world.joinAs(NAMES[visit % NAMES.length]);
        await world.step(20 * random() ** 2);
        await player.leave();
      }
      store.troubled = false;
      await world.close();
      expect([bare, [...(await storedData(store)).keys()].sort()]).toEqual([0, [...ids].sort()]);
    });
    await fc.assert(property, { numRuns: runs(40, 1 / 8), endOnFailure: true });
  },
);
