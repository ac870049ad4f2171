import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../src/package-root.js";
import { runTsc } from "./tsc.js";

function git(...args: string[]): string {
  return execFileSync("git", args, { cwd: packagePath(), encoding: "utf8", stdio: "pipe" }).trim();
}

/** Why this copy of the project cannot have the commit, if it cannot. Throws if it ought to have it. */
export function whyUnavailable(commit: string): string | undefined {
  if (!existsSync(packagePath(".git"))) return "this folder is no git clone. Run this in one";
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: packagePath() }).status === 0)
    return undefined;
  if (git("rev-parse", "--is-shallow-repository") === "true")
    return "this is a shallow clone without that commit. Run `git fetch --unshallow` first";
  throw new Error(`the history has no commit ${commit}; correct loadtest/released/releases.ts`);
}

/** Writes the commit's files to a new folder. */
export function exportCommit(commit: string, folder: string): void {
  mkdirSync(folder);
  const archive = join(folder, "source.tar");
  git("archive", "--output", archive, commit);
  execFileSync("tar", ["-xf", archive, "-C", folder]);
}

/** Compiles some folders of an exported commit. It runs on today's dependencies, so nothing is downloaded. */
export function compileCommit(folder: string, include: readonly string[]): void {
  symlinkSync(packagePath("node_modules"), join(folder, "node_modules"), "junction");
  // Its types were checked when it was released, and later compilers may be stricter.
  const config = { extends: "./tsconfig.json", include, compilerOptions: { noCheck: true } };
  writeFileSync(join(folder, "tsconfig.part.json"), JSON.stringify(config));
  runTsc(folder, ["--project", "tsconfig.part.json"]);
}

/** Imports one of the `exports` of a built copy of Truestep, such as `./client`. */
export function importEntry<Module>(folder: string, entry: string): Promise<Module> {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return import(pathToFileURL(join(folder, exports[entry].default)).href);
}
