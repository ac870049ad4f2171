import { statSync } from "node:fs";
import { parse } from "dotenv";
import type { PlayerStore } from "../../rooms/players/player-store.js";
import { MAX_SEND_THREADS } from "../../rooms/wire/send-threads.js";
import { readText } from "../maps/read-text.js";

/** The options of `startServer` that say where it runs. Each has a variable, which counts when it is left out. */
export interface HostOptions {
  /** 0 takes any free port. `PORT`, or else 2567, by default. */
  readonly port?: number;
  readonly host?: string;
  /** The folder of the SQLite player store. */
  readonly data?: string;
  /** A `postgres://` or `redis://` URL, or a store of the game's own, which the server closes. It wins over `data`. */
  readonly store?: string | PlayerStore;
  /** A Redis URL. Processes on one Redis form a cluster. Without `store`, they keep their players there. */
  readonly redis?: string;
  /** `HOST:PORT` or `HOST/PATH` at which clients reach this very process of a cluster. */
  readonly publicAddress?: string;
  /** A folder in which every room is recorded, for `truestep replay`. */
  readonly record?: string;
  /** Addresses or CIDR ranges of the proxies whose `X-Forwarded-For` is to be believed, besides loopback. */
  readonly trustProxy?: readonly string[];
  /** Host names under which the monitor may be opened. */
  readonly allowHosts?: readonly string[];
  /** For the monitor and the metrics. */
  readonly monitorPassword?: string;
  /** Threads that write to the sockets in place of the rooms' thread. 0 is none. By default, by players and spare cores. */
  readonly sendThreads?: number;
}

const PREFIX = "TRUESTEP_";

/**
 * Adds the working folder's `.env` files to the environment, which wins over them. Colyseus would load only the
 * first that it finds, and what it loads is undone: see `importColyseus`.
 */
export function loadEnvFiles(): void {
  for (const file of [`.env.${process.env.NODE_ENV || "development"}`, ".env"]) {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    for (const [name, value] of Object.entries(parse(readText(file)))) process.env[name] ??= value;
  }
}

export function variableOf(flag: string): string {
  return PREFIX + flag.toUpperCase().replaceAll("-", "_");
}

/** An empty variable counts as unset, since that is what a template leaves of one that nobody filled in. */
export function textOf(flag: string): string | undefined {
  return process.env[variableOf(flag)]?.trim() || undefined;
}

export function listOf(flag: string): string[] | undefined {
  return textOf(flag)
    ?.split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The options, with what they leave out taken from the environment. */
export function withEnvironment<Options extends HostOptions>(options: Options): Options {
  const redis = options.redis ?? textOf("redis");
  // A cluster does not use `data`, which would then only move its players from the store into Redis.
  const wantsFolder = options.data !== undefined && !redis;
  return {
    ...options,
    port: options.port ?? portFromEnvironment(),
    host: options.host ?? textOf("host"),
    data: options.data ?? textOf("data"),
    store: options.store ?? (wantsFolder ? undefined : textOf("store")),
    redis,
    publicAddress: options.publicAddress ?? textOf("public-address"),
    record: options.record ?? textOf("record"),
    trustProxy: options.trustProxy ?? listOf("trust-proxy"),
    allowHosts: options.allowHosts ?? listOf("allow-host"),
    monitorPassword: options.monitorPassword ?? textOf("monitor-password"),
    sendThreads: options.sendThreads ?? wholeNumberIn(variableOf("send-threads"), MAX_SEND_THREADS),
  };
}

function portFromEnvironment(): number | undefined {
  // Kubernetes sets TRUESTEP_PORT to the URL of a service that is named truestep.
  const portIn = (name: string): number | undefined =>
    process.env[name]?.trim().startsWith("tcp://") ? undefined : wholeNumberIn(name, 65535);
  return portIn(variableOf("port")) ?? portIn("PORT");
}

function wholeNumberIn(variable: string, most: number): number | undefined {
  const text = process.env[variable]?.trim();
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new RangeError(`${variable} is "${text}". It must be a whole number from 0 to ${most}`);
}
