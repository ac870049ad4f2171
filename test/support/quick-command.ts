// Most of a server's start is the loading of a thousand modules, and the tests start over a hundred servers.
// So `npm test` bundles the built command into one file, which Node loads from V8's code cache.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "vite";
import { launchServer, TRUESTEP_SCRIPT } from "../../loadtest/bots/server-process.js";

const LAUNCHER = `
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { createRequire, wrap } = require("node:module");
const { Script } = require("node:vm");
const [filename, cache] = [__dirname + "/bundle.cjs", __dirname + "/bundle.cache"];
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(wrap(readFileSync(filename, "utf8")), { filename, cachedData });
if (!cachedData) process.on("exit", () => writeFileSync(cache, script.createCachedData()));
script.runInThisContext()({}, createRequire(${JSON.stringify(TRUESTEP_SCRIPT)}), {}, filename, __dirname);
`;

/** Modules find the files beside them where they were. The entry's one `await` has to go, since this is CommonJS. */
const asIfInPlace = {
  name: "as-if-in-place",
  transform: {
    filter: { code: ["import.meta.", "await runProgram"] },
    handler: (code, file) =>
      code
        .replaceAll("import.meta.url", JSON.stringify(pathToFileURL(file).href))
        .replaceAll("import.meta.dirname", JSON.stringify(dirname(file)))
        .replace(/^#!.*/, "")
        .replace(/^await runProgram/m, "runProgram"),
  },
};

export async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "truestep-"));
  const output = {
    format: "cjs",
    entryFileNames: "bundle.cjs",
    codeSplitting: false,
    dynamicImportInCjs: false,
  };
  await build({
    configFile: false,
    logLevel: "error",
    publicDir: false,
    plugins: [asIfInPlace],
    ssr: { noExternal: true, external: ["@photostructure/sqlite"] },
    build: { ssr: TRUESTEP_SCRIPT, outDir: folder, rolldownOptions: { output } },
  });
  const script = join(folder, "truestep.cjs");
  writeFileSync(script, LAUNCHER);
  // The first run fills the cache with all that a start compiles.
  const first = launchServer(script, ["serve", "--port", "0"], { cwd: folder });
  await first.listening;
  await first.stop();
  project.provide("truestepScript", script);
  return () => rmSync(folder, { recursive: true });
}
