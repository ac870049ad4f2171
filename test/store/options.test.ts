import { expect, test } from "vitest";
import { openPostgresStore, openRedisStore, openSqliteStore } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { testServer } from "../support/server.js";
import { maps } from "../world/support.js";

test.each([
  [Promise.resolve(memoryStore()), "await it first"],
  [{ ...memoryStore(), claim: undefined }, "has no claim method"],
])("something that is no store stops the start (%#)", async (store, cause) => {
  await expect(testServer({ maps, store })).rejects.toThrow(cause);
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
