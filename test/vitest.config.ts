import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { normalizePath, type Plugin } from "vite";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const root = normalizePath(fileURLToPath(new URL("..", import.meta.url)));

/** Node loads the build by itself. Through vitest, every call between two modules is slower. */
const importTheBuild: Plugin = {
  name: "import-the-build",
  enforce: "pre",
  resolveId(source, importer) {
    if (!importer || !/^\.\.\/.*\.js$/.test(source)) return;
    const file = posix.relative(root, posix.join(posix.dirname(importer), source));
    if (/^(shared|rooms|src|loadtest)\//.test(file)) return posix.join(root, "dist", file);
  },
};

/** Files that wait for other programs start first, so that those that compute fill the time. */
class WaitersFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const waits = ({ moduleId }: TestSpecification): number =>
      Number(
        /describeInChromium|describeWithRedis|describeWithPostgres|serveProcess|launchServer/.test(
          readFileSync(moduleId, "utf8"),
        ),
      );
    return (await super.sort(files)).sort((a, b) => waits(b) - waits(a));
  }
}

/** Each of their tests starts several servers or browser windows. `npm test` leaves them to `npm run test:full`. */
const MANY_PROCESSES = [
  "test/cli/first-process.test.ts",
  "test/cluster/{redis-faults,rolling-deploy}.test.ts",
  "test/colyseus/{monitor,reloading}.test.ts",
  "test/instances/cluster.test.ts",
  "test/store/{copy,postgres-faults,sqlite-faults}.test.ts",
  "test/web/{art,depth,fog,guests}.test.ts",
];

// Every Node process would parse these certificates as it starts, and no test leaves the machine.
delete process.env.NODE_EXTRA_CA_CERTS;
// A developer's own settings must not lead a test's server to their store.
for (const name of Object.keys(process.env)) if (/^(TRUESTEP_|PORT$)/.test(name)) delete process.env[name];

// `npm test` has the mode "quick" and `npm run test:full` has "full". Without either, tests import the source.
export default defineConfig(({ mode }) => ({
  plugins: mode === "quick" || mode === "full" ? [importTheBuild] : [],
  test: {
    root,
    include: ["test/**/*.test.ts"],
    exclude: mode === "quick" ? MANY_PROCESSES : [],
    globalSetup: mode === "quick" ? ["test/support/quick-command.ts"] : [],
    setupFiles: ["test/support/setup.ts"],
    server: { deps: { external: [/\/dist\/(shared|rooms|src|loadtest)\//] } },
    // A worker loads Colyseus once, and not once a file.
    isolate: false,
    // Most tests wait on real sockets and processes. But the drills have to keep up with real time.
    maxWorkers:
      mode === "full" ? Math.max(2, availableParallelism() - 1) : Math.min(3 * availableParallelism(), 16),
    sequence: { sequencer: WaitersFirst },
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}));
