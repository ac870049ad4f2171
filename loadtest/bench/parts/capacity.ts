import { TICK_MS } from "../../../shared/time/ticks.js";
import { troublesOf } from "../../bots/tally.js";
import { figure, percent, table } from "../../report/format.js";
import { BOTS_SATURATED } from "../../report/summary.js";
import { type Part, type Settings, type Target, target } from "../part.js";
import type { ServerName } from "../servers/names.js";
import { runTrial, type Trial, trialLine } from "../trial.js";
import type { CaseName, Workload } from "../workload.js";
import { type Capacity, type InTurn, searchCapacity, takingTurns } from "./capacity-search.js";

const DEFAULT_SERVERS: readonly ServerName[] = ["baseline", "ours-every-tick", "ours"];
const DEFAULT_SECONDS = 6;
const DEFAULT_CASES: readonly CaseName[] = ["game", "clicks"];
/** Where a search with no game starts. */
const FIRST_PLAYERS: Record<ServerName, number> = {
  baseline: 400,
  "ours-every-tick": 3000,
  ours: 6000,
  floor: 3000,
  "floor-wire": 3000,
};
const MIN_HZ = 19.9;
/** Allows the odd late tick to share its patch with the next, as a p99 allows the odd slow one. */
const MIN_PATCH_HZ = 19.5;
/** A request may wait a tick to be read and another to be judged, and is answered at the end of that. */
const PROMPT_REPLY_MS = 3 * TICK_MS;
/** Bots that stand waiting for a slow server, or followers that lag, are a lighter load than the one asked for. */
const MIN_MOVING_SHARE = 0.9;
/** Overload handling backs off one step a second, and has to have done so before it is judged. */
const ADAPT_SECONDS = 2;

interface Step {
  readonly players: number;
  readonly shortfalls: readonly string[];
  /** None if the bots could not all join. */
  readonly trial?: Trial;
}

interface ServerCapacity extends Capacity {
  readonly name: CaseName;
  readonly server: ServerName;
  readonly steps: readonly Step[];
}

/** Why a server did not hold its load; empty if it did. Only overload handling may thin out patches. */
function shortfallsOf(name: ServerName, { server, bots }: Trial): string[] {
  const checks: [boolean, string][] = [
    [server.hz >= MIN_HZ, `under ${MIN_HZ} Hz`],
    [bots.movingShare >= MIN_MOVING_SHARE, `moving ${percent(bots.movingShare)} of the time`],
    [!(server.keepingUpShare < MIN_MOVING_SHARE), "followers fell behind"],
  ];
  if (name === "ours") {
    checks.push([bots.replyMs.p99 <= PROMPT_REPLY_MS, `reply p99 over ${PROMPT_REPLY_MS} ms`]);
  } else {
    checks.push([server.tickP99Ms <= TICK_MS, `tick p99 over ${TICK_MS} ms`]);
    checks.push([server.patchHz >= MIN_PATCH_HZ, "not a patch every tick"]);
  }
  return [...checks.flatMap(([met, shortfall]) => (met ? [] : [shortfall])), ...troublesOf(bots)];
}

/** The most players on one map. Each step is a fresh server on a map sized for its count. */
export const capacity: Part = async (settings, progress) => {
  const results: ServerCapacity[] = [];
  const servers = settings.servers ?? DEFAULT_SERVERS;
  const inTurn = takingTurns();
  for (const name of settings.cases ?? DEFAULT_CASES) {
    const searches = servers.map((server) => search(name, server, settings, inTurn, progress));
    results.push(...(await Promise.all(searches)));
  }

  const playersOn = (name: CaseName, server: ServerName): number =>
    results.find((result) => result.name === name && result.server === server)?.players ?? Number.NaN;
  const overBaseline = (what: string, name: CaseName, server: ServerName, limit: number): Target[] => {
    const ratio = playersOn(name, server) / (playersOn(name, "baseline") || Number.NaN);
    return target(`${name}: players ${what}, ours / baseline`, ratio, "at least", limit);
  };
  return {
    figures: results,
    text: table([["Capacity", "players", "at that count", "fails at"], ...results.map(rowOf)]),
    targets: [
      ...overBaseline("at a patch every tick", "game", "ours-every-tick", 6),
      ...overBaseline("with overload handling", "clicks", "ours", 12),
    ],
  };
};

async function search(
  name: CaseName,
  server: ServerName,
  settings: Settings,
  inTurn: InTurn,
  progress: (line: string) => void,
): Promise<ServerCapacity> {
  const steps: Step[] = [];
  const found = await searchCapacity(
    async (players) => {
      const step = await inTurn(() => runStep(server, { name, players }, settings, steps.length + 1));
      const { trial, shortfalls } = step;
      steps.push(step);
      const verdict = shortfalls.length > 0 ? `failed (${shortfalls.join("; ")})` : "held";
      progress(
        `capacity, ${name}, ${server}, ${players} players: ${verdict}${trial ? `: ${trialLine(trial)}` : ""}`,
      );
      return { held: shortfalls.length === 0, load: trial?.server.cpuShare ?? Number.POSITIVE_INFINITY };
    },
    {
      start: settings.players ?? FIRST_PLAYERS[server] / (name === "game" ? 2 : 1),
      max: settings.maxPlayers,
      precision: settings.precision / 100,
    },
  );
  return { name, server, ...found, steps };
}

async function runStep(
  server: ServerName,
  workload: Workload,
  settings: Settings,
  seed: number,
): Promise<Step> {
  const { sdkBots, warmUp, seconds = DEFAULT_SECONDS } = settings;
  const { players } = workload;
  const timing = { warmUpSeconds: warmUp + (server === "ours" ? ADAPT_SECONDS : 0), seconds };
  try {
    const trial = await runTrial({ server, workload, sdkBots, seed }, timing);
    return { players, trial, shortfalls: shortfallsOf(server, trial) };
  } catch (error) {
    // Far past its capacity, a server may not even get everyone in.
    return { players, shortfalls: [(error as Error).message] };
  }
}

function rowOf({ name, server, players, failedAt, steps }: ServerCapacity): string[] {
  const last = (count: number | undefined): Step | undefined =>
    steps.findLast((step) => step.players === count);
  const best = last(players)?.trial;
  const failure = last(failedAt);
  const botsBusy =
    (failure?.trial?.bots.botCpuShare ?? 0) > BOTS_SATURATED ? ["the bots were the limit"] : [];
  return [
    `${name}, ${server}`,
    figure(players),
    best ? trialLine(best) : "-",
    failure
      ? `${figure(failure.players)}: ${[...failure.shortfalls, ...botsBusy].join("; ")}`
      : "above --max-players",
  ];
}
