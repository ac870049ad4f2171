import { expect, test } from "vitest";
import { memoryStore } from "../../src/store/memory-store.js";
import { checkStore } from "../../src/testing/index.js";

const changed = (change) => () => {
  const store = memoryStore();
  return { ...store, ...change(store) };
};
const mapWrites = (change) => changed((store) => ({ save: (writes) => store.save(writes.map(change)) }));
const without = (field) =>
  mapWrites((write) => ({ ...write, record: { ...write.record, [field]: undefined } }));

test("a sound store passes, again on what the first check left, and hears what was not tried", async () => {
  const store = memoryStore();
  for (let count = 0; count < 2; count++)
    expect((await checkStore(() => ({ ...store }))).skipped).toEqual([]);
  expect((await checkStore(changed(() => ({ list: undefined })))).skipped).toEqual([
    expect.stringContaining("reopening: open does not give a second store"),
    expect.stringContaining("it has no list"),
  ]);
});

test.each([
  ["ignores groups", mapWrites((write) => ({ ...write, group: undefined })), "a group is applied whole"],
  [
    "does not say that it saves groups",
    changed(() => ({ savesGroups: undefined })),
    "savesGroups is undefined",
  ],
  ["drops data", without("data"), "a record is kept whole"],
  ["drops extra", without("extra"), "a record is kept whole"],
  ["never releases", mapWrites((write) => ({ ...write, release: false })), "a release keeps the record"],
  [
    "ignores onlyFrom",
    changed((store) => ({ claim: (id, holder) => store.claim(id, holder) })),
    "with onlyFrom",
  ],
  [
    "claims in two steps",
    changed((store) => ({
      async claim(id, ...holders) {
        const before = await store.load(id);
        await store.claim(id, ...holders);
        return before;
      },
    })),
    "form one chain",
  ],
  [
    "checks a group and then writes it piece by piece",
    changed((store) => ({
      async save(writes) {
        if (writes.length !== 4) return store.save(writes);
        const answers = [];
        for (const write of writes) answers.push(...(await store.save([write])));
        return answers;
      },
    })),
    "wholly before a group or wholly after",
  ],
  [
    "keeps what it is to delete",
    changed(() => ({ deleteHeld: async () => true })),
    "only the holder deletes",
  ],
])("a store that %s is told which rule it breaks", async (_, open, rule) => {
  await expect(checkStore(open)).rejects.toThrow(rule);
});
