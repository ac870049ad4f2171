import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { killAtExit } from "../../../loadtest/bots/leftovers.js";
import { killChild } from "../../support/redis-server.js";
import type { CounterEvent } from "./counter-ledger.js";
import {
  type Audit,
  audit,
  type Footprint,
  type Halt,
  isSame,
  machineNowMs,
  type Sighting,
} from "./ledger.js";
import type { Report, RoomReport } from "./member.js";

export const SLOTS = [0, 1];
/** 20 s of walking. */
const TRAIL_LENGTH = 400;
/** For a halted process's last reports to be read. */
const REPORTS_MS = 300;

interface Member {
  readonly process: number;
  readonly child: ChildProcess;
  readonly rooms: Map<string, RoomReport>;
  running: boolean;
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
  readonly #logLevel: string;
  readonly #members: Member[] = [];
  readonly #halts: Halt[] = [];
  readonly #trails = new Map<string, Footprint[]>();
  #started = 0;

  constructor(redisUrl: string, showLogs: boolean) {
    this.#redisUrl = redisUrl;
    this.#logLevel = showLogs ? "warn" : "silent";
  }

  /** Every room that a process has, whatever Redis says. */
  get rooms(): RoomReport[] {
    return this.#members.flatMap(({ rooms }) => [...rooms.values()]);
  }

  audit(): Audit {
    return audit(this.sightings, this.#halts);
  }

  slotOf(process: number): number {
    return this.#members.findIndex((member) => member.process === process);
  }

  async start(slot: number): Promise<void> {
    const process = this.#started++;
    const port = this.urls[slot] ? new URL(this.urls[slot]).port : "0";
    const args = [this.#redisUrl, `${process}`, port, `${this.release}`, this.#logLevel];
    const child = fork(new URL("member.js", import.meta.url), args);
    killAtExit(child);
    const member: Member = { process, child, rooms: new Map(), running: false };
    this.#members[slot] = member;
    this.urls[slot] = await new Promise((resolve, reject) => {
      child.on("exit", (code) => {
        if (member.running) this.crashes.push(`a server process ended by itself, with code ${code}`);
        reject(new Error("a server process ended while starting"));
      });
      child.on("message", (report: Report) =>
        "url" in report ? resolve(report.url) : this.#note(member, report),
      );
    });
    member.running = true;
  }

  cutOneConnection(slot: number): void {
    const { child, running } = this.#members[slot];
    if (running) child.send("cut", () => {});
  }

  async kill(slot: number): Promise<void> {
    await this.#halt(slot, "SIGKILL");
    this.#members[slot].rooms.clear();
  }

  async freeze(slot: number, forMs: number): Promise<void> {
    const member = this.#members[slot];
    const [halt] = await Promise.all([this.#halt(slot, "SIGSTOP"), sleep(forMs)]);
    halt.wokeAtMs = machineNowMs();
    member.child.kill("SIGCONT");
    member.running = true;
  }

  async stop(slot: number): Promise<void> {
    const member = this.#members[slot];
    member.running = false;
    member.child.kill("SIGTERM");
    const [code] = await once(member.child, "close");
    member.rooms.clear();
    if (code !== 0) throw new Error(`a server process stopped with code ${code}`);
  }

  async killAll(): Promise<void> {
    await Promise.all(this.#members.map(({ child }) => killChild(child)));
  }

  async #halt(slot: number, signal: NodeJS.Signals): Promise<Halt> {
    const member = this.#members[slot];
    member.running = false;
    member.child.kill(signal);
    const atMs = machineNowMs();
    await sleep(REPORTS_MS);
    const trails = new Map(
      [...this.#trails].map(([playerId, trail]) => [playerId, [...trail].sort((a, b) => a.atMs - b.atMs)]),
    );
    const halt = { process: member.process, atMs, wokeAtMs: Number.POSITIVE_INFINITY, trails };
    this.#halts.push(halt);
    return halt;
  }

  /** Colyseus's metrics for PM2 come over the same channel. */
  #note({ rooms }: Member, report: Report): void {
    if ("sighting" in report) {
      this.sightings.push(report.sighting);
      this.#extendTrail(report.sighting);
    } else if ("counter" in report) {
      this.counterEvents.push(report.counter);
    } else if ("footprints" in report) {
      for (const footprint of report.footprints) this.#extendTrail(footprint);
    } else if ("room" in report && report.room.open) {
      if (this.rooms.some(({ channel }) => channel === report.room.channel)) this.duplicateRooms++;
      rooms.set(report.room.roomId, report.room);
    } else if ("room" in report) {
      rooms.delete(report.room.roomId);
    }
  }

  #extendTrail(footprint: Footprint): void {
    const trail = this.#trails.get(footprint.playerId) ?? [];
    this.#trails.set(footprint.playerId, trail);
    if (!isSame(trail.at(-1), footprint) && trail.push(footprint) > TRAIL_LENGTH) trail.shift();
  }
}
