import { expect, test } from "vitest";

const place = { map: "town", x: 1, y: 2, allowance: 3, savedAtMs: 1767225600123 };
const write = (playerId, holder, fields, rest = {}) => ({
  playerId,
  holder,
  release: false,
  record: { ...place, ...fields },
  ...rest,
});
const dataOf = (version, value = version) => ({ data: JSON.stringify(value), dataVersion: `01.0${version}` });

/** What a store must do to keep the game's data, and to remove players. `open()` gives an empty one. */
export function dataContract(open) {
  test("data and the instance are fenced with the position", async () => {
    const store = await open();
    const instance = { map: "Höhle", instance: "a\u0000'b", roomId: "r", x: 0.1, y: 2 };
    const fields = { instance, ...dataOf(1, "🦊\u0000".repeat(6000)) };
    await store.claim("ada", "one");
    await store.save([write("ada", "one", fields)]);
    expect(await store.claim("ada", "two")).toEqual({ holder: "one", record: { ...place, ...fields } });
    expect(await store.save([write("ada", "one", dataOf(2))])).toEqual([false]);
    expect((await store.load("ada")).record).toEqual({ ...place, ...fields });
  });

  test("a write with no data, or unchanged data, keeps it, and one with older data is refused", async () => {
    const store = await open();
    await store.claim("ada", "one");
    const writes = [
      write("ada", "one", dataOf(2)),
      write("ada", "one", { x: 7 }),
      write("ada", "one", { x: 8, ...dataOf(2) }, { dataUnchanged: true }),
      write("ada", "one", { x: 9, ...dataOf(1) }),
    ];
    const seen = [];
    for (const each of writes) seen.push([...(await store.save([each])), (await store.load("ada")).record]);
    expect(seen).toEqual([1, 7, 8, 8].map((x, index) => [index < 3, { ...place, x, ...dataOf(2) }]));
  });

  test("only the holder deletes a player, and their data goes too", async () => {
    const store = await open();
    await store.claim("ada", "one");
    await store.save([write("ada", "one", dataOf(1))]);
    expect([await store.deleteHeld("ada", "two"), (await store.load("ada")).record.data]).toEqual([
      false,
      "1",
    ]);
    expect(await store.deleteHeld("ada", "one")).toBe(true);
    expect((await store.claim("ada", "two")).record).toBeUndefined();
    await store.save([write("ada", "two")]);
    expect((await store.load("ada")).record).toEqual(place);
  });

  test("guests who were saved long ago expire, and nobody else", async () => {
    const store = await open();
    const guests = Array.from({ length: 1100 }, (_, index) => `guest:${index}`);
    const others = ["account:1", "zebra"];
    await Promise.all([...guests, ...others, "guest:joining"].map((id) => store.claim(id, "one")));
    const fields = dataOf(1, "x".repeat(2000));
    const writes = [...others, ...guests].map((id, savedAtMs) => write(id, "one", { savedAtMs, ...fields }));
    expect(await store.save(writes)).toEqual(writes.map(() => true));
    expect(await store.expireGuests(1002)).toBe(1000);
    const ids = [...others, "guest:joining", "guest:1000", "guest:999"];
    const holders = await Promise.all(ids.map(async (id) => (await store.load(id)).holder));
    expect(holders).toEqual(["one", "one", "one", "one", undefined]);
  });
}
