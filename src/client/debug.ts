import type { Point } from "../../shared/math/geometry.js";
import type { RequestType } from "../../shared/protocol/messages.js";
import type { NetworkConditions } from "./connection/bad-network.js";
import type { Journey } from "./connection/connection-manager.js";
import type { Avatar } from "./prediction/avatar.js";

/** What an overlay or a test wants to know and do. A game needs none of it. */
export class Debug {
  readonly #journey: Journey;

  /** @internal */
  constructor(journey: Journey) {
    this.#journey = journey;
  }

  /** Where the server's latest word puts the player, which is where others draw them. */
  get serverPosition(): Point {
    return (this.#journey.visit.session.self ?? this.#avatar).position;
  }

  get roundTripMs(): number {
    return this.#journey.visit.session.clock.roundTripMs;
  }

  /** Since `connect`. */
  get bytesReceived(): number {
    return this.#journey.traffic.bytesReceived;
  }

  get bytesSent(): number {
    return this.#journey.traffic.bytesSent;
  }

  /** The tick at which a request sent now should start. */
  get tick(): number {
    return Math.floor(this.#avatar.tick);
  }

  /** Makes the connection worse from now on, or with `undefined` leaves it alone again. */
  simulateNetwork(conditions: NetworkConditions | undefined): void {
    this.#journey.traffic.conditions = conditions;
  }

  nextPathId(): number {
    return this.#avatar.pilot.nextPathId();
  }

  /** Sends a request of your own making. Sending one past the library would put its count of replies off. */
  sendRequest(type: RequestType, payload: Uint8Array): void {
    if (!this.#journey.visit.ending) this.#avatar.request(type, payload, this.tick);
  }

  get #avatar(): Avatar {
    return this.#journey.visit.session.avatar as Avatar;
  }
}
