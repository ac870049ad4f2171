import { t } from "@colyseus/schema";
import { type ActorOf, MapRoom } from "../../rooms/map-room.js";
import type { MapRoomClass } from "../../rooms/mount.js";
import { defineMapState, Entity } from "../../rooms/replication/state.js";
import { GRID_SIZE } from "../../shared/math/geometry.js";
import { nameFault } from "../../shared/protocol/name.js";
import { LOOK_COUNT, RENAME_MESSAGE } from "../../shared/protocol/page.js";
import { addFollowers, addWanderers } from "./wanderers.js";

const PageState = defineMapState(Entity.extend({ pageLook: t.uint16().optional() }, "PageEntity"));
type State = InstanceType<typeof PageState>;

/** Everyone in view is sent each new name, so a client may not change it as often as it may send. */
const RENAME_INTERVAL_MS = 500;
const BODY_RADIUS = 2.5;
const SPRINT_PACE = 1.6;
const DASH = { distance: 4 * GRID_SIZE, durationMs: 200, cooldownMs: 1200 };

export interface PageRoomOptions {
  /** Strolling NPCs on each map. */
  readonly wanderers: number;
  /** Adds followers to the wanderers, and gives the page's avatars a body, a sprint and a dash. */
  readonly bundled: boolean;
}

/** The room class of `truestep serve`. It lets the page's players keep their looks and change their names. */
export function pageRoom({ wanderers, bundled }: PageRoomOptions): MapRoomClass {
  return class PageRoom extends MapRoom<State> {
    override state = new PageState();
    /** The latest name of each player who has just been renamed. */
    readonly #latestNames = new Map<ActorOf<State>, string>();

    override onReady(): void {
      const { host } = this.engine;
      const speed = host.speedOn(this.map);
      addWanderers(this, wanderers, speed);
      if (bundled && wanderers > 0) addFollowers(this, speed);
      this.onMessage(RENAME_MESSAGE, ({ sessionId }, given: unknown) => {
        const player = this.actors.get(sessionId);
        const name = typeof given === "string" ? given.trim() : "";
        if (player && name && !nameFault(name, host.limits.maxNameLength)) this.#rename(player, name);
      });
    }

    override onEnter(player: ActorOf<State>, { pageLook }: Readonly<Record<string, unknown>>): void {
      // Other clients, such as bots and the stock SDK, plan their moves for a point.
      if (typeof pageLook !== "number" || !Number.isSafeInteger(pageLook)) return;
      player.entity.pageLook = Math.abs(pageLook) % LOOK_COUNT;
      if (!bundled) return;
      if (player.radius === 0) player.setRadius(BODY_RADIUS);
      player.setMaxPace(SPRINT_PACE);
      player.allowDash(DASH);
    }

    #rename(player: ActorOf<State>, name: string): void {
      const resting = this.#latestNames.has(player);
      this.#latestNames.set(player, name);
      if (resting) return;
      this.engine.players.rename(player.id, name);
      this.clock.setTimeout(() => {
        const latest = this.#latestNames.get(player) ?? name;
        this.#latestNames.delete(player);
        if (latest !== name) this.#rename(player, latest);
      }, RENAME_INTERVAL_MS);
    }
  };
}
