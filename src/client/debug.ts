import type { Point } from "../../shared/math/geometry.js";
import type { CellChange } from "../../shared/protocol/map-info.js";
import type { RequestType } from "../../shared/simulation/requests.js";
import type { NetworkConditions } from "./connection/bad-network.js";
import type { ConnectionManager } from "./connection/connection-manager.js";

/** What an overlay or a test wants to know and do. A game needs none of it. */
export class Debug {
  readonly #connection: ConnectionManager;
  #pathId = 0;

  /** @internal */
  constructor(connection: ConnectionManager) {
    this.#connection = connection;
  }

  /** Where the server's latest word puts the player, which is where others draw them. */
  get serverPosition(): Point {
    return (this.#connection.session.self ?? this.#connection.avatar).position;
  }

  /** @internal The cells that the game has closed or opened, before the player came too. */
  get changedCells(): Iterable<CellChange> {
    return this.#connection.session.changedCells.values();
  }

  get roundTripMs(): number {
    return this.#connection.session.clock.roundTripMs;
  }

  /** Since `connect`. */
  get bytesReceived(): number {
    return this.#connection.traffic.bytesReceived;
  }

  get bytesSent(): number {
    return this.#connection.traffic.bytesSent;
  }

  /** The tick at which a request sent now should start. */
  get tick(): number {
    return Math.floor(this.#connection.avatar.tick);
  }

  /** @internal The room's tick at which others are drawn now. */
  get viewTick(): number {
    return this.#connection.session.viewTick;
  }

  /** Makes the connection worse from now on, or with `undefined` leaves it alone again. */
  simulateNetwork(conditions: NetworkConditions | undefined): void {
    const { traffic, avatar } = this.#connection;
    const changeMs = (conditions?.roundTripMs ?? 0) - (traffic.conditions?.roundTripMs ?? 0);
    traffic.conditions = conditions;
    if (changeMs !== 0) avatar.onDelayChanged(changeMs);
  }

  /** Above every id given out or accepted so far. */
  nextPathId(): number {
    const accepted = this.#connection.avatar.lastPathId;
    if (accepted !== null && ((accepted - this.#pathId) | 0) > 0) this.#pathId = accepted;
    this.#pathId = (this.#pathId + 1) >>> 0;
    return this.#pathId;
  }

  /** Sends a request of your own making. Sending one past the library would put its count of replies off. */
  sendRequest(type: RequestType, payload: Uint8Array): void {
    if (this.#connection.online) this.#connection.avatar.request(type, payload, this.tick);
  }
}
