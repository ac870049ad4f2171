import type { Client } from "@colyseus/core";
import { type SchemaType, schema, t } from "@colyseus/schema";
import type { PlayerStore } from "../../../rooms/players/player-store.js";
import type { Motion } from "../../../shared/movement/motion.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import { BaselineGame } from "../game/baseline-game.js";
import type { Stage } from "../workload.js";
import { BaselineMovement, Position } from "./baseline-movement.js";
import { PacedRoom, type RivalOptions } from "./paced-room.js";

const BaselineState = schema({ entities: t.map(Position).view() }, "BaselineState");

type Baseline = BaselineGame | BaselineMovement<SchemaType<typeof Position>>;

export function baselineFor(stage: Stage, store?: PlayerStore): Baseline {
  if (stage.workload.name === "game") return new BaselineGame(stage, store);
  return new BaselineMovement(stage, new BaselineState(), Position);
}

export class BaselineRoom extends PacedRoom {
  #game!: Baseline;

  override onCreate(options: RivalOptions): void {
    this.#game = baselineFor(options, options.store);
    this.state = this.#game.state;
    super.onCreate(options);
  }

  override onJoin(client: Client, { name }: { name: string }): void {
    this.#game.join(client, name);
  }

  override onLeave(client: Client): void {
    this.#game.leave(client);
  }

  protected motionOf(client: Client): Motion {
    return this.#game.motionOf(client);
  }

  protected receive(client: Client, type: RequestType, payload: Uint8Array): void {
    this.#game.receive(client, type, payload);
  }

  protected advance(ticks: number): void {
    this.#game.advance(ticks);
    this.broadcastPatch();
  }
}
