import { Protocol } from "@colyseus/core";
import { Reflection } from "@colyseus/schema";
import { afterEach, beforeEach, expect, vi } from "vitest";
import { socketlessZone } from "../../loadtest/bench/offline/socketless-zone.js";
import { runTick, sendTick } from "../../rooms/engine/tick.js";
import { payloadsOf } from "../../rooms/wire/frames.js";
import { Grid } from "../../shared/index.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { openMap } from "../support/maps.js";

/** The decoder reports a patch that it cannot follow only on the console. */
export function failOnDecoderComplaints() {
  beforeEach(() => {
    for (const method of ["error", "warn"]) vi.spyOn(console, method).mockImplementation(() => {});
  });
  afterEach(() => {
    const complaints = [...console.error.mock.calls, ...console.warn.mock.calls].map(([first]) =>
      String(first),
    );
    vi.restoreAllMocks();
    expect(complaints).toEqual([]);
  });
}

/** A zone whose clients decode with the schema library's own decoder, as the SDK does. */
export function stage({
  log,
  state,
  aoiBlockCells = 4,
  map = { ...openMap("field", 1, 1), grid: new Grid(40, 40, undefined, { x: -20, y: -20 }) },
}) {
  const time = { patchIntervalTicks: 1 };
  const served = socketlessZone({ map, state, aoiBlockCells, time, ...(log && { log }) });
  const { zone } = served;
  const decoders = new Map();
  /** Every byte that each client was sent. */
  const received = new Map();
  const connect = (actor) => {
    const known = decoders.get(actor.id);
    const decoder = known ?? Reflection.decode(zone.replicator.handshake());
    decoders.set(actor.id, decoder);
    const bytes = received.get(actor.id) ?? [];
    received.set(actor.id, bytes);
    const write = (frames) => {
      bytes.push(Buffer.from(frames));
      for (const message of payloadsOf(frames))
        if (message[0] === Protocol.ROOM_STATE_PATCH) decoder.decode(message, { offset: 1 });
    };
    const session = served.openSession(actor, { write, backlogBytes: 0, carriesPings: false });
    bytes.push(Buffer.from(session.firstState()));
    decoder[known ? "decodeResync" : "decode"](bytes.at(-1), { offset: 1 });
  };
  const add = (key, at, isPlayer = true) =>
    zone.add({ key, name: `name of ${key}`, isPlayer, at, speed: 90, allowance: 0 });
  return {
    served,
    time,
    zone,
    state,
    add,
    connect,
    decoders,
    received,
    viewOf: (id) => decoders.get(id).state,
  };
}

/** The same seed makes the same things happen on any stage. */
export function* randomLife(
  { served, zone, state, add, connect },
  seed,
  changeFields,
  mostActions = 5,
  mostActors = 25,
) {
  const random = seededRandom(seed);
  const anywhere = () => ({ x: random() * 310 - 155, y: random() * 310 - 155 });
  const remove = (actor) => {
    served.closeSession(actor);
    zone.remove(actor);
  };
  for (let count = 0; ; ) {
    for (let actions = Math.floor(random() * (mostActions + 1)); actions > 0; actions--) {
      const someone = pick([...zone.actors.values()], random);
      const roll = random();
      if (!someone || (roll < 0.25 && zone.actors.size < mostActors)) {
        const actor = add(`key${count++}`, anywhere(), random() < 0.8);
        if (actor.isPlayer && random() < 0.7) connect(actor);
      } else if (roll < 0.33) remove(someone);
      else if (roll < 0.55) someone.walkTo(anywhere());
      else if (roll < 0.65) someone.teleport(anywhere());
      else if (roll < 0.68) someone.stop();
      else if (roll < 0.72) served.closeSession(someone);
      else if (roll < 0.82) someone.isPlayer && !someone.owner && connect(someone);
      else changeFields(someone.entity, state, random, someone);
    }
    runTick({ zone });
    sendTick(served);
    yield;
  }
}
