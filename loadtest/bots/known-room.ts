import { type Ground, Grounds } from "../../shared/map/ground.js";
import { distance, type Point } from "../../shared/math/geometry.js";
import type { Pong } from "../../shared/protocol/control.js";
import { decodeCellChanges, decodeMapInfo, type MapInfo } from "../../shared/protocol/map-info.js";
import { type OwnState, profileOf } from "../../shared/protocol/own-state.js";
import { decodeTerrainInfo } from "../../shared/protocol/terrain-info.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { SIGHT_UNITS } from "./game-moves.js";
import type { Walker } from "./walker.js";

const PING_INTERVAL_MS = 250;
const CLOCK_SAMPLES = 8;

/** What the bots in one room know of it together, so that each need not keep a map and a clock. */
export class KnownRoom {
  map: MapInfo | undefined;
  /** The latest tick that a reply has named. */
  latestTick = -1;
  readonly walkers = new Set<Walker>();
  #grounds: Grounds | undefined;
  #nextPingMs = 0;
  readonly #offsetsTicks: number[] = [];
  #offsetTicks = Number.NaN;
  readonly #tickMs: number;

  /** `slowdown` is how many times slower than real time the room's clock runs. */
  constructor(slowdown = 1) {
    this.#tickMs = TICK_MS * slowdown;
  }

  /** The room's time when a message sent at `nowMs` arrives. NaN before the first Pong. */
  tickAt(nowMs: number): number {
    return nowMs / this.#tickMs + this.#offsetTicks;
  }

  /** Whether the caller should send the room's next Ping. */
  takePingTurn(nowMs: number): boolean {
    if (nowMs < this.#nextPingMs) return false;
    this.#nextPingMs = nowMs + PING_INTERVAL_MS;
    return true;
  }

  /** Pings carry the millisecond at which they were sent. The one that was delayed least sets the clock. */
  hearPong({ echo, tick }: Pong): void {
    if (this.#offsetsTicks.push(tick - echo / this.#tickMs) > CLOCK_SAMPLES) this.#offsetsTicks.shift();
    this.#offsetTicks = Math.min(...this.#offsetsTicks);
  }

  hearMap(payload: Uint8Array): void {
    if (this.map) return;
    const decoded = decodeMapInfo(payload);
    if (decoded.ok) this.map = decoded.map;
  }

  hearTerrain(payload: Uint8Array): void {
    if (!this.map || this.map.terrain) return;
    const decoded = decodeTerrainInfo(payload, this.map.grid);
    if (decoded.ok) this.map = { ...this.map, terrain: decoded.terrain };
  }

  /** The map as a bot with that body and those factors meets it. Call it once the map is known. */
  groundFor(own: OwnState): Ground {
    const { grid, terrain } = this.map as MapInfo;
    this.#grounds ??= new Grounds(grid, terrain, this.map);
    return this.#grounds.for(profileOf(own, terrain));
  }

  /** Any other bot that could be seen from there. */
  walkerNear(point: Point, except: Walker | undefined): Walker | undefined {
    for (const walker of this.walkers)
      if (walker !== except && distance(walker.destination, point) < SIGHT_UNITS / 2) return walker;
    return undefined;
  }

  hearCellChanges(payload: Uint8Array): void {
    const decoded = decodeCellChanges(payload);
    if (decoded.ok) for (const { x, y, blocked } of decoded.changes) this.map?.grid.setBlocked(x, y, blocked);
  }
}
