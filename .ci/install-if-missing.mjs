// Lets `npm start` and `npm test` work alone in a fresh clone, and after a pull that changed the lock file.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const isInstalled = (folder, version) =>
  existsSync(`${folder}/package.json`) && read(`${folder}/package.json`).version === version;

const missing = Object.entries(read("package-lock.json").packages).some(
  ([folder, { version, optional }]) => folder !== "" && !optional && !isInstalled(folder, version),
);
if (missing) {
  console.error("Installing dependencies...");
  // Every binary that is needed comes inside its package, so no install script has to run.
  const install = "npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  process.exit(spawnSync(install, { shell: true, stdio: "inherit" }).status ?? 1);
}
