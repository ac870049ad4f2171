// Lets `npm start` and `npm test` work alone in a fresh clone, and after a pull that changed the lock file.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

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
  const { status } = spawnSync(install, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

// npm sends signals to its shell, and Debian's sh passes none on, so the scripts replace it with `exec`.
// A shell without that word, such as cmd.exe, finds one of these on the PATH that npm gives it.
const execCommands = { "exec.cmd": "@%*\r\n", exec: '#!/bin/sh\nexec "$@"\n' };
for (const [name, text] of Object.entries(execCommands)) {
  const file = `node_modules/.bin/${name}`;
  try {
    if (!existsSync(file)) writeFileSync(file, text, { mode: 0o755 });
  } catch (error) {
    // Elsewhere the shell has its own, and node_modules may well be read-only.
    if (process.platform === "win32") throw error;
  }
}
