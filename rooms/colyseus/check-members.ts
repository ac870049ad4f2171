import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PRIVATE_MEMBERS } from "./private-members.js";

/** Throws if an installed package lacks a private member that Truestep needs. Call it once Colyseus has its driver. */
export function checkPrivateMembers(): void {
  const faults = Object.entries(PRIVATE_MEMBERS).flatMap(([name, { inUse = () => true, members }]) => {
    const missing = inUse() ? Object.keys(members).filter((member) => !passes(members[member])) : [];
    return missing.length > 0 ? [`${withVersion(name)} lacks ${missing.join(", ")}`] : [];
  });
  if (faults.length === 0) return;
  const installed = ["@colyseus/core", "@colyseus/schema", "ws"].map(withVersion).join(", ");
  throw new Error(
    `Truestep cannot run on these versions (${installed}): ${faults.join("; ")}. ` +
      "Update truestep, or install the lowest versions that its package.json allows",
  );
}

function passes(probe: () => unknown): boolean {
  try {
    return Boolean(probe());
  } catch {
    return false;
  }
}

/** Most of these packages do not export their package.json, and in a bundle there is none. */
function withVersion(name: string): string {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const file = folders.map((folder) => join(folder, name, "package.json")).find((path) => existsSync(path));
  return file ? `${name} ${JSON.parse(readFileSync(file, "utf8")).version}` : name;
}
