import { Counters } from "../../../rooms/base/counters.js";
import { DEFAULT_AOI_BLOCK_CELLS, DEFAULT_MAX_REWIND_MS } from "../../../rooms/base/defaults.js";
import { resolveLimits } from "../../../rooms/base/limits.js";
import { createLog } from "../../../rooms/base/log.js";
import { PlainMapState } from "../../../rooms/replication/state.js";
import { Sessions, type SessionsOptions } from "../../../rooms/session/sessions.js";

/** A room's zone and sessions with no Colyseus room, no game and no clock: call `runTick` and `sendTick` yourself. */
export function socketlessZone(options: Pick<SessionsOptions, "map"> & Partial<SessionsOptions>): Sessions {
  const ignore = (): void => {};
  const served: Sessions = new Sessions({
    state: new PlainMapState(),
    aoiBlockCells: DEFAULT_AOI_BLOCK_CELLS,
    maxRewindMs: DEFAULT_MAX_REWIND_MS,
    log: createLog(),
    random: () => 0,
    limits: resolveLimits(),
    counters: new Counters(),
    nowMs: () => 0,
    time: { exactTick: () => served.zone.simulation.tick, patchIntervalTicks: 1 },
    events: {
      refused: ignore,
      changedCell: ignore,
      enteredPortal: ignore,
      dashed: ignore,
      arrived: ignore,
      reached: ignore,
      gaveUp: ignore,
      ticked: ignore,
    },
    ...options,
  });
  return served;
}
