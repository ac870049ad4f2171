import { type Log, throttled } from "../../rooms/base/log.js";
import { systemClock } from "../../rooms/base/system-clock.js";
import type { RoomObserver, RunningRoom } from "../../rooms/world/host.js";
import { withDeadline } from "../../shared/time/clock.js";
import { RoomJournal } from "./room-journal.js";
import { Spool } from "./spool.js";

export const DEFAULT_RECORD_BYTES = 1024 * 2 ** 20;
const MAX_FILE_BYTES = 32 * 2 ** 20;
/** Files still being written cannot be deleted, so together they get only this share of the limit. */
const OPEN_FILES_SHARE = 1 / 4;
/** How long a stop waits for a disk that hangs. */
const CLOSE_TIMEOUT_MS = 5000;

export interface RecorderOptions {
  readonly folder: string;
  /** For all recordings in the folder, those of earlier runs included. */
  readonly maxBytes?: number;
  readonly log: Log;
  /** The wall clock. */
  readonly unixMs?: () => number;
}

export interface Recorder extends RoomObserver {
  /** Resolves when the blocks finished so far have been written, or given up. */
  drained(): Promise<void>;
  /** Ends every file. Call it after the rooms have closed, so that their last moments are in. */
  close(): Promise<void>;
}

/** Records every room that it is told of. Rejects if the folder cannot be used; later faults are only logged. */
export async function openRecorder(options: RecorderOptions): Promise<Recorder> {
  const { maxBytes = DEFAULT_RECORD_BYTES, unixMs = Date.now } = options;
  if (!(maxBytes > 0)) throw new RangeError(`the size limit for recordings must be above 0; got ${maxBytes}`);
  const log = throttled(options.log, () => performance.now());
  const spool = await Spool.open({ path: options.folder, maxBytes }, log).catch((cause: Error) => {
    throw new Error(`cannot record in ${options.folder}: ${cause.message}`, { cause });
  });
  const journals = new Map<RunningRoom, RoomJournal>();
  const fileBytes = (): number => Math.min(MAX_FILE_BYTES, (maxBytes * OPEN_FILES_SHARE) / journals.size);
  let closing = false;

  const closed = (room: RunningRoom): void => {
    journals.get(room)?.close();
    if (journals.delete(room)) room.zone.simulation.journal = undefined;
  };
  return {
    opened(room) {
      if (closing) return;
      const { simulation } = room.zone;
      const journal = new RoomJournal({ room, simulation, spool, log, unixMs, fileBytes });
      journals.set(room, journal);
      simulation.journal = journal;
    },
    reloading: (room) => journals.get(room)?.endMap(),
    reloaded: (room) => journals.get(room)?.beginMap(),
    closed,
    drained: () => spool.drained(),
    async close() {
      closing = true;
      for (const room of journals.keys()) closed(room);
      await withDeadline(systemClock, spool.drained(), CLOSE_TIMEOUT_MS, "the disk").catch((err) =>
        log.error({ err }, "the disk did not take the last of the recordings in time"),
      );
      // Not awaited, since a thread that is stuck on the disk does not end.
      void spool.close();
    },
  };
}
