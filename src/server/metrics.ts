import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Counters } from "../../rooms/base/counters.js";
import type { RunningRoom, WorldHost } from "../../rooms/world/host.js";
import type { AddressLimits } from "./addresses.js";
import { isStoreFailing, partsOf } from "./health.js";

const TICK_BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1, 0.25];

/** Prometheus metrics for this process. Labels are only map names and fixed words, never a user's text. */
export function createMetrics(host: WorldHost, addresses: AddressLimits): Registry {
  const registry = new Registry();
  const registers = [registry];

  const tickSeconds = new Histogram({
    name: "truestep_tick_seconds",
    help: "Time that a tick takes, sending included",
    labelNames: ["map"],
    buckets: TICK_BUCKETS_SECONDS,
    registers,
  });
  host.observers.push({
    ticked: (room, durationMs) => tickSeconds.observe({ map: room.map.name }, durationMs / 1000),
  });

  const total = (
    name: string,
    help: string,
    read: (counters: Counters) => number | Record<string, number>,
  ): Counter =>
    new Counter({
      name: `truestep_${name}_total`,
      help,
      labelNames: ["map", "reason"],
      registers,
      collect(): void {
        this.reset();
        for (const [map, counters] of host.counters) {
          const value = read(counters);
          if (typeof value === "number") this.inc({ map }, value);
          else for (const [reason, count] of Object.entries(value)) this.inc({ map, reason }, count);
        }
      },
    });
  total("ticks", "Ticks run", ({ ticks }) => ticks);
  total("tick_overruns", "Ticks that ended after the next was due", ({ overruns }) => overruns);
  total("sent_bytes", "Bytes of state, replies and control messages sent", ({ bytesSent }) => bytesSent);
  total("received_bytes", "Bytes of messages received", ({ bytesReceived }) => bytesReceived);
  total("replies", "Replies to MoveReq and PathClaim", ({ replies }) => replies);
  total("disconnections", "Clients dropped for breaking a limit", ({ disconnections }) => disconnections);
  total("instances_opened", "Instances opened on this process", ({ instancesOpened }) => instancesOpened);
  total(
    "instance_failures",
    "Instances that could not be opened",
    ({ instanceFailures }) => instanceFailures,
  );

  new Gauge({
    name: "truestep_instances",
    help: "Instances that are open",
    labelNames: ["map"],
    registers,
    collect(): void {
      for (const map of host.mapNames) this.set({ map }, 0);
      for (const { map, instance } of host.rooms) if (instance !== undefined) this.inc({ map: map.name });
    },
  });

  new Counter({
    name: "truestep_address_refusals_total",
    help: "Requests, joins and connections turned away by a limit on their address",
    labelNames: ["limit"],
    registers,
    collect(): void {
      this.reset();
      for (const [limit, count] of Object.entries(addresses.refusals)) this.inc({ limit }, count);
    },
  });

  new Gauge({
    name: "truestep_failing",
    help: "1 while this part keeps players from joining",
    labelNames: ["part"],
    registers,
    collect(): void {
      for (const { part, failing } of partsOf(host)) this.set({ part }, Number(failing));
    },
  });
  new Counter({
    name: "truestep_failures_total",
    help: "Failures of the player store, of matchmaking, and of rooms to open",
    labelNames: ["part"],
    registers,
    collect(): void {
      this.reset();
      for (const { part, failureCount } of partsOf(host)) this.inc({ part }, failureCount);
    },
  });

  /** A map's instances all have channel 0, and so make one series. */
  const perRoom = (
    name: string,
    help: string,
    read: (room: RunningRoom) => number,
    combine = (a: number, b: number): number => a + b,
  ): Gauge =>
    new Gauge({
      name: `truestep_${name}`,
      help,
      labelNames: ["map", "channel"],
      registers,
      collect(): void {
        this.reset();
        const values = new Map<string, number>();
        for (const room of host.rooms) {
          const key = `${room.channel} ${room.map.name}`;
          const value = combine(values.get(key) ?? 0, read(room));
          values.set(key, value);
          this.set({ map: room.map.name, channel: room.channel }, value);
        }
      },
    });
  perRoom("players", "Players on the map", ({ zone }) => zone.viewers.length);
  perRoom("npcs", "NPCs on the map", ({ zone }) => zone.actors.size - zone.viewers.length);
  perRoom(
    "patch_interval_ticks",
    "Ticks between patches; above 1 when overloaded",
    (room) => room.patchIntervalTicks,
    Math.max,
  );

  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      collect(): void {
        this.set(read());
      },
    });
  gauge("truestep_store_failing", "1 while players cannot be loaded, claimed or saved", () =>
    Number(isStoreFailing(host)),
  );
  gauge(
    "truestep_differing_maps",
    "Maps of which another process has a different version",
    () => host.membership.directory.differingMaps.length,
  );
  gauge("process_resident_memory_bytes", "Resident memory", () => process.memoryUsage.rss());
  gauge("nodejs_heap_size_used_bytes", "JavaScript heap in use", () => process.memoryUsage().heapUsed);
  return registry;
}
