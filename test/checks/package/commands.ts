import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packagePath } from "../../../rooms/base/package-root.js";

const SINGLE_COPY = ["colyseus", "@colyseus/core", "@colyseus/schema", "@colyseus/sdk"];

export function run(cwd: string, command: string, ...args: string[]): string {
  try {
    return execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe", timeout: 600_000 });
  } catch (error) {
    const { stdout, stderr } = error as { stdout: string; stderr: string };
    throw new Error(`${command} ${args.join(" ")} failed: ${stdout} ${stderr}`);
  }
}

/** On Windows `npm` is a batch file, which cannot be run without a shell. */
export function npm(cwd: string, ...args: string[]): string {
  const script = process.env.npm_execpath;
  return script ? run(cwd, process.execPath, script, ...args) : run(cwd, "npm", ...args);
}

/** Builds and packs Truestep into a folder, and returns the tarball's path. */
export function pack(folder: string): string {
  npm(packagePath(), "run", "tarball", "--", folder);
  return join(folder, "truestep.tgz");
}

export function expectOneColyseus(folder: string): void {
  for (const name of SINGLE_COPY) {
    const copies = npm(folder, "ls", name, "--all", "--parseable").trim().split("\n");
    if (copies.length !== 1)
      throw new Error(`${name} is installed ${copies.length} times: ${copies.join(", ")}`);
  }
}
