import { TICK_HZ } from "../../../shared/time/ticks.js";
import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import { DEFAULT_PLAYERS, type Part, type Target, target } from "../part.js";
import type { ServerName } from "../servers/names.js";
import { doubtsAbout, runTrial, type Trial, trialLine } from "../trial.js";
import { CASES, type Workload } from "../workload.js";

const DEFAULT_SERVERS: readonly ServerName[] = ["ours", "baseline", "floor"];
const DEFAULT_SECONDS = 5;
const RECOVERY_SECONDS = 10;
const BYTES_LIMITS = { clicks: 1 / 4, routes: 1 / 8 };
/** Below this share of a patch every tick, a server's bytes and CPU are not those of the full work. */
const FULL_PATCH_RATE = 0.95;

type Row = readonly [label: string, decimals: number, read: (trial: Trial) => number];

const ROWS = {
  cpuMsPerTick: ["CPU a tick, ms", 2, ({ server }) => server.cpuMsPerTick],
  tickP50Ms: ["tick p50, ms", 1, ({ server }) => server.tickP50Ms],
  tickP99Ms: ["tick p99, ms", 1, ({ server }) => server.tickP99Ms],
  hz: ["Hz", 2, ({ server }) => server.hz],
  patchHz: ["patches a second", 1, ({ server }) => server.patchHz],
  replyP50Ms: ["reply p50, ms", 0, ({ bots }) => bots.replyMs.p50],
  replyP99Ms: ["reply p99, ms", 0, ({ bots }) => bots.replyMs.p99],
  bytesPerClient: ["bytes a client a second", 0, ({ bots }) => bots.bytesDown],
  rssMb: ["RSS, MB", 0, ({ server }) => server.rssMb],
  heapMb: ["heap after GC, MB", 0, ({ server }) => server.heapMb],
  requestsPerSecond: ["requests a second", 0, ({ bots }) => bots.repliesPerSecond],
  movingPercent: ["time moving, %", 0, ({ bots }) => bots.movingShare * 100],
  othersSeen: ["others seen", 0, ({ bots }) => bots.othersSeen],
  viewChecks: ["view checks", 0, ({ bots }) => bots.viewChecks],
  botCpuPercent: ["bots' CPU, % of a core", 0, ({ bots }) => bots.botCpuShare * 100],
} satisfies Record<string, Row>;
type FigureName = keyof typeof ROWS;

interface Column {
  readonly server: ServerName;
  readonly spreads: Record<FigureName, Spread>;
  readonly doubts: readonly string[];
  readonly runs: readonly Trial[];
}

interface CaseResult extends Workload {
  readonly columns: readonly Column[];
}

/** Each server under the same bots, in each case. */
export const cases: Part = async (settings, progress) => {
  const { servers = DEFAULT_SERVERS, seconds = DEFAULT_SECONDS, repeats, sdkBots } = settings;
  const results: CaseResult[] = [];
  const measure = async (workload: Workload, names: readonly ServerName[]): Promise<CaseResult> => {
    const runs = names.map((): Trial[] => []);
    // The servers take turns, so that a slow spell of the machine falls on them all.
    for (let seed = 1; seed <= repeats; seed++) {
      for (const [index, server] of names.entries()) {
        const trial = await runTrial(
          { server, workload, sdkBots, seed },
          { warmUpSeconds: settings.warmUp, seconds, recoverySeconds: RECOVERY_SECONDS },
        );
        progress(
          `${workload.name} at ${workload.players}, ${server}, run ${seed} of ${repeats}: ${trialLine(trial)}`,
        );
        runs[index].push(trial);
      }
    }
    const result = { ...workload, columns: names.map((server, index) => columnOf(server, runs[index])) };
    results.push(result);
    return result;
  };

  const targets: Target[] = [];
  for (const name of settings.cases ?? CASES) {
    const players = name === "crowd" ? settings.crowd : (settings.players ?? DEFAULT_PLAYERS);
    const result = await measure({ name, players }, servers);
    if (name === "crowd") continue;
    if (name === "clicks") targets.push(...ratioTarget(result, "CPU a tick", "cpuMsPerTick", "floor", 1.4));
    // A baseline that drops patches sends fewer bytes. A client sees as many others at any count of
    // players, so the bytes are then compared at half the count.
    const comparable =
      strainedIn(result).includes("baseline") && servers.includes("ours")
        ? await measure({ name, players: Math.ceil(players / 2) }, ["ours", "baseline"])
        : result;
    targets.push(
      ...ratioTarget(comparable, "bytes a client", "bytesPerClient", "baseline", BYTES_LIMITS[name]),
    );
  }
  return { figures: results, text: results.map(caseText).join("\n\n"), targets };
};

function columnOf(server: ServerName, runs: readonly Trial[]): Column {
  const entries = Object.entries(ROWS).map(([name, [, , read]]) => [name, spreadOf(runs.map(read))]);
  const spreads: Column["spreads"] = Object.fromEntries(entries);
  const doubts = runs.flatMap(({ bots }, index) =>
    doubtsAbout(bots).map((doubt) => `run ${index + 1}, ${doubt}`),
  );
  if (overloaded(spreads))
    doubts.push("overloaded: it sent fewer patches, so its CPU and bytes are lower than the full work's");
  return { server, spreads, doubts, runs };
}

function overloaded({ patchHz }: Column["spreads"]): boolean {
  return patchHz.median < TICK_HZ * FULL_PATCH_RATE;
}

function caseText({ name, players, columns }: CaseResult): string {
  const rows = Object.entries(ROWS).map(([key, [label, decimals]]) => [
    label,
    ...columns.map(({ spreads }) => spreadText(spreads[key as FigureName], decimals)),
  ]);
  return [
    table([[`${name}, ${figure(players)} players`, ...columns.map(({ server }) => server)], ...rows]),
    ...columns.flatMap(({ server, doubts }) => doubts.map((doubt) => `! ${server}: ${doubt}`)),
  ].join("\n");
}

function strainedIn({ columns }: CaseResult): ServerName[] {
  return columns.filter(({ spreads }) => overloaded(spreads)).map(({ server }) => server);
}

function ratioTarget(
  result: CaseResult,
  what: string,
  key: FigureName,
  rival: ServerName,
  limit: number,
): Target[] {
  const median = (of: ServerName): number =>
    result.columns.find(({ server }) => server === of)?.spreads[key].median ?? Number.NaN;
  const strained = strainedIn(result).filter((server) => server === "ours" || server === rival);
  const note = strained.length > 0 ? ` (overloaded: ${strained.join(", ")})` : "";
  const label = `${result.name} at ${figure(result.players)}${note}: ${what}, ours / ${rival}`;
  // Doing less of the work would flatter us, so it passes nothing.
  return target(label, median("ours") / median(rival), "at most", limit).map((each) => ({
    ...each,
    met: each.met && !strained.includes("ours"),
  }));
}
