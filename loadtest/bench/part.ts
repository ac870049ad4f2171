import { figure, table } from "../report/format.js";
import type { ServerName } from "./servers/names.js";
import type { CaseName } from "./workload.js";

/** The flags. Where one is left out, each part has a default of its own. */
export interface Settings {
  readonly servers?: readonly ServerName[];
  readonly cases?: readonly CaseName[];
  readonly players?: number;
  readonly seconds?: number;
  readonly maps: number;
  readonly crowd: number;
  readonly large: number;
  readonly warmUp: number;
  readonly repeats: number;
  readonly maxPlayers: number;
  readonly precision: number;
  readonly churn: number;
  readonly sdkBots: number;
}

export const DEFAULT_PLAYERS = 1000;

/** A measured figure against the bound that Truestep aims for. */
export interface Target {
  readonly what: string;
  readonly value: number;
  readonly bound: "at most" | "at least";
  readonly limit: number;
  readonly met: boolean;
}

export interface PartResult {
  /** For the JSON. */
  readonly figures: unknown;
  readonly text: string;
  readonly targets: readonly Target[];
}

export type Part = (settings: Settings, progress: (line: string) => void) => Promise<PartResult>;

/** None if a figure that it needs was not measured. */
export function target(what: string, value: number, bound: Target["bound"], limit: number): Target[] {
  if (Number.isNaN(value)) return [];
  return [{ what, value, bound, limit, met: bound === "at most" ? value <= limit : value >= limit }];
}

export function targetsText(targets: readonly Target[]): string {
  const rows = targets.map(({ what, value, bound, limit, met }) => [
    what,
    figure(value, 3),
    `${bound} ${limit}`,
    met ? "pass" : "MISS",
  ]);
  return table([["Target", "measured", "bound", ""], ...rows]);
}
