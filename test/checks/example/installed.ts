import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { packagePath } from "../../../rooms/base/package-root.js";
import { npm, pack } from "../package/commands.js";

/** What running an example in place leaves behind. */
const LEFTOVERS = /^(node_modules|dist|truestep-data|package-lock\.json|.*\.tgz)$/;

/** Installs and builds a copy of an example outside the repository, and removes it afterwards. */
export async function withInstalled(example: string, use: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), `truestep-${example}-`));
  try {
    const filter = (path: string): boolean => !LEFTOVERS.test(basename(path));
    cpSync(packagePath(`examples/${example}`), folder, { recursive: true, filter });
    pack(folder);
    npm(folder, "install");
    npm(folder, "run", "build");
    await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
