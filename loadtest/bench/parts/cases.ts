import { TICK_HZ } from "../../../shared/time/ticks.js";
import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import { type Part, type Settings, type Target, target } from "../part.js";
import type { ServerName } from "../servers/names.js";
import { doubtsAbout, runTrial, type Trial, trialLine } from "../trial.js";
import { CASES, type CaseName, type Workload } from "../workload.js";

/** With overload handling, the rush of joins could leave patches thinned out, which would be less work. */
const OURS: ServerName = "ours-every-tick";
const DEFAULT_PLAYERS = 1500;
const BASELINE_PLAYERS = 200;
/** A whole number of the intervals at which players are saved. */
const DEFAULT_SECONDS = 6;
const RECOVERY_SECONDS = 10;
const GAME_CPU_LIMIT = 1.35;
const BYTES_LIMITS: Partial<Record<Workload["name"], number>> = { clicks: 1 / 4, routes: 1 / 8 };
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
  followersPercent: ["followers close, %", 0, ({ server }) => server.keepingUpShare * 100],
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

interface Match {
  readonly workload: Workload;
  readonly servers: readonly ServerName[];
}

interface CaseResult extends Workload {
  readonly columns: readonly Column[];
}

/** Each server under the same bots, in each case. */
export const cases: Part = async (settings, progress) => {
  const { seconds = DEFAULT_SECONDS, repeats, sdkBots } = settings;
  const matches = (settings.cases ?? CASES).flatMap((name) => matchesOf(name, settings));
  const runs = matches.map(({ servers }) => servers.map((): Trial[] => []));
  // All take turns, so that a slow spell of the machine falls on every case and server.
  for (let seed = 1; seed <= repeats; seed++) {
    for (const [match, { workload, servers }] of matches.entries()) {
      for (const [column, server] of servers.entries()) {
        const trial = await runTrial(
          { server, workload, sdkBots, seed },
          { warmUpSeconds: settings.warmUp, seconds, recoverySeconds: RECOVERY_SECONDS },
        );
        progress(
          `${workload.name} at ${workload.players}, ${server}, run ${seed} of ${repeats}: ${trialLine(trial)}`,
        );
        runs[match][column].push(trial);
      }
    }
  }
  const results = matches.map(({ workload, servers }, match) => ({
    ...workload,
    columns: servers.map((server, column) => columnOf(server, runs[match][column])),
  }));
  return { figures: results, text: results.map(caseText).join("\n\n"), targets: targetsOf(results) };
};

/** A baseline that drops patches does less work, so unless `--servers` names it, it gets a count that it can hold. */
function matchesOf(name: CaseName, { servers, players = DEFAULT_PLAYERS, crowd }: Settings): Match[] {
  const workload = { name, players: name === "crowd" ? crowd : players };
  if (servers) return [{ workload, servers }];
  const few = { name, players: Math.min(workload.players, BASELINE_PLAYERS) };
  return [
    { workload, servers: name === "game" ? [OURS] : [OURS, "floor"] },
    { workload: few, servers: [OURS, "baseline"] },
  ];
}

function targetsOf(results: readonly CaseResult[]): Target[] {
  const clicks = results.find(({ name }) => name === "clicks");
  const game = results.find(({ name }) => name === "game");
  const bytes = results.flatMap((result) => {
    const limit = BYTES_LIMITS[result.name];
    return limit ? ratioTarget("bytesPerClient", [result, OURS], [result, "baseline"], limit) : [];
  });
  return [
    ...ratioTarget("cpuMsPerTick", [game, OURS], [clicks, OURS], GAME_CPU_LIMIT),
    ...ratioTarget("cpuMsPerTick", [clicks, OURS], [clicks, "floor"], 1),
    ...bytes,
  ];
}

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

type Side = readonly [result: CaseResult | undefined, server: ServerName];

/** None unless both sides were measured. */
function ratioTarget(key: FigureName, ours: Side, rival: Side, limit: number): Target[] {
  const [above, below] = [ours, rival].map(([result, server]) => {
    const spreads = result?.columns.find((column) => column.server === server)?.spreads;
    const strained = spreads !== undefined && overloaded(spreads);
    const label = `${result?.name}, ${server}${strained ? " (overloaded)" : ""}`;
    return { median: spreads?.[key].median ?? Number.NaN, strained, label };
  });
  const label = `${ROWS[key][0]} at ${figure(ours[0]?.players ?? 0)}: ${above.label} / ${below.label}`;
  // Doing less of the work would flatter us, so it passes nothing.
  return target(label, above.median / below.median, "at most", limit).map((each) => ({
    ...each,
    met: each.met && !above.strained,
  }));
}
