import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { connect } from "../../../src/client/index.js";
import { packagePath } from "../../../src/package-root.js";
import { runTsc } from "../../support/doc-examples.js";

function git(...args: string[]): string {
  return execFileSync("git", args, { cwd: packagePath(), encoding: "utf8", stdio: "pipe" }).trim();
}

/** Why this copy of the project cannot have the commit, if it cannot. Throws if it ought to have it. */
export function whyUnavailable(commit: string): string | undefined {
  if (!existsSync(packagePath(".git"))) return "this folder is no git clone. Run the check in one";
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: packagePath() }).status === 0)
    return undefined;
  if (git("rev-parse", "--is-shallow-repository") === "true")
    return "this is a shallow clone without that commit. Run `git fetch --unshallow` first";
  throw new Error(`the history has no commit ${commit}; correct test/checks/released/releases.ts`);
}

/** Writes the commit's files to a new folder. */
export function exportCommit(commit: string, folder: string): void {
  mkdirSync(folder);
  const archive = join(folder, "source.tar");
  git("archive", "--output", archive, commit);
  execFileSync("tar", ["-xf", archive, "-C", folder]);
}

/** Builds the client library and the movement core of an exported commit. It runs on today's dependencies, so nothing is downloaded. */
export async function buildClient(folder: string): Promise<typeof connect> {
  symlinkSync(packagePath("node_modules"), join(folder, "node_modules"), "junction");
  // Its types were checked when it was released, and later compilers may be stricter.
  const config = {
    extends: "./tsconfig.json",
    include: ["src/client", "shared"],
    compilerOptions: { noCheck: true },
  };
  writeFileSync(join(folder, "tsconfig.client.json"), JSON.stringify(config));
  runTsc(folder, ["--project", "tsconfig.client.json"]);
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return (await import(pathToFileURL(join(folder, exports["./client"].default)).href)).connect;
}
