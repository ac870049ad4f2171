import { expect, onTestFinished, test } from "vitest";
import { checkStore } from "../../src/testing/index.js";

export const record = { map: "town", x: 0.1 + 0.2, y: -1e-7, allowance: 22, savedAtMs: 1767225600123 };
export const dataOf = (version, value = version) => ({
  data: JSON.stringify(value),
  dataVersion: `01.0${version}`,
});
export const write = (playerId, holder, fields = {}, rest = {}) => ({
  playerId,
  holder,
  release: false,
  record: { ...record, ...fields },
  ...rest,
});

export async function closedAtTheEnd(opening) {
  const store = await opening;
  onTestFinished(() => store.close());
  return store;
}

const opened = (where) => closedAtTheEnd(where.open());

/** What every built-in store must do. `place()` makes somewhere empty to store, and gives `open()`. */
export function storeContract(place) {
  test("it passes checkStore, with no rule skipped", async () => {
    expect((await checkStore((await place()).open)).skipped).toEqual([]);
  });

  test("a write with no data keeps it, a call may name an id twice, and a closed store rejects", async () => {
    const store = await opened(await place());
    await store.claim("ada", "one");
    const writes = [write("ada", "one", dataOf(1)), write("ada", "one", { x: 7 }, { release: true })];
    expect(await store.save([...writes, write("ada", "one", { x: 9 })])).toEqual([true, true, false]);
    expect(await store.load("ada")).toEqual({ record: { ...record, x: 7, ...dataOf(1) } });
    await store.close();
    await expect(store.load("ada")).rejects.toThrow();
  });

  test("a claim for nobody, and a room's deletion, leave no holder", async () => {
    const store = await opened(await place());
    await store.claim("ada", "", "");
    await store.claim("room:1", "one");
    await store.deleteHeld("room:1", "one");
    expect([await store.load("ada"), await store.load("room:1")]).toEqual([{}, {}]);
  });

  test("a list's pages stay small, however large the records", async () => {
    const store = await opened(await place());
    const ids = Array.from({ length: 12 }, (_, index) => `room:${index}`);
    await Promise.all(ids.map((id) => store.claim(id, "one")));
    await store.save(ids.map((id) => write(id, "one", dataOf(1, "x".repeat(600_000)))));
    const sizes = [];
    for await (const page of store.list()) sizes.push(page.length);
    expect(sizes).toEqual([2, 2, 2, 2, 2, 2]);
  });
}

/** For the stores that processes share, and that may go back to an older copy. */
export function sharedStoreContract(place) {
  test("a group is sent again whole if the store lacks data that was taken for unchanged", async () => {
    const store = await opened(await place());
    for (const id of ["ada", "bob"]) await store.claim(id, "one");
    await store.save([write("bob", "one", dataOf(1))]);
    const group = [
      write("ada", "one", dataOf(2), { group: 0 }),
      write("bob", "one", dataOf(2), { group: 0, dataUnchanged: true }),
    ];
    expect(await store.save(group)).toEqual([true, true]);
    for (const id of ["ada", "bob"]) expect((await store.load(id)).record.data).toBe("2");
  });

  test("a deleted player's holder stays, so that a frozen process cannot take them back", async () => {
    const store = await opened(await place());
    await store.claim("ada", "deleted//login");
    await store.save([write("ada", "deleted//login", dataOf(1))]);
    expect(await store.deleteHeld("ada", "deleted//login")).toBe(true);
    await store.claim("ada", "frozen", "frozen");
    expect(await store.load("ada")).toEqual({ holder: "deleted//login" });
  });
}

/** Here `place()` also gives `writeFormat1()` and `writeFormat2()`, which fill it from a fixture. */
export function releasedFormats(place) {
  test("a store of format 1 opens, and can be written", async () => {
    const where = await place();
    await where.writeFormat1();
    const store = await opened(where);
    expect(await store.load("account:7")).toEqual({
      record: { map: "Höhle", x: -12.5, y: 300.0625, allowance: 22, savedAtMs: 1767225600000 },
    });
    expect(await store.load("account:never saved")).toEqual({ holder: "p1/s2/" });
    expect(await store.claim("guest:5e88", "one")).toEqual({
      holder: "p1/s1/laptop",
      record: { map: "town", x: 20, y: 20, allowance: 0.5, savedAtMs: 1767225601000 },
    });
    expect(await store.save([write("guest:5e88", "one")])).toEqual([true]);
    await store.save([write("guest:5e88", "one", { extra: "{}", ...dataOf(1) })]);
    expect((await (await opened(where)).load("guest:5e88")).record).toEqual({
      ...record,
      extra: "{}",
      ...dataOf(1),
    });
  });

  test("a store of format 2 opens", async () => {
    const where = await place();
    await where.writeFormat2();
    const store = await opened(where);
    const town = { map: "town", x: 20, y: 20 };
    expect((await store.load("account:7")).record).toEqual({
      ...town,
      allowance: 22,
      savedAtMs: 1767225600000,
      instance: { map: "Höhle", instance: "party 1", roomId: "r1", x: 4, y: 12.5 },
      data: '{"bag":["🦊"]}',
      dataVersion: "01767225500000.00000000000003",
    });
    expect(await store.load("guest:5e88")).toEqual({
      holder: "p1/s1/laptop",
      record: { ...town, allowance: 0.5, savedAtMs: 1767225601000 },
    });
  });
}
