import { expect, test } from "vitest";
import { distance, MessageType } from "../../../shared/index.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { encodeShoot } from "../../../shared/protocol/shots.js";
import { createGuestKey } from "../../../src/client/index.js";
import { mutate, ODD_NUMBERS } from "../../checks/abuse/hostile-bytes.js";
import { LAG } from "../../support/world.js";
import { ARROW, EAST, Game, scene, WEST } from "./support.js";

const TICKS = 200;
const UNITS_PER_TICK = ARROW.speed / 20;
const MAX_REWIND_TICKS = 10;

/** Measures every shot through the hooks alone, on the clock that all rooms share. */
function measuringRoom(shots, nowMs) {
  return class extends Game {
    #places = new Map();
    #flying = new Map();

    onShot(shot) {
      const { position, by } = shot;
      const [before, now] = [this.#places.get(by) ?? by.position, by.position];
      const offPathUnits = distance(before, position) + distance(position, now) - distance(before, now);
      const record = { atMs: nowMs(), from: position, offPathUnits, flown: [] };
      this.#flying.set(shot, record);
      shots.push(record);
    }

    onShotEnd(shot) {
      const record = this.#flying.get(shot);
      record.flown.push(distance(record.from, shot.position));
      this.#flying.delete(shot);
    }

    onTick() {
      for (const actor of this.actors.values()) this.#places.set(actor, actor.position);
      for (const [shot, { from, flown }] of this.#flying) flown.push(distance(from, shot.position));
    }
  };
}

const inTurn = (values, count) => values[count % values.length];

/** Each sends requests of its own making on every tick. `meets` is the refusal that shows it to have tried. */
const BOTS = {
  "asking twice a tick": { meets: "TooFast", act: ({ send }) => [send(), send()] },
  "dating shots back and ahead": {
    meets: "TooFast",
    act: ({ send, tick, random }) => send({ tick: tick + 200 * random() - 100 }),
  },
  "sending bursts past the rate": {
    meets: "RateLimited",
    act: ({ send, count }) => count % 120 === 0 && Array.from({ length: 400 }, () => send()),
  },
  "repeating a serial": { meets: "TimeOrder", act: ({ send, count }) => send({ serial: 1 + (count >> 4) }) },
  "naming other kinds": {
    meets: "BadSpeed",
    act: ({ send, count }) => send({ kind: inTurn(["arrow", "Arrow", "__proto__", "arrow\0"], count) }),
  },
  "giving odd directions": {
    meets: "NotFinite",
    act({ send, random }) {
      const part = () => pick([...ODD_NUMBERS, 0, 1e-320, 1e-160, 1e300, 50], random);
      send({ direction: { x: part(), y: part() } });
    },
  },
  "sending junk": {
    meets: "ShortPayload",
    act: ({ send, random }) => send({}, (bytes) => mutate(bytes, random)),
  },
  "shooting from a walk that it takes back": {
    act({ send, player, tick, count }) {
      player.steer(count % 10 < 2 ? EAST : WEST);
      if (count % 10 === 0) send({ tick: tick + 10 });
    },
  },
  "claiming an old screen": { mostRewindTicks: 5, act: ({ send }) => send({ viewTick: 0, tick: 0 }) },
  "claiming an old screen behind a second of delay": {
    network: { roundTripMs: 1000, jitterMs: 0 },
    leastRewindTicks: MAX_REWIND_TICKS,
    act: ({ send, tick }) => send({ viewTick: -1e9, tick: tick + 5 }),
  },
  reconnecting: {
    meets: "TooFast",
    network: LAG,
    act: ({ send, world, player, count }) => (count % 40 === 39 ? world.cut(player) : send()),
  },
  "changing map": {
    meets: "TooFast",
    act({ send, world, player, count }) {
      const actor = world.actorOf(player);
      const { name } = player.map;
      if (count % 6 === 5 && actor)
        void world.room(name).travel(actor, { map: name === "field" ? "cave" : "field" });
      else send();
    },
  },
  "logging in again": { meets: "TooFast", logsInEvery: 3, act: ({ send }) => send() },
};

test.each(Object.entries(BOTS))("%s gains no shot, range, speed, place or rewind", async (_, bot) => {
  const shots = [];
  const { world, room } = await scene({ room: measuringRoom(shots, () => world.clock.nowMs()) });
  const guestKey = createGuestKey();
  const join = () => world.join({ guestKey, network: bot.network });
  const random = seededRandom(1);
  let player = await join();
  let serial = 0;
  await world.step(20);
  for (let count = 0; count < TICKS; count++) {
    if (count % bot.logsInEvery === 0) player = await join();
    const { tick, viewTick } = player.debug;
    const send = (changes, spoil = (bytes) => bytes) => {
      const request = { serial: ++serial, tick, viewTick, direction: EAST, kind: "arrow", ...changes };
      if (player.status === "connected")
        player.room.sendBytes(MessageType.Shoot, spoil(encodeShoot(request)));
    };
    bot.act({ send, world, player, tick, count, random });
    await world.step();
  }
  await world.step(50);

  expect(shots.length).toBeGreaterThan(1);
  if (bot.meets) expect(room.refusals.map(({ reason }) => reason)).toContain(bot.meets);
  for (const [index, { atMs, offPathUnits, flown }] of shots.entries()) {
    // A shot is announced at the end of the tick in which it leaves.
    for (const [earlier, other] of shots.slice(0, index).entries())
      expect(atMs - other.atMs).toBeGreaterThanOrEqual((index - earlier) * ARROW.cooldownMs - 50);
    expect(offPathUnits).toBeLessThan(1e-6);
    expect(flown.at(-1)).toBeLessThan(ARROW.range + 1e-6);
    expect(flown[0] / UNITS_PER_TICK).toBeLessThan((bot.mostRewindTicks ?? MAX_REWIND_TICKS) + 1e-6);
    expect(flown[0] / UNITS_PER_TICK).toBeGreaterThan((bot.leastRewindTicks ?? 0) - 1e-6);
    for (let age = 1; age < flown.length; age++)
      expect(flown[age] - flown[age - 1]).toBeLessThan(UNITS_PER_TICK + 1e-6);
  }
  expect(world.logs.filter(({ level }) => level === "error")).toEqual([]);
});
