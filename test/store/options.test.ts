import { expect, test } from "vitest";
import { checkIsStore } from "../../rooms/players/own-store.js";
import { openPostgresStore, openRedisStore, openSqliteStore } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { testServer } from "../support/server.js";
import { maps } from "../world/support.js";

test("something that is no store stops the start", async () => {
  const store = { ...memoryStore(), claim: undefined };
  await expect(testServer({ maps, store })).rejects.toThrow("has no claim method");
  expect(() => checkIsStore(Promise.resolve(memoryStore()))).toThrow("await it first");
});

test.each([
  [openSqliteStore, "postgres://game:SECRET@127.0.0.1/world", "the data folder is a URL"],
  [openPostgresStore, "postgres://game:SECRET%ff@127.0.0.1:1/world", "% or @ in the password"],
  [openRedisStore, "redis://:SECRET%zz@127.0.0.1:1", "% or @ in the password"],
])("a misplaced or malformed URL is refused, without its password (%#)", async (open, url, cause) => {
  const { message } = await open(url).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("SECRET");
});
