import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const parent = fileURLToPath(new URL("../..", import.meta.url));
/** This file runs from `dist/rooms` when built, and from `rooms` under the test runner. */
const root = existsSync(join(parent, "package.json")) ? parent : join(parent, "..");

/** A path inside the installed package. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
