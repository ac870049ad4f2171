import { afterAll, describe, onTestFinished } from "vitest";
import { hasPostgres, PostgresServer } from "./postgres-server.js";

export { POSTGRES_PASSWORD, query } from "./postgres-server.js";

let shared: Promise<PostgresServer> | undefined;

/** `describe` for tests that need PostgreSQL. Without it they are skipped aloud, and in CI they fail. */
export function describeWithPostgres(name, tests) {
  if (!process.env.CI && !hasPostgres()) {
    // Vitest does not show what a skipped file prints through `console`.
    process.stderr.write(`SKIPPED, because PostgreSQL is not installed: ${name}\n`);
    return describe.skip(name, tests);
  }
  return describe(name, () => {
    afterAll(async () => {
      const server = await shared;
      shared = undefined;
      await server?.close();
    });
    tests();
  });
}

/** The URL of an empty database. The tests of one `describeWithPostgres` share its server, which is slow to make. */
export async function testDatabase(settings = "") {
  shared ??= PostgresServer.start();
  return (await shared).createDatabase(settings);
}

/** A PostgreSQL of the test's own, which it may kill and launch again. */
export async function testPostgres() {
  const server = await PostgresServer.start();
  onTestFinished(() => server.close());
  return server;
}
