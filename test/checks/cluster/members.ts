import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { CounterEvent } from "./counter-ledger.js";
import {
  type Audit,
  audit,
  type Footprint,
  type Halt,
  isSame,
  MOST_STALE_MS,
  machineNowMs,
  type Sighting,
} from "./ledger.js";
import type { Report, RoomReport } from "./member.js";
import { ReportFile } from "./report-file.js";
import { ServerProcess } from "./server-process.js";

export const SLOTS = [0, 1];
/** 20 s of walking. */
const TRAIL_LENGTH = 400;
/** For a signal to take effect. */
const SIGNAL_MS = 100;

interface Member {
  readonly process: number;
  readonly server: ServerProcess;
  readonly rooms: Map<string, RoomReport>;
  readonly reports: ReportFile<Report>;
}

/** The cluster's server processes, and all that they have reported. A slot keeps its port when its process is replaced. */
export class Members {
  readonly urls: string[] = [];
  readonly sightings: Sighting[] = [];
  readonly counterEvents: CounterEvent[] = [];
  /** Processes that ended without being told to. */
  readonly crashes: string[] = [];
  /** How many annexes a process that starts now has. */
  release = 0;
  duplicateRooms = 0;
  readonly #redisUrl: string;
  readonly #storeUrl: string;
  readonly #folder: string;
  readonly #logLevel: string;
  readonly #members: Member[] = [];
  readonly #halts: Halt[] = [];
  readonly #trails = new Map<string, Footprint[]>();
  #started = 0;

  constructor(redisUrl: string, storeUrl: string, folder: string, showLogs: boolean) {
    this.#storeUrl = storeUrl;
    this.#folder = folder;
    this.#redisUrl = redisUrl;
    this.#logLevel = showLogs ? "warn" : "silent";
  }

  /** Every room that a process has, whatever Redis says. */
  get rooms(): RoomReport[] {
    return this.#members.flatMap(({ rooms }) => [...rooms.values()]);
  }

  /** Also brings `sightings` and `rooms` up to date. */
  audit(): Audit {
    this.#readReports();
    return audit(this.sightings, this.#halts);
  }

  slotOf(process: number): number {
    return this.#members.findIndex((member) => member.process === process);
  }

  async start(slot: number): Promise<void> {
    const process = this.#started++;
    const port = this.urls[slot] ? new URL(this.urls[slot]).port : "0";
    const reportPath = join(this.#folder, `reports-${process}`);
    const reports = new ReportFile<Report>(reportPath);
    const args = [
      this.#redisUrl,
      this.#storeUrl,
      `${process}`,
      port,
      `${this.release}`,
      this.#logLevel,
      reportPath,
    ];
    const server = new ServerProcess(new URL("member.js", import.meta.url), args, (what) =>
      this.crashes.push(what),
    );
    this.#members[slot]?.reports.close();
    this.#members[slot] = { process, server, rooms: new Map(), reports };
    this.urls[slot] = await server.url;
  }

  cutOneConnection(slot: number): void {
    this.#members[slot].server.tell("cut");
  }

  async kill(slot: number): Promise<void> {
    const member = this.#members[slot];
    await Promise.all([member.server.kill(), this.#noteHalt(member)]);
    member.rooms.clear();
  }

  async freeze(slot: number, forMs: number): Promise<void> {
    const member = this.#members[slot];
    member.server.freeze();
    const [halt] = await Promise.all([this.#noteHalt(member), sleep(forMs)]);
    halt.wokeAtMs = machineNowMs();
    member.server.wake();
  }

  async stop(slot: number): Promise<void> {
    const { server, rooms } = this.#members[slot];
    await server.stop();
    this.#readReports();
    rooms.clear();
  }

  async killAll(): Promise<void> {
    await Promise.all(this.#members.map(({ server }) => server.kill()));
  }

  async #noteHalt(member: Member): Promise<Halt> {
    const atMs = machineNowMs();
    await sleep(SIGNAL_MS);
    this.#readReports();
    const trails = new Map(
      [...this.#trails].map(([playerId, trail]) => [playerId, [...trail].sort((a, b) => a.atMs - b.atMs)]),
    );
    const halt = { process: member.process, atMs, wokeAtMs: Number.POSITIVE_INFINITY, trails };
    this.#halts.push(halt);
    return halt;
  }

  #readReports(): void {
    const all = this.#members.flatMap((member) =>
      member.reports.readNew().map((report) => ({ member, report })),
    );
    all.sort((a, b) => timeOf(a.report) - timeOf(b.report));
    for (const { member, report } of all) this.#note(member, report);
  }

  #note({ rooms, process }: Member, report: Report): void {
    if ("sighting" in report) {
      this.sightings.push(report.sighting);
      this.#extendTrail(report.sighting, process);
    } else if ("counter" in report) {
      this.counterEvents.push(report.counter);
    } else if ("footprints" in report) {
      for (const footprint of report.footprints) this.#extendTrail(footprint, process);
    } else if ("room" in report && report.room.open) {
      if (this.rooms.some(({ channel }) => channel === report.room.channel)) this.duplicateRooms++;
      rooms.set(report.room.roomId, report.room);
    } else if ("room" in report) {
      rooms.delete(report.room.roomId);
    }
  }

  #extendTrail(footprint: Footprint, process: number): void {
    // A process that has woken may save a player once more, before it finds that they have to start again from the store.
    const halt = this.#halts.findLast((halt) => halt.process === process);
    if (halt && footprint.atMs >= halt.wokeAtMs && footprint.atMs <= halt.wokeAtMs + MOST_STALE_MS)
      halt.trails.get(footprint.playerId)?.push(footprint);
    const trail = this.#trails.get(footprint.playerId) ?? [];
    this.#trails.set(footprint.playerId, trail);
    if (!isSame(trail.at(-1), footprint) && trail.push(footprint) > TRAIL_LENGTH) trail.shift();
  }
}

function timeOf(report: Report): number {
  if ("footprints" in report) return report.footprints[0]?.atMs ?? 0;
  if ("counter" in report) return report.counter.atMs;
  return ("room" in report ? report.room : report.sighting).atMs;
}
