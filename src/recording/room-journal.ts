import type { Log } from "../../rooms/base/log.js";
import type { GameMap } from "../../shared/map/game-map.js";
import type { Command } from "../../shared/simulation/commands.js";
import { REQUEST_KINDS } from "../../shared/simulation/requests.js";
import type { Journal, Simulation } from "../../shared/simulation/simulation.js";
import { takeSnapshot } from "../../shared/simulation/snapshot.js";
import { TICK_HZ, TICK_MS } from "../../shared/time/ticks.js";
import { positionChecksum } from "./checksum.js";
import { Output } from "./codec.js";
import { fileNameFor } from "./folder.js";
import { type EndReason, type RecordingRecord, recordCodec } from "./records.js";
import type { Spool, SpooledFile } from "./spool.js";

/** What a crash can lose. */
const BLOCK_TICKS = TICK_HZ;
/** The same when nothing happened but the passing of time. */
const IDLE_BLOCK_TICKS = 60 * TICK_HZ;
const BLOCK_BYTES = 256 * 1024;
const FILE_TICKS = 3600 * TICK_HZ;
const RETRY_TICKS = 5 * TICK_HZ;
/** How far the time reckoned from ticks may stray from the wall clock. */
const CLOCK_SLACK_MS = 100;

export interface JournalOptions {
  readonly room: {
    readonly roomId: string;
    readonly map: GameMap;
    readonly channel: number;
    readonly instance?: string;
  };
  readonly simulation: Simulation;
  readonly spool: Spool;
  readonly log: Log;
  readonly unixMs: () => number;
  /** The size at which to go on in another file. */
  readonly fileBytes: () => number;
}

/** Turns one room's inputs into a series of files. Whatever goes wrong in here, the room goes on. */
export class RoomJournal implements Journal {
  readonly #options: JournalOptions;
  readonly #output = new Output();
  #file: SpooledFile | undefined;
  #fileTick = 0;
  #blockTick = 0;
  /** The wall-clock time that the file so far implies for tick 0. */
  #originMs = 0;
  /** The latest ticks, which all ended with this checksum and are not yet in the output. */
  #run = { count: 0, checksum: 0 };
  /** After a failure, the tick at which to try again. */
  #retryTick: number | undefined;

  constructor(options: JournalOptions) {
    this.#options = options;
  }

  command(command: Command): void {
    this.#guard(() => {
      // A room in which nothing has happened has no file.
      if (!this.#file && this.#retryTick === undefined) this.#begin();
      if (!this.#file) return;
      this.#write(
        command.op === "request"
          ? { ...command, payload: REQUEST_KINDS[command.type].trim(command.payload) }
          : command,
      );
    });
  }

  stepped(): void {
    this.#guard(() => {
      const { simulation, log, room } = this.#options;
      if (this.#file?.failed) this.#pause();
      if (this.#file) {
        this.#noteTick();
        this.#sendIfDue(this.#file);
      } else if (this.#retryTick !== undefined && simulation.tick >= this.#retryTick && this.#begin()) {
        log.info({ map: room.map.name, tick: simulation.tick }, "recording resumes in a new file");
      }
    });
  }

  /** A file holds one map, so a reload ends it. */
  endMap(): void {
    this.#guard(() => this.#end("continued"));
  }

  beginMap(): void {
    this.#guard(() => {
      if (this.#retryTick === undefined && this.#options.simulation.world.size > 0) this.#begin();
    });
  }

  close(): void {
    this.#guard(() => this.#end("closed"));
  }

  #begin(): boolean {
    const { room, simulation, spool } = this.#options;
    if (spool.full) {
      this.#overloaded();
      return false;
    }
    const { map, channel, roomId } = room;
    const { width, height, origin, cells } = simulation.grid.base ?? map.grid;
    const { tick } = simulation;
    const { steps, sides } = simulation.grounds;
    const title = { unixMs: this.#options.unixMs(), map: map.name, channel };
    this.#file = spool.begin(
      fileNameFor({ ...title, tick }),
      [cells, map.terrain?.cells, sides?.cells].filter((layer) => layer !== undefined),
    );
    this.#retryTick = undefined;
    this.#fileTick = tick;
    this.#originMs = title.unixMs - tick * TICK_MS;
    this.#run = { count: 0, checksum: positionChecksum(simulation) };
    this.#write({
      op: "start",
      ...title,
      roomId,
      width,
      height,
      origin,
      flipped: simulation.doors.changes,
      terrainKinds: map.terrain?.kinds,
      steps,
      hasSides: sides && true,
      snapshot: takeSnapshot(simulation),
      checksum: this.#run.checksum,
    });
    if (room.instance !== undefined) this.#write({ op: "instance", instance: room.instance });
    this.#send(this.#file);
    return true;
  }

  #noteTick(): void {
    const { simulation } = this.#options;
    const unixMs = this.#options.unixMs();
    const originMs = unixMs - simulation.tick * TICK_MS;
    if (Math.abs(originMs - this.#originMs) > CLOCK_SLACK_MS) {
      // Ticks that an overloaded room has dropped count towards the next block too.
      this.#blockTick -= Math.max(0, originMs - this.#originMs) / TICK_MS;
      this.#originMs = originMs;
      this.#write({ op: "clock", unixMs });
    }
    const checksum = positionChecksum(simulation);
    if (checksum !== this.#run.checksum) {
      this.#endRun();
      this.#run.checksum = checksum;
    }
    this.#run.count++;
  }

  #sendIfDue(file: SpooledFile): void {
    const { simulation, spool, fileBytes } = this.#options;
    const idle = this.#output.length === 0;
    const ticks = simulation.tick - this.#blockTick;
    if (ticks < (idle ? IDLE_BLOCK_TICKS : BLOCK_TICKS) && this.#output.length < BLOCK_BYTES) return;
    if (spool.full) {
      this.#overloaded();
    } else if (file.recordBytes >= fileBytes() || (!idle && simulation.tick - this.#fileTick >= FILE_TICKS)) {
      this.#end("continued");
      this.#begin();
    } else {
      this.#send(file);
    }
  }

  #write(record: RecordingRecord): void {
    this.#endRun();
    recordCodec.write(this.#output, record);
  }

  #endRun(): void {
    if (this.#run.count > 0) recordCodec.write(this.#output, { op: "ticks", ...this.#run });
    this.#run.count = 0;
  }

  #send(file: SpooledFile): void {
    this.#endRun();
    this.#options.spool.write(file, this.#output.take());
    this.#blockTick = this.#options.simulation.tick;
  }

  #end(reason: EndReason): void {
    if (!this.#file) return;
    this.#write({ op: "end", reason, checksum: positionChecksum(this.#options.simulation) });
    this.#send(this.#file);
    this.#options.spool.finish(this.#file);
    this.#file = undefined;
  }

  #overloaded(): void {
    const { log, room, simulation } = this.#options;
    log.warn(
      { map: room.map.name, tick: simulation.tick },
      "the disk is too slow; a recording will have a gap",
    );
    this.#end("overloaded");
    this.#pause();
  }

  #pause(): void {
    if (this.#file) this.#options.spool.finish(this.#file);
    this.#file = undefined;
    this.#output.length = 0;
    this.#retryTick = this.#options.simulation.tick + RETRY_TICKS;
  }

  #guard(work: () => void): void {
    try {
      work();
    } catch (err) {
      this.#options.log.error(
        { err, map: this.#options.room.map.name },
        "recording failed; it will have a gap",
      );
      this.#pause();
    }
  }
}
