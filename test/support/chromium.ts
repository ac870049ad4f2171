import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
/**
 * Each new window would spend a second of CPU on the address bar's hidden pages. This list replaces
 * Playwright's, so it also has those of Playwright's that keep Chromium off the network.
 */
const DISABLED_FEATURES = [
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "SpareRendererForSitePerProcess",
  "MediaRouter",
  "DialMediaRouteProvider",
  "OptimizationHints",
  "Translate",
  "HttpsUpgrades",
  "PaintHolding",
];
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  `--disable-features=${DISABLED_FEATURES.join(",")}`,
];
/** What Chromium logs of a server that is down, by the instant at which it went, and of a room that is gone. */
export const SERVER_DOWN =
  /net::ERR_(CONNECTION_\w+|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED_ENCODING)|status of (503|522)/;
export const NO_CHROMIUM = "Chromium was not found: put it on PATH, or set CHROMIUM to its path";

export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
  return process.env.CHROMIUM || candidates.find((path) => existsSync(path));
}
