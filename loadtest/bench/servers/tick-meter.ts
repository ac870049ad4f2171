import { cpuMsSince, percentile, Trend, threadCpuMs } from "../../report/statistics.js";

export interface ServerFigures {
  /** Of the whole process and all its threads, sockets and garbage collection included. */
  readonly cpuMsPerTick: number;
  /** The share of the thread that runs the rooms. NaN but on Linux. */
  readonly roomCpuMsPerTick: number;
  readonly cpuShare: number;
  /** From the start of a tick's work until its patches are written. Reading requests falls outside. */
  readonly tickP50Ms: number;
  readonly tickP99Ms: number;
  readonly hz: number;
  /** Below `hz` when a late room runs several ticks for one patch, or overload handling holds patches. */
  readonly patchHz: number;
  readonly rssMb: number;
}

export const BYTES_PER_MB = 1024 * 1024;

/** Measures any of the servers in the same way. A full tick is the work for one or more due ticks. */
export class TickMeter {
  readonly #durationsMs: number[] = [];
  readonly #ticks = new Trend();
  #patches = 0;
  /** The figures cover whole full ticks: from the end of the first to the end of the last. */
  #first:
    | {
        readonly tick: number;
        readonly atMs: number;
        readonly cpu: NodeJS.CpuUsage;
        readonly roomCpuMs: number;
      }
    | undefined;
  #last = { ticks: 0, elapsedMs: 0, cpuMs: 0, roomCpuMs: 0 };

  note(tick: number, durationMs: number, patchIntervalTicks: number): void {
    const atMs = performance.now();
    this.#ticks.add((atMs - durationMs) / 1000, tick);
    const first = this.#first;
    if (!first) {
      this.#first = { tick, atMs, cpu: process.cpuUsage(), roomCpuMs: threadCpuMs() };
      return;
    }
    this.#durationsMs.push(durationMs);
    this.#patches += 1 / patchIntervalTicks;
    this.#last = {
      ticks: tick - first.tick,
      elapsedMs: atMs - first.atMs,
      cpuMs: cpuMsSince(first.cpu),
      roomCpuMs: threadCpuMs() - first.roomCpuMs,
    };
  }

  figures(): ServerFigures {
    const { ticks, elapsedMs, cpuMs, roomCpuMs } = this.#last;
    const hz = this.#ticks.slope;
    return {
      cpuMsPerTick: cpuMs / ticks,
      roomCpuMsPerTick: roomCpuMs / ticks,
      cpuShare: cpuMs / elapsedMs,
      tickP50Ms: percentile(this.#durationsMs, 50),
      tickP99Ms: percentile(this.#durationsMs, 99),
      hz,
      patchHz: (hz * this.#patches) / ticks,
      rssMb: process.memoryUsage.rss() / BYTES_PER_MB,
    };
  }
}

export type FullTickListener = TickMeter["note"];
