import { type Client, Room } from "@colyseus/core";
import { DEFAULT_AOI_BLOCK_CELLS, DEFAULT_SPEED } from "../../../rooms/base/defaults.js";
import { stopPatchTimerAfterSimulationStarts } from "../../../rooms/colyseus/timers.js";
import type { PlayerStore } from "../../../rooms/players/player-store.js";
import { Pacer } from "../../../rooms/timing/pacer.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import type { Motion } from "../../../shared/movement/motion.js";
import { allowanceCap } from "../../../shared/movement/track.js";
import { decodeU32, encodePong } from "../../../shared/protocol/control.js";
import { encodeMapInfo } from "../../../shared/protocol/map-info.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeOwnState } from "../../../shared/protocol/own-state.js";
import { encodeTerrainInfo } from "../../../shared/protocol/terrain-info.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import type { Stage } from "../workload.js";
import type { FullTickListener } from "./tick-meter.js";

export interface RivalOptions extends Stage {
  readonly onFullTick: FullTickListener;
  /** Only in the game case. */
  readonly store?: PlayerStore;
}

/** A new player, standing on one of the spawns. */
export function motionAtSpawn(map: GameMap, random: Random, tick: number): Motion {
  const { x, y } = pick(map.spawns, random);
  const start = { ...cellCenter(x, y), tick, allowance: allowanceCap(DEFAULT_SPEED) };
  return { track: [start], speed: DEFAULT_SPEED, rooted: false, lastPathId: null };
}

export function sendMotion(client: Client, motion: Motion): void {
  const own = { motion, requestCount: 0, epoch: 0, teleported: false, radius: 0, factors: [] };
  client.sendBytes(MessageType.OwnState, encodeOwnState(own));
}

/** What the baseline and the floor share: Truestep's pacing, and the greeting and clock that bots need. */
export abstract class PacedRoom extends Room {
  protected tick = 0;
  protected options!: RivalOptions;
  readonly #pacer = new Pacer(() => performance.now(), false);

  protected abstract motionOf(client: Client): Motion;
  protected abstract receive(client: Client, type: RequestType, payload: Uint8Array): void;
  /** Runs the due ticks, of which `tick` is the last, and writes to the clients. */
  protected abstract advance(ticks: number): void;

  override onCreate(options: RivalOptions): void {
    this.options = options;
    this.autoDispose = false;
    const mapInfo = encodeMapInfo({ ...options.map, aoiBlockCells: DEFAULT_AOI_BLOCK_CELLS });
    const terrainInfo = options.map.terrain && encodeTerrainInfo(options.map.terrain);
    for (const type of [MessageType.MoveReq, MessageType.PathClaim])
      this.onMessageBytes(type, (client: Client, payload: Uint8Array) => this.receive(client, type, payload));
    this.onMessageBytes(MessageType.Hello, (client: Client) => {
      client.sendBytes(MessageType.MapInfo, mapInfo);
      if (terrainInfo) client.sendBytes(MessageType.TerrainInfo, terrainInfo);
      sendMotion(client, this.motionOf(client));
    });
    this.onMessageBytes(MessageType.Ping, (client: Client, payload: Uint8Array) => {
      const ping = decodeU32(payload);
      if (!ping.ok) return;
      const pong = { echo: ping.value, tick: this.#pacer.exactTick(), patchIntervalTicks: 1 };
      client.sendBytes(MessageType.Pong, encodePong(pong));
    });
    this.#scheduleTick();
    stopPatchTimerAfterSimulationStarts(this);
  }

  #scheduleTick(): void {
    this.setTimestep(() => this.#runDueTicks(), Math.max(1, Math.ceil(this.#pacer.msUntilNextTick())));
  }

  #runDueTicks(): void {
    const ticks = this.#pacer.takeDueTicks();
    if (ticks > 0) {
      const startedMs = performance.now();
      this.tick += ticks;
      this.advance(ticks);
      this.options.onFullTick(this.tick, performance.now() - startedMs, 1);
    }
    this.#scheduleTick();
  }
}
