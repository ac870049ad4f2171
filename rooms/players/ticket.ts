import type { Portal } from "../../shared/map/game-map.js";

/** Where on another map a player is to appear. With neither `cell` nor `spawn`, on any spawn. */
export interface Destination extends Pick<Portal, "map" | "cell" | "spawn"> {
  /** Names a private room of the map, which opens for the first to travel there. */
  readonly instance?: string;
}

/** A place, or wherever the player with that `playerId` is. */
export type TravelTarget = Destination | { readonly with: string };

/** A travel that has begun. It is part of the player's record until they have arrived. */
export interface BoundTravel {
  readonly id: string;
  readonly to: TravelTarget;
  /** The room of the player whom they travel to, once that is known. */
  readonly roomId?: string;
}

/** What a seat reservation carries to a room. The server writes it; a client never sees it. */
export interface Ticket {
  readonly name: string;
  readonly playerId?: string;
  /** Tells one guest without a key from another, through their transfers. */
  readonly visit: string;
  /** Chosen by the client and kept through its transfers, to tell its own sessions from another login's. */
  readonly login: string;
  /** The client is coming back by itself, and must not push out a login that was made since. */
  readonly rejoin: boolean;
  /** What `onAuth` returned. */
  readonly auth?: unknown;
  /** The client's join options, less its secret. They are for the game, and not to be trusted. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Where a travel puts the player in this room. */
  readonly arrival?: Destination;
  /** Given if they come straight from another room, which still has them. */
  readonly transfer?: TransferTicket;
  /** What the player's record named when a login's seat was chosen: the room of their instance, and their travel. */
  readonly lastInstanceRoomId?: string;
  readonly lastTravelId?: string;
}

export interface TransferTicket {
  readonly id: string;
  readonly fromHolder: string;
  /** To another room of the same map, where the player is to stand exactly as they did. */
  readonly inPlace: boolean;
}

export interface Holder {
  readonly processId: string;
  readonly sessionId: string;
  readonly login: string;
}

export function formatHolder({ processId, sessionId, login }: Holder): string {
  return `${processId}/${sessionId}/${login}`;
}

export function parseHolder(holder: string): Holder {
  const [processId, sessionId = "", login = ""] = holder.split("/");
  return { processId, sessionId, login };
}
