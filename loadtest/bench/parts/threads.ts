import { TICK_HZ, TICK_MS } from "../../../shared/time/ticks.js";
import { figure, spreadText, table } from "../../report/format.js";
import { spreadOf } from "../../report/statistics.js";
import { type Part, type Settings, type Target, target } from "../part.js";
import { doubtsAbout, runTrial, type Trial, trialLine } from "../trial.js";

const DEFAULT_PLAYERS = 2000;
const DEFAULT_SECONDS = 5;
/** The room, its send thread and the bots take about this many players' worth of two cores in real time. */
const PLAYERS_IN_REAL_TIME = 2000;
/** A server that sends fewer patches than this does less work, so its CPU passes nothing. */
const FULL_PATCH_HZ = 0.95 * TICK_HZ;
/** So does one whose followers have fallen behind. */
const MIN_CLOSE_SHARE = 0.9;

interface Side {
  readonly players: number;
  readonly sendThreads: number;
}

/** The game case without a send thread and with one. */
export const threads: Part = async (settings, progress) => {
  const { players = DEFAULT_PLAYERS } = settings;
  const sides = [0, 1].map((sendThreads) => ({ players, sendThreads }));
  const { ratio, ...result } = await compare(sides, settings, progress);
  const what = `game at ${figure(players)}, with a send thread / without`;
  return {
    ...result,
    targets: [
      ...ratio(`${what}: the room's thread`, "room", 0.5),
      ...ratio(`${what}: all threads`, "all", 1.15),
    ],
  };
};

/** The game case with a send thread, at two sizes. */
export const scaling: Part = async (settings, progress) => {
  const { large } = settings;
  const { players = Math.ceil(large / 10) } = settings;
  const sides = [players, large].map((count) => ({ players: count, sendThreads: 1 }));
  const { ratio, figures, text } = await compare(sides, settings, progress);
  const fit = (large * TICK_MS) / figures[1].room.median;
  const what = `game, the room's thread at ${figure(large)} / at ${figure(players)}`;
  return {
    figures,
    text: `${text}\nWorked out from CPU, ${figure(fit)} players fill the ${TICK_MS} ms of the room's thread.`,
    targets: ratio(what, "room", Number(((1.2 * large) / players).toFixed(2))),
  };
};

/** Both sides have their clocks slowed alike, by as much as the larger needs to send every patch. */
async function compare(sides: readonly Side[], settings: Settings, progress: (line: string) => void) {
  const { seconds = DEFAULT_SECONDS, warmUp, repeats, sdkBots } = settings;
  const slowdown = Math.ceil(sides[1].players / PLAYERS_IN_REAL_TIME);
  const runs = sides.map((): Trial[] => []);
  for (let seed = 1; seed <= repeats; seed++) {
    for (const [index, { players, sendThreads }] of sides.entries()) {
      const trial = await runTrial(
        {
          server: "ours-every-tick",
          workload: { name: "game", players },
          sdkBots,
          seed,
          sendThreads,
          slowdown,
        },
        { warmUpSeconds: warmUp * slowdown, seconds: seconds * slowdown },
      );
      const roomMs = figure(trial.server.roomCpuMsPerTick, 1);
      const line = [`${roomMs} ms on the room's thread`, trialLine(trial), ...doubtsAbout(trial.bots)].join(
        ", ",
      );
      progress(`${players} players, ${sendThreads} send threads, run ${seed} of ${repeats}: ${line}`);
      runs[index].push(trial);
    }
  }
  const figures = sides.map((side, index) => ({
    ...side,
    room: spreadOf(runs[index].map(({ server }) => server.roomCpuMsPerTick)),
    all: spreadOf(runs[index].map(({ server }) => server.cpuMsPerTick)),
    moving: spreadOf(runs[index].map(({ bots }) => bots.movingShare * 100)),
    close: spreadOf(runs[index].map(({ server }) => server.keepingUpShare * 100)),
    rss: spreadOf(runs[index].map(({ server }) => server.rssMb)),
  }));
  const head = [
    slowdown > 1 ? `Clocks ${slowdown} times slower` : "In real time",
    "send threads",
    "room's thread, ms a tick",
    "all threads",
  ];
  const rows = figures.map(({ players, sendThreads, room, all, moving, close, rss }) => [
    `${figure(players)} players`,
    figure(sendThreads),
    ...[room, all].map((spread) => spreadText(spread, 1)),
    ...[moving, close, rss].map((spread) => spreadText(spread, 0)),
  ]);
  const keptUp = runs
    .flat()
    .every(
      ({ server }) => server.patchHz * slowdown >= FULL_PATCH_HZ && server.keepingUpShare >= MIN_CLOSE_SHARE,
    );
  return {
    figures,
    text: table([[...head, "time moving, %", "followers close, %", "RSS, MB"], ...rows]),
    ratio: (what: string, thread: "room" | "all", limit: number): Target[] =>
      target(what, figures[1][thread].median / figures[0][thread].median, "at most", limit).map((each) => ({
        ...each,
        met: each.met && keptUp,
      })),
  };
}
