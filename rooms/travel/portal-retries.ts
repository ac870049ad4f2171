import type { Portal } from "../../shared/map/game-map.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import type { Sessions } from "../session/sessions.js";
import type { ZoneActor } from "../zone/zone-actor.js";

/** Longer than the client library goes without a ping. */
const AWAY_TICKS = 3 * TICK_HZ;

interface Retry {
  readonly portal: Portal;
  readonly failedAtTick: number;
  readonly travel: () => void;
}

/** A portal's transfer is called off if the client is away. If the player is still on it when back, it is made again. */
export class PortalRetries {
  readonly #sessions: Sessions;
  readonly #waiting = new Map<ZoneActor, Retry>();

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  /** Makes a portal's transfer, now and again as needed. `travel` resolves to whether it worked. */
  take(player: ZoneActor, portal: Portal, travel: () => Promise<boolean>): void {
    const before = this.#sessions.sessionOf(player);
    void travel().then((arrived) => {
      const { tick } = this.#sessions.zone.simulation;
      const session = this.#sessions.sessionOf(player);
      const wasThere = session && session === before && tick - session.heardAtTick < AWAY_TICKS;
      if (arrived || wasThere) return;
      this.#waiting.set(player, {
        portal,
        failedAtTick: tick,
        travel: () => this.take(player, portal, travel),
      });
    });
  }

  /** Call once a full tick. */
  update(): void {
    for (const [player, { portal, failedAtTick, travel }] of this.#waiting) {
      const stillOnIt = player.present && player.portal === portal;
      const isBack = (this.#sessions.sessionOf(player)?.heardAtTick ?? 0) > failedAtTick;
      if (!stillOnIt || isBack) this.#waiting.delete(player);
      if (stillOnIt && isBack) travel();
    }
  }
}
