import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
export const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
export const NO_CHROMIUM = "Chromium was not found: put it on PATH, or set CHROMIUM to its path";

export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
  return process.env.CHROMIUM || candidates.find((path) => existsSync(path));
}
