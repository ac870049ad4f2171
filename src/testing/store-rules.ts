import { inspect, isDeepStrictEqual } from "node:util";
import {
  GUEST_PREFIX,
  type ListedRecord,
  type PlayerRecord,
  type PlayerStore,
  type PlayerWrite,
  ROOM_PREFIX,
} from "../../rooms/players/player-store.js";

export interface Trial {
  readonly store: PlayerStore;
  open(): Promise<PlayerStore>;
  close(store: PlayerStore): Promise<void>;
  /** An id that no other trial has. */
  id(text: string | number, prefix?: string): string;
}

/** Throws if the store breaks it. Resolves to a reason if it cannot be tried. */
type Rule = (trial: Trial) => Promise<unknown>;

const PLACE: PlayerRecord = { map: "town", x: 0.1 + 0.2, y: -1e-7, allowance: 22, savedAtMs: 1767225600123 };
const CLAIMS_AT_ONCE = 100;
const NOT_SHARED = "open does not give a second store on the same data";

const dataOf = (version: number, value: unknown = version): Partial<PlayerRecord> => ({
  data: JSON.stringify(value),
  dataVersion: `01767225500000.${String(version).padStart(14, "0")}`,
});

function write(
  playerId: string,
  holder: string,
  fields: Partial<PlayerRecord> = {},
  rest: Partial<PlayerWrite> = {},
): PlayerWrite {
  return { playerId, holder, release: false, record: { ...PLACE, ...fields }, ...rest };
}

/** A property that is `undefined` counts as missing. */
function same(what: string, actual: unknown, expected: unknown): void {
  const [found, wanted] = [actual, expected].map((value) => JSON.parse(JSON.stringify([value]))[0]);
  const show = (value: unknown): string =>
    inspect(value, {
      depth: 4,
      breakLength: Number.POSITIVE_INFINITY,
      compact: true,
      maxStringLength: 80,
      maxArrayLength: 10,
    });
  if (!isDeepStrictEqual(found, wanted))
    throw new Error(`${what} is ${show(actual)}, and should be ${show(wanted)}`);
}

async function claimAll(store: PlayerStore, ids: readonly string[]): Promise<void> {
  for (let start = 0; start < ids.length; start += CLAIMS_AT_ONCE)
    await Promise.all(ids.slice(start, start + CLAIMS_AT_ONCE).map((id) => store.claim(id, "one")));
}

async function claimAndSave(store: PlayerStore, writes: readonly PlayerWrite[]): Promise<void> {
  await claimAll(
    store,
    writes.map(({ playerId }) => playerId),
  );
  same(
    "the answer to the holder's writes",
    await store.save(writes),
    writes.map(() => true),
  );
}

/** Another store on the same place, or else this one. */
async function second({ store, open, id }: Trial): Promise<PlayerStore> {
  await store.claim(id("shared"), "one");
  const other = await open();
  return (await other.load(id("shared"))).holder ? other : store;
}

export const STORE_RULES: Readonly<Record<string, Rule>> = {
  async "it says that it saves groups"({ store }) {
    same("savesGroups", store.savesGroups, true);
  },

  async "an unknown player is empty, and cannot be saved without a claim"({ store, id }) {
    same("a load", await store.load(id("ada")), {});
    same("the answer to a write", await store.save([write(id("ada"), "one")]), [false]);
    same("a load after it", await store.load(id("ada")), {});
    same("the answer to no writes", await store.save([]), []);
  },

  async "a claim returns what was there, and only the holder may write"({ store, id }) {
    const ada = id("ada");
    same("the first claim", await store.claim(ada, "one"), {});
    same("the answer to the holder", await store.save([write(ada, "one")]), [true]);
    same("the second claim", await store.claim(ada, "two"), { holder: "one", record: PLACE });
    const stale = write(ada, "one", { x: 1, ...dataOf(9) }, { release: true });
    same("the answer to the earlier holder", await store.save([stale]), [false]);
    same("what is stored", await store.load(ada), { holder: "two", record: PLACE });
  },

  async "a release keeps the record, and ends the holder's right to write"({ store, id }) {
    await claimAndSave(store, [write(id("ada"), "one", {}, { release: true })]);
    same("the answer to a later write", await store.save([write(id("ada"), "one", { x: 9 })]), [false]);
    same("what is stored", await store.load(id("ada")), { record: PLACE });
  },

  async "a claim with onlyFrom takes a player from that holder or from nobody"({ store, id }) {
    const ada = id("ada");
    const expectHolder = async (holder: string, onlyFrom: string, expected: string): Promise<void> => {
      await store.claim(ada, holder, onlyFrom);
      same(
        `the holder after claim(id, "${holder}", "${onlyFrom}")`,
        (await store.load(ada)).holder,
        expected,
      );
    };
    await expectHolder("one", "gone", "one");
    await expectHolder("two", "", "one");
    same("a claim that takes nothing", await store.claim(ada, "two", "other"), { holder: "one" });
    await expectHolder("two", "one", "two");
    await store.save([write(ada, "two", {}, { release: true })]);
    await expectHolder("three", "", "three");
  },

  async "claims made at once form one chain"(trial) {
    const [stores, ada] = [[trial.store, await second(trial)], trial.id("ada")];
    const holders = Array.from({ length: 40 }, (_, index) => `session ${index}`);
    const before = await Promise.all(holders.map((holder, index) => stores[index % 2].claim(ada, holder)));
    const chain = [...before, await trial.store.load(ada)].map(({ holder }) => holder);
    same("the number of different holders that 40 claims and a load found", new Set(chain).size, 41);
  },

  async "ids and map names are any text"({ store, id }) {
    const texts = [
      "7",
      "07",
      "7 ",
      "Ada",
      "ada",
      "a\0b",
      "a\0c",
      "'; DROP TABLE x; --",
      '\\"{,}',
      "洞窟 🦊 *",
    ];
    const writes = texts.map((text, x) => write(id(text), "one", { x, map: text.replace("\0", "") }));
    await claimAndSave(store, writes);
    for (const { playerId, record } of writes)
      same(`the record of ${JSON.stringify(playerId)}`, (await store.load(playerId)).record, record);
  },

  async "a record is kept whole, and a write replaces its instance and its extra"({ store, id }) {
    const instance = { map: "Höhle", instance: "a\0'b", roomId: "r", x: 0.1, y: 2 };
    const data = dataOf(1, "🦊\0\ud800\uFFFD0041".repeat(2000));
    const whole = write(id("ada"), "one", { instance, extra: '{"z":1, "a":"\\u0000"}', ...data });
    await claimAndSave(store, [whole]);
    same("the record", (await store.load(id("ada"))).record, whole.record);
    await store.save([write(id("ada"), "one", data, { dataUnchanged: true })]);
    same("the record after a write with dataUnchanged", (await store.load(id("ada"))).record, {
      ...PLACE,
      ...data,
    });
  },

  async "a write with older data is refused, and one with the same version is not"({ store, id }) {
    const ada = id("ada");
    await claimAndSave(store, [write(ada, "one", dataOf(10))]);
    same("the answer to the same version", await store.save([write(ada, "one", { x: 8, ...dataOf(10) })]), [
      true,
    ]);
    same("the answer to an older one", await store.save([write(ada, "one", { x: 9, ...dataOf(9) })]), [
      false,
    ]);
    same("the record", (await store.load(ada)).record, { ...PLACE, x: 8, ...dataOf(10) });
  },

  async "a group is applied whole or not at all, whatever becomes of the others"({ store, id }) {
    const ids = [..."abcdefghi"].map((name) => id(name));
    await claimAndSave(
      store,
      ids.map((playerId) => write(playerId, "one", dataOf(2))),
    );
    await store.claim(id("b"), "two");
    const groups = [0, 0, 0, 1, 1, undefined, 2, 2, undefined];
    const writes = ids.map((playerId, index) =>
      write(playerId, "one", { x: 5, ...dataOf(playerId === id("h") ? 1 : 3) }, { group: groups[index] }),
    );
    const expected = [false, false, false, true, true, true, false, false, true];
    same(
      "the answer, with a stale holder in group 0 and older data in group 2,",
      await store.save(writes),
      expected,
    );
    for (const [index, playerId] of ids.entries()) {
      const record = expected[index] ? writes[index].record : { ...PLACE, ...dataOf(2) };
      same(`the record of write ${index}`, (await store.load(playerId)).record, record);
    }
  },

  async "a claim comes wholly before a group or wholly after it"(trial) {
    const { store, id } = trial;
    const other = await second(trial);
    for (let round = 0; round < 30; round++) {
      const ids = [..."abcd"].map((name) => id(`${round}${name}`));
      await claimAndSave(
        store,
        ids.map((playerId) => write(playerId, "one", dataOf(1))),
      );
      const saving = store.save(ids.map((playerId) => write(playerId, "one", dataOf(2), { group: 0 })));
      // Each round gives the save another head start.
      const claiming = (async () => {
        for (let turn = 0; turn < round % 5; turn++) await other.load(id("nobody"));
        return other.claim(ids[round % ids.length], "two");
      })();
      const [answers, claimed] = await Promise.all([saving, claiming]);
      const stored = [claimed, ...(await Promise.all(ids.map((playerId) => store.load(playerId))))];
      const seen = [...answers, ...stored.map(({ record }) => record?.data === "2")];
      same(
        "whether the group counts, by its answers, the claim and loads,",
        seen,
        seen.map(() => answers[0]),
      );
    }
  },

  async "a room's record holds 1 MiB, in a group with a player's"({ store, id }) {
    const room = id(`["${"洞".repeat(400)}",1]`, ROOM_PREFIX);
    const writes = [
      write(room, "one", dataOf(1, "x".repeat(2 ** 20 - 2)), { group: 0 }),
      write(id("ada"), "one", dataOf(1), { group: 0 }),
    ];
    await claimAndSave(store, writes);
    same("the room's record", (await store.claim(room, "two")).record, writes[0].record);
  },

  async "a crowd goes in one group, and is there after reopening"(trial) {
    const { store, id } = trial;
    const writes = Array.from({ length: 1000 }, (_, x) =>
      write(id(x), "one", { x, ...dataOf(1, "x".repeat(2000)) }, { group: 0 }),
    );
    await claimAndSave(store, writes);
    await store.claim(id(999), "two");
    const later = writes.map((each) => ({
      ...each,
      record: { ...each.record, ...dataOf(2, "y".repeat(2000)) },
    }));
    same("the number applied when the last is stale", (await store.save(later)).filter(Boolean).length, 0);
    same("the first record", (await store.load(id(0))).record, writes[0].record);
    const other = await second(trial);
    if (other === store) return NOT_SHARED;
    await Promise.all([store, other].map(trial.close));
    return same("the last record", await (await trial.open()).load(id(999)), {
      holder: "two",
      record: writes[999].record,
    });
  },

  async "only the holder deletes a record, and its data goes too"({ store, id }) {
    if (!store.deleteHeld) return "it has no deleteHeld";
    const ada = id("ada");
    await claimAndSave(store, [write(ada, "one", dataOf(2))]);
    same("the answer to another holder", await store.deleteHeld(ada, "two"), false);
    same("the data after it", (await store.load(ada)).record?.data, "2");
    same("the answer to the holder", await store.deleteHeld(ada, "one"), true);
    same("the record after it", (await store.claim(ada, "two")).record, undefined);
    await store.save([write(ada, "two")]);
    return same("a new record", (await store.load(ada)).record, PLACE);
  },

  async "guests who were saved long ago expire, and nobody else"({ store, id }) {
    if (!store.expireGuests) return "it has no expireGuests";
    // These times are in 1970, so no real guest is touched. The first call takes what an earlier check left.
    await store.expireGuests(2000);
    const guests = Array.from({ length: 600 }, (_, index) => id(index, GUEST_PREFIX));
    const kept = [id("ada"), id("chest", ROOM_PREFIX)];
    await store.claim(id("joining", GUEST_PREFIX), "one");
    await claimAndSave(
      store,
      [...kept, ...guests].map((each, savedAtMs) => write(each, "one", { savedAtMs, ...dataOf(1) })),
    );
    same("the count", await store.expireGuests(552), 550);
    const ids = [...kept, id("joining", GUEST_PREFIX), guests[550], guests[549]];
    const holders = await Promise.all(ids.map(async (each) => (await store.load(each)).holder));
    return same("the holders of an account, a room and three guests", holders, [
      "one",
      "one",
      "one",
      "one",
      undefined,
    ]);
  },

  async "a list has each record once"({ store, id }) {
    if (!store.list) return "it has no list";
    const writes = [id("a\0b"), id("ada", GUEST_PREFIX), id("chest", ROOM_PREFIX)].map((each, x) =>
      write(each, "one", { x, extra: "{}", ...dataOf(1) }),
    );
    await store.claim(id("never saved"), "one");
    await claimAndSave(store, writes);
    const listed: ListedRecord[] = [];
    for await (const page of store.list())
      listed.push(...page.filter(({ playerId }) => playerId.includes(id("", ""))));
    listed.sort((a, b) => a.record.x - b.record.x);
    return same(
      "the list",
      listed,
      writes.map(({ playerId, record }) => ({ playerId, record })),
    );
  },
};
