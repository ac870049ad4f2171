import { expect, onTestFinished, test } from "vitest";
import { dataContract } from "./data-contract.js";

const record = { map: "town", x: 0.1 + 0.2, y: -1e-7, allowance: 22, savedAtMs: 1767225600123 };
const write = (playerId, holder, fields = {}, release = false) => ({
  playerId,
  holder,
  release,
  record: { ...record, ...fields },
});

/**
 * What every PlayerStore must do. `place()` makes somewhere empty to store, and gives `open()`, and
 * `writeFormat1()` and `writeFormat2()`, which fill it from a fixture.
 */
export function storeContract(place) {
  async function opened(where) {
    const store = await (where ?? (await place())).open();
    onTestFinished(() => store.close());
    return store;
  }

  dataContract(opened);

  test("an unknown player is empty, and cannot be saved without a claim", async () => {
    const store = await opened();
    expect(await store.save([write("ada", "one")])).toEqual([false]);
    expect(await store.load("ada")).toEqual({});
    expect(await store.save([])).toEqual([]);
  });

  test("a claim returns what was there, and only the holder may write", async () => {
    const store = await opened();
    expect(await store.claim("ada", "one")).toEqual({});
    expect(await store.save([write("ada", "one")])).toEqual([true]);
    expect(await store.claim("ada", "two")).toEqual({ holder: "one", record });
    expect(await store.save([write("ada", "one", { x: 1 }, true), write("ada", "two", { x: 2 })])).toEqual([
      false,
      true,
    ]);
    expect(await store.load("ada")).toEqual({ holder: "two", record: { ...record, x: 2 } });
  });

  test("a release keeps the record, and ends the holder's right to write", async () => {
    const store = await opened();
    await store.claim("ada", "one");
    expect(await store.save([write("ada", "one", {}, true), write("ada", "one", { x: 9 })])).toEqual([
      true,
      false,
    ]);
    expect(await store.load("ada")).toEqual({ record });
  });

  test("a claim with onlyFrom takes a player from that holder or from nobody", async () => {
    const store = await opened();
    const holderAfter = async (holder, onlyFrom) => {
      await store.claim("ada", holder, onlyFrom);
      return (await store.load("ada")).holder;
    };
    expect(await holderAfter("one", "gone")).toBe("one");
    expect(await holderAfter("two", "")).toBe("one");
    expect(await store.claim("ada", "two", "other")).toEqual({ holder: "one" });
    expect(await holderAfter("two", "one")).toBe("two");
    await store.save([write("ada", "two", {}, true)]);
    expect(await holderAfter("three", "")).toBe("three");
  });

  test("claims made at once, from two connections, form one chain", async () => {
    const where = await place();
    const stores = [await opened(where), await opened(where)];
    const holders = Array.from({ length: 40 }, (_, index) => `session ${index}`);
    const before = await Promise.all(holders.map((holder, index) => stores[index % 2].claim("ada", holder)));
    const chain = [...before, await stores[0].load("ada")].map(({ holder }) => holder);
    expect(chain.sort()).toEqual([...holders.sort(), undefined]);
  });

  test("ids and map names are any text", async () => {
    const store = await opened();
    const ids = [
      "7",
      "07",
      "7.0",
      "Ada",
      "ada",
      "a\u0000b",
      "a\u0000c",
      "'; DROP TABLE players; --",
      "洞窟 🦊 *",
    ];
    for (const id of ids) await store.claim(id, "one");
    await store.save(ids.map((id, x) => write(id, "one", { x, map: id.replace("\u0000", "") })));
    for (const [x, id] of ids.entries()) {
      expect((await store.load(id)).record).toMatchObject({ x, map: id.replace("\u0000", "") });
    }
  });

  test("a full room goes in one batch, and is there after reopening", async () => {
    const where = await place();
    const store = await where.open();
    const ids = Array.from({ length: 4000 }, (_, index) => `guest:${index}`);
    await Promise.all(ids.map((id) => store.claim(id, "one")));
    expect(await store.save(ids.map((id, x) => write(id, "one", { x })))).toEqual(ids.map(() => true));
    await store.close();
    await expect(store.load("guest:1")).rejects.toThrow();
    expect(await (await opened(where)).load("guest:3999")).toEqual({
      holder: "one",
      record: { ...record, x: 3999 },
    });
  });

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
    await store.save([write("guest:5e88", "one", { data: "[1]", dataVersion: "1" })]);
    expect((await (await opened(where)).load("guest:5e88")).record.data).toBe("[1]");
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
