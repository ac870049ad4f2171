import { Command, InvalidArgumentError, Option } from "commander";
import type { LevelWithSilent } from "pino";
import { resolveLimits } from "../../rooms/base/limits.js";
import { createLog } from "../../rooms/base/log.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { systemClock } from "../../rooms/base/system-clock.js";
import { MAX_SEND_THREADS } from "../../rooms/wire/send-threads.js";
import { MAX_RADIUS } from "../../shared/map/profile.js";
import type { Steps } from "../../shared/map/steps.js";
import {
  DEFAULT_AOI_BLOCK_CELLS,
  DEFAULT_DATA_FOLDER,
  DEFAULT_HOST,
  DEFAULT_PORT,
  DEFAULT_SPEED,
} from "../defaults.js";
import { loadMaps, worldHints } from "../maps/load.js";
import { DEFAULT_RECORD_BYTES } from "../recording/recorder.js";
import { loadEnvFiles } from "../server/environment.js";
import {
  collect,
  type MapFlags,
  mapOptionsOf,
  numberWhere,
  positiveNumber,
  wholeNumber,
  withMapFlags,
} from "./arguments.js";
import { fillFromVariables } from "./variables.js";
import { MapWatcher, warningsOf } from "./watch-maps.js";

const BUNDLED_ENTRY = "town";
const BUNDLED_WANDERERS = 8;
const BYTES_PER_MB = 2 ** 20;
/** `startServer` looks at these flags' variables itself. */
const READ_BY_THE_SERVER = ["port", "data", "store"];

interface ServeFlags extends MapFlags {
  readonly port?: number;
  readonly host?: string;
  readonly speed?: number;
  readonly radius: number;
  readonly steps?: Steps;
  readonly solid?: boolean;
  readonly watch?: boolean;
  readonly data?: string;
  readonly store?: string;
  readonly redis?: string;
  readonly publicAddress?: string;
  readonly record?: string;
  readonly recordMaxMb: number;
  readonly entry?: string[];
  readonly art?: boolean;
  readonly wanderers?: number;
  readonly aoiBlock?: number;
  readonly sendThreads?: number;
  readonly limit?: Record<string, number>;
  readonly trustProxy?: string[];
  readonly allowHost?: string[];
  readonly logLevel: LevelWithSilent;
}

export function serveCommand(): Command {
  const limits = Object.entries(resolveLimits()).map(([name, value]) => `  ${name}=${value}`);
  return withMapFlags(new Command("serve"))
    .description("serve maps, or the bundled world")
    .argument("[maps...]", "files of maps or worlds, or folders of maps")
    .option(
      "--port <number>",
      `0 takes any free port (default: PORT, or ${DEFAULT_PORT})`,
      wholeNumber(0, 65535),
    )
    .option("--host <address>", `the address to listen on (default: ${DEFAULT_HOST})`)
    .option(
      "--speed <units>",
      `units a second; a cell is 8 units (default: ${DEFAULT_SPEED} times the cells per tile)`,
      positiveNumber,
    )
    .option(
      "--radius <units>",
      "half the side of everyone's square body",
      numberWhere((value) => value >= 0 && value <= MAX_RADIUS, `a number from 0 to ${MAX_RADIUS}`),
      0,
    )
    .option(
      "--steps <count>",
      "walk from centre to centre, in 4 or 8 directions",
      numberWhere((value) => value === 4 || value === 8, "4 or 8"),
    )
    .option("--solid", "players and NPCs stand in each other's way")
    .option("--watch", "reload a map when it is saved, with everyone still on it")
    .option("--data <dir>", `the folder of the player store (default: ${DEFAULT_DATA_FOLDER})`)
    .option("--store <url>", "keep players and rooms at this postgres:// or redis:// URL instead")
    .option(
      "--redis <url>",
      "join the cluster on this Redis, which is also the store unless --store is given",
    )
    .option("--public-address <host:port>", "where clients reach this process of a cluster")
    .option("--record <dir>", "record every room in this folder, for truestep replay")
    .option(
      "--record-max-mb <size>",
      "the oldest recordings are deleted to stay within this",
      positiveNumber,
      DEFAULT_RECORD_BYTES / BYTES_PER_MB,
    )
    .option(
      "--entry <map>",
      "a map or part on which new players may begin (repeatable; default: all)",
      collect,
    )
    .option("--art", "let the page have the maps' visible layers and images (default: on loopback only)")
    .option("--no-art", "keep them from it on loopback too")
    .option(
      "--wanderers <count>",
      `strolling NPCs on each map (default: 0; ${BUNDLED_WANDERERS} in the bundled world)`,
      wholeNumber(0, 10_000),
    )
    .option(
      "--aoi-block <cells>",
      `a client sees 3 by 3 blocks of this side (default: ${DEFAULT_AOI_BLOCK_CELLS} times the cells per tile)`,
      wholeNumber(1, 4096),
    )
    .option(
      "--send-threads <count>",
      "threads that write to the sockets; 0 is none (default: by players and spare cores)",
      wholeNumber(0, MAX_SEND_THREADS),
    )
    .option("--limit <name=value>", "set one of the limits below (repeatable)", collectLimit)
    .option(
      "--trust-proxy <address>",
      "believe X-Forwarded-For from this address or range (repeatable)",
      collect,
    )
    .option("--allow-host <name>", "a host name under which the monitor may be opened (repeatable)", collect)
    .addOption(
      new Option("--log-level <level>", "for the JSON log on stderr")
        .choices(["info", "warn", "error", "silent"])
        .default("info"),
    )
    .addHelpText(
      "after",
      [
        "\nLimits, with their defaults:",
        ...limits,
        "\nEnvironment, or the working folder's .env:",
        "  TRUESTEP_HOST and so on    one for each flag, which wins over it; lists have commas",
        "  TRUESTEP_MONITOR_PASSWORD  turns /monitor and /metrics on for public addresses",
        "  JWT_SECRET                 requires accounts, and turns guests off",
      ].join("\n"),
    )
    .hook("preAction", (command) => {
      loadEnvFiles();
      fillFromVariables(command, READ_BY_THE_SERVER);
    })
    .action(serve);
}

function collectLimit(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, name, value] = /^(\w+)=(\d+\.?\d*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must look like roomSize=500.");
  return { ...earlier, [name]: Number(value) };
}

async function serve(given: string[], flags: ServeFlags): Promise<void> {
  const bundled = given.length === 0;
  const paths = bundled ? [packagePath("maps")] : given;
  const loadOptions = await mapOptionsOf(flags);
  const readAtUnixMs = systemClock.unixMs();
  const maps = loadMaps(paths, loadOptions);
  if (bundled) maps.sort((a, b) => Number(b.name === BUNDLED_ENTRY) - Number(a.name === BUNDLED_ENTRY));
  const wanderers = flags.wanderers ?? (bundled ? BUNDLED_WANDERERS : 0);

  // Loaded only now, so that the other commands and --help start quickly.
  const { startServer } = await import("../server/start-server.js");
  const { pageRoom } = await import("../server/page-room.js");
  const server = await startServer({
    maps,
    room: pageRoom({ wanderers, bundled }),
    port: flags.port,
    host: flags.host,
    speed: flags.speed,
    radius: flags.radius,
    steps: flags.steps,
    solid: flags.solid,
    data: flags.data,
    store: flags.store,
    redis: flags.redis,
    publicAddress: flags.publicAddress,
    record: flags.record,
    recordMaxBytes: flags.recordMaxMb * BYTES_PER_MB,
    entries: flags.entry,
    art: flags.art,
    aoiBlockCells: flags.aoiBlock,
    sendThreads: flags.sendThreads,
    limits: flags.limit,
    trustProxy: flags.trustProxy,
    allowHosts: flags.allowHost,
    log: createLog(flags.logLevel),
  });
  for (const warning of warningsOf(maps)) console.error(warning);
  for (const hint of worldHints(paths)) console.error(`hint: ${hint}`);
  console.log(`listening on ${server.url}`);
  if (!flags.watch) return;
  const { reloadMap } = server;
  new MapWatcher({
    paths,
    maps,
    loadOptions,
    readAtUnixMs,
    clock: systemClock,
    reloadMap,
    filesOf: ({ name }) => server.art.filesOf(name),
    artFaultOf: ({ name }) => server.art.faultOf(name),
    print: console.error,
  }).start();
}
