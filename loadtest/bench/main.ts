import { availableParallelism, cpus } from "node:os";
import { Argument, Command, InvalidArgumentError } from "commander";
import { numberWhere, wholeNumber } from "../../src/cli/arguments.js";
import { runProgram } from "../../src/cli/run.js";
import { exitOnSignals } from "../bots/leftovers.js";
import { figure, jsonText } from "../report/format.js";
import { outputFile } from "../report/output-file.js";
import { type Settings, type Target, targetsText } from "./part.js";
import { capacity } from "./parts/capacity.js";
import { cases } from "./parts/cases.js";
import { idle } from "./parts/idle.js";
import { socketless, step } from "./parts/offline.js";
import { rejoin } from "./parts/rejoin.js";
import { shots } from "./parts/shots.js";
import { sight } from "./parts/sight.js";
import { soak } from "./parts/soak.js";
import { scaling, threads } from "./parts/threads.js";
import { tiles } from "./parts/tiles.js";
import { SERVERS } from "./servers/names.js";
import { CASES } from "./workload.js";

const PARTS = {
  cases,
  capacity,
  threads,
  scaling,
  socketless,
  step,
  idle,
  rejoin,
  sight,
  shots,
  soak,
  tiles,
};
type PartName = keyof typeof PARTS;
const DEFAULT_PARTS: readonly PartName[] = [
  "cases",
  "capacity",
  "threads",
  "scaling",
  "socketless",
  "step",
  "idle",
  "rejoin",
  "sight",
  "shots",
];

const HELP = `
Parts, with their defaults:
  cases       ours-every-tick, baseline and floor under the same bots: 1500 players (200 against the baseline), 6 s a run
  capacity    the most players on baseline, ours-every-tick and ours: game and clicks, 6 s a step
  threads     each thread's CPU with a send thread and without: game, 2000 players, 5 s a run
  scaling     the same with a send thread, at 1000 players and at 10000, with slowed clocks
  socketless  a tick without sockets, ours and the baseline's: clicks, 1000 players, 10 s of ticks
  step        World.stepAll against a bare loop: 1000 movers
  idle        the CPU of maps without players: 1000 maps, 5 s a run
  rejoin      how soon everyone is back after a restart: 2000 players, on 1 map and among 1000
  sight       the CPU with a sight each and with none: 1000 players on one map, and 50 rooms of ten, 6 s a run
  tiles       the CPU and bytes of solid players with steps, and of free ones: 1000 players, 6 s a run
  shots       the CPU with five shots in flight for each player and with none: 1000 players, 6 s a run
  soak        our memory while bots join and leave: 500 bots, 600 s

Cases:
  game    clicks, with hit points, a private bag and a follower each, terrain, hidden players and saved data
  clicks  a MoveReq on each arrival
  routes  a claim of several segments about every 5 s
  crowd   clicks, where all see each other

Servers:
  ours             Truestep with validation, storage and overload handling, on one thread
  ours-every-tick  the same without overload handling
  baseline         x and y every tick and a StateView a client, on Truestep's rules and AOI
  floor            no game: reads requests, and writes a small frame a client a tick
  floor-wire       the floor, writing as Truestep does

A figure is the median of the runs, with (least..greatest). Run nothing else meanwhile.`;

interface Flags extends Settings {
  readonly json?: boolean;
  readonly out?: string;
}

function listOf<Name extends string>(names: readonly Name[]): (text: string) => Name[] {
  return (text) => {
    const given = [...new Set(text.split(","))] as Name[];
    if (given.every((name) => names.includes(name))) return given;
    throw new InvalidArgumentError(`It must be some of ${names.join(",")}.`);
  };
}

async function bench(chosen: PartName[], { json, out, ...settings }: Flags): Promise<void> {
  const writeJson = out === undefined ? undefined : outputFile(out);
  exitOnSignals();
  const print = (text: string): void => void (json || console.log(`${text}\n`));
  const machine = { cpu: cpus()[0]?.model, cores: availableParallelism(), node: process.version };
  const report = { machine, settings, parts: {} as Record<string, unknown>, targets: [] as Target[] };
  const progress = (line: string): void => console.error(`[${figure(process.uptime())} s] ${line}`);

  print(`${machine.cores} cores of ${machine.cpu}, Node ${machine.node}`);
  for (const name of new Set(chosen.length > 0 ? chosen : DEFAULT_PARTS)) {
    const { figures, text, targets } = await PARTS[name](settings, progress);
    report.parts[name] = figures;
    report.targets.push(...targets);
    print(text);
    // After every part, so that a run that is cut short keeps what it has.
    writeJson?.(jsonText(report));
  }
  if (report.targets.length > 0) print(targetsText(report.targets));
  if (json) process.stdout.write(jsonText(report));
}

const playerCount = wholeNumber(2, 50_000);
const secondsFrom = (least: number) =>
  numberWhere((value) => value >= least && value <= 86_400, `a number from ${least} to 86400`);

await runProgram(
  new Command("bench")
    .description("measure Truestep against an ordinary Colyseus room, and against sockets alone")
    .addArgument(new Argument("[parts...]", "all but the soak if none is named").choices(Object.keys(PARTS)))
    .option("--servers <list>", "for cases and capacity", listOf(SERVERS))
    .option("--cases <list>", `for cases, capacity and socketless, of ${CASES.join(",")}`, listOf(CASES))
    .option("--players <count>", "for capacity, where the search starts", playerCount)
    .option("--crowd <count>", "players in the crowd case", playerCount, 500)
    .option("--large <count>", "the second size for scaling, socketless and step", playerCount, 10_000)
    .option("--maps <count>", "for idle and rejoin", wholeNumber(1, 10_000), 1000)
    .option("--seconds <number>", "how long a run is measured", secondsFrom(1))
    .option("--warm-up <seconds>", "walking before it is", secondsFrom(0), 4)
    .option("--repeats <count>", "runs of each measurement", wholeNumber(1, 100), 3)
    .option("--max-players <count>", "where the search for capacity stops", playerCount, 15_000)
    .option("--precision <percent>", "of that search", wholeNumber(1, 100), 10)
    .option("--churn <count>", "bots replaced a second in the soak", wholeNumber(1, 1000), 25)
    .option(
      "--sdk-bots <count>",
      "bots that use the stock SDK and check what they see",
      wholeNumber(0, 1000),
      10,
    )
    .option("--json", "print JSON in place of the tables")
    .option("--out <file>", "also write the JSON to a file")
    .addHelpText("after", HELP)
    .action(bench),
);
