// Builds and packs Truestep as truestep.tgz, in the given folder or this one. npm would put the version in the name.
import { execSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "truestep-"));
try {
  const env = { ...process.env, npm_config_pack_destination: scratch };
  execSync("npm pack --loglevel=error", { env, stdio: ["ignore", "pipe", "inherit"] });
  copyFileSync(join(scratch, readdirSync(scratch)[0]), join(process.argv[2] ?? ".", "truestep.tgz"));
} finally {
  rmSync(scratch, { recursive: true });
}
