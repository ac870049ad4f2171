import { createServer } from "node:http";
import { matchMaker, type Server } from "@colyseus/core";
import type { Express } from "express";
import { resolveLimits } from "../../rooms/base/limits.js";
import { createLog, throttled } from "../../rooms/base/log.js";
import { systemClock } from "../../rooms/base/system-clock.js";
import { prepareForcedClose } from "../../rooms/colyseus/forced-close.js";
import { cancelUnusedSeats } from "../../rooms/colyseus/seats.js";
import { hasOwnOnAuth } from "../../rooms/matchmaking/identity.js";
import { type MountedWorld, mountWorld, type WorldOptions } from "../../rooms/mount.js";
import { type PlayerStore, TAKE_LOCK } from "../../rooms/players/player-store.js";
import type { WorldHost } from "../../rooms/world/host.js";
import { withDeadline } from "../../shared/time/clock.js";
import { DEFAULT_DATA_FOLDER, DEFAULT_HOST, DEFAULT_PORT } from "../defaults.js";
import { openRecorder } from "../recording/recorder.js";
import type { BuiltInStore } from "../store/built-in-store.js";
import { ifWhole, openRedisStore, openSqliteStore, openUrl } from "../store/open-store.js";
import { AddressLimits } from "./addresses.js";
import { ArtServer } from "./art-server.js";
import { connectCluster } from "./cluster.js";
import { checkNoSecretWasLeftOut, colyseusLogger, importColyseus } from "./colyseus-entry.js";
import { type HostOptions, loadEnvFiles, withEnvironment } from "./environment.js";
import { checkAddress, Exposure, hostNameOf, isLoopback } from "./forwarding.js";
import { createHttpApp } from "./http-app.js";
import { listen } from "./listen.js";
import { limitRequests } from "./request-limits.js";
import { stopOnSignals } from "./signals.js";
import { PacedTransport } from "./transport.js";

/** How long a stop waits for Colyseus, which waits for ever on a Redis that is away. */
const ROOMS_CLOSE_MS = 3000;

export interface ServerOptions
  extends HostOptions,
    Omit<WorldOptions, "store" | "openOnDemand" | "sendThreads"> {
  /** The oldest recordings in `record` are deleted to stay within this. 1 GiB by default. */
  readonly recordMaxBytes?: number;
  /** Lets the bundled page have the maps' visible layers and their images. By default, on loopback only. */
  readonly art?: boolean;
  /** Adds the game's own routes. They come before the bundled page, and so can replace it. */
  readonly express?: (app: Express) => void | Promise<void>;
  /** Whether to save and exit on SIGINT, SIGTERM, SIGHUP and SIGBREAK. On by default. */
  readonly handleSignals?: boolean;
}

export interface RunningServer extends Pick<MountedWorld, "deletePlayer" | "reloadMap"> {
  /** `http://HOST:PORT`. */
  readonly url: string;
  readonly port: number;
  /** For defining the game's other rooms. */
  readonly colyseus: Server;
  /** Disconnects everyone, saves them and frees the port. Rejects if they could not be saved. */
  close(): Promise<void>;
  /** @internal */
  readonly host: WorldHost;
  /** @internal */
  readonly art: ArtServer;
}

/** Builds and starts the whole server. Colyseus keeps global state, so a process runs one at a time. */
export async function startServer(given: ServerOptions): Promise<RunningServer> {
  loadEnvFiles();
  const options = withEnvironment(given);
  const { host: bindHost = DEFAULT_HOST, redis, trustProxy = [], publicAddress } = options;
  const log = throttled(options.log ?? createLog(), systemClock.nowMs);
  const limits = resolveLimits(options.limits);
  const nowMs = options.nowMs ?? systemClock.nowMs;
  const addresses = new AddressLimits(limits, trustProxy, nowMs);
  // Node would take it for every address, which an unset variable in a script must not bring about.
  if (bindHost === "") throw new RangeError("the host to listen on is empty");
  if (publicAddress) checkAddress("public address", publicAddress);
  for (const name of options.allowHosts ?? []) if (name) checkAddress("allowed host", name);
  if (redis && !publicAddress && ["0.0.0.0", "::"].includes(bindHost)) {
    throw new Error(
      `a cluster's process that listens on ${bindHost} needs a public address at which clients reach it`,
    );
  }

  // Undone last to first, on a failed start as on a stop.
  const undo: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= runAll(undo.reverse());
    return closing;
  };
  // A container's first process ignores a signal that it does not listen for. Until the start there is nobody to save.
  let hasStarted = false;
  const onSignal = async (): Promise<void> => (hasStarted ? close() : undefined);
  if (options.handleSignals ?? true) undo.push(stopOnSignals(onSignal, log));
  try {
    const { Server, JWT } = await importColyseus();
    const { http, port, authority } = await listen(bindHost, options.port ?? DEFAULT_PORT);
    const transport = new PacedTransport({
      limits,
      nowMs,
      onFlood: () => log.warn({}, "a flooding connection was closed"),
      allowWebSocket: (request) => addresses.allowWebSocket(request),
    });
    undo.push(() => {
      transport.terminateAll();
      http.closeAllConnections();
      return new Promise((resolve) => http.close(resolve));
    });
    http.on("connection", (socket) => addresses.allowSocket(socket) || socket.destroy());
    http.on("error", (err) => log.error({ err }, "a connection could not be accepted"));

    const store = await openStore(options);
    undo.push(() => store.close());
    await store[TAKE_LOCK]?.();

    const observers = [...(options.observers ?? [])];
    if (options.record !== undefined) {
      const recorder = await openRecorder({ folder: options.record, maxBytes: options.recordMaxBytes, log });
      undo.push(() => recorder.close());
      observers.push(recorder);
    }

    const cluster = redis ? await connectCluster(redis, publicAddress || authority) : undefined;
    undo.push(() => cluster?.close());

    let world: MountedWorld | undefined;
    const colyseus = new Server({
      ...(cluster?.options ?? { publicAddress }),
      transport: transport.attachToServer(http),
      logger: colyseusLogger(log),
      greet: false,
      gracefullyShutdown: false,
    });
    undo.push(async () => {
      const rooms = [...(world?.host.rooms ?? [])].flatMap(
        ({ roomId }) => matchMaker.getLocalRoomById(roomId) ?? [],
      );
      for (const room of rooms) cancelUnusedSeats(room);
      const forcedCloses = rooms.map(prepareForcedClose);
      await withDeadline(systemClock, colyseus.gracefullyShutdown(false), ROOMS_CLOSE_MS, "a room").catch(
        (err) => {
          log.warn({ err }, "stopping without waiting for every room to close");
          return Promise.allSettled(forcedCloses.map((closeRoom) => closeRoom()));
        },
      );
      await world?.close();
    });
    const hasSecret = Boolean(JWT.settings.secret || process.env.JWT_SECRET);
    const hasOwnAuth = options.room !== undefined && hasOwnOnAuth(options.room);
    if (options.accounts === undefined && !hasSecret && !hasOwnAuth) checkNoSecretWasLeftOut();
    const accounts = options.accounts ?? (hasSecret && !hasOwnAuth);
    world = await mountWorld({ ...options, store, observers, accounts, openOnDemand: Boolean(redis) });
    const { host, deletePlayer } = world;

    const ownNames = [bindHost, ...(publicAddress ? [hostNameOf(publicAddress)] : [])];
    const guard = {
      exposure: new Exposure(!ownNames.every(isLoopback) || trustProxy.length > 0),
      password: options.monitorPassword,
      hostNames: [...ownNames, ...(options.allowHosts ?? []).map(hostNameOf)],
    };
    const art = new ArtServer(options.art, guard.exposure, log);
    art.load(host.maps.values());
    const reloadWalls = world.reloadMap;
    const reloadMap: MountedWorld["reloadMap"] = (map) => reloadWalls(map).then(() => art.load([map]));
    const app = await createHttpApp({
      host,
      addresses,
      guard,
      artRoutes: art.routes,
      addRoutes: options.express,
    });
    // This is Colyseus's way to start on a server that already listens. Its own routes would answer
    // beside our 503 meanwhile, so they are bound to a server that never listens.
    transport.server = createServer();
    await colyseus.serverless();
    transport.server = http;
    http.removeAllListeners("request").on("request", limitRequests(app, addresses, log));
    hasStarted = true;
    log.info({ store: (store as Partial<BuiltInStore>).description }, whoMayJoin(accounts, hasOwnAuth));
    return { url: `http://${authority}`, port, colyseus, close, host, art, deletePlayer, reloadMap };
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }
}

async function openStore({ store, redis, data = DEFAULT_DATA_FOLDER }: HostOptions): Promise<PlayerStore> {
  if (typeof store === "string") return ifWhole(await openUrl(store));
  return store ?? (redis ? openRedisStore(redis) : openSqliteStore(data));
}

function whoMayJoin(accounts: boolean, hasOwnAuth: boolean): string {
  if (accounts) return "started; accounts are on, and guests are refused";
  return hasOwnAuth
    ? "started; accounts are on through the game's onAuth, which may let guests in"
    : "started; accounts are off, and anyone may join as a guest";
}

/** Runs every step even when one fails, and then throws the first failure. */
async function runAll(steps: readonly (() => unknown)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const step of steps) {
    try {
      await step();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
