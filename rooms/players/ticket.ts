import type { Portal } from "../../shared/map/game-map.js";

/** Where on another map a player is to appear. With neither `cell` nor `spawn`, on any spawn. */
export type Destination = Pick<Portal, "map" | "cell" | "spawn">;

/** What a seat reservation carries to a room. The server writes it; a client never sees it. */
export interface Ticket {
  readonly name: string;
  readonly playerId?: string;
  /** Chosen by the client and kept through its transfers, to tell its own sessions from another login's. */
  readonly login: string;
  /** The client is coming back by itself, and must not push out a login that was made since. */
  readonly rejoin: boolean;
  /** What `onAuth` returned. */
  readonly auth?: unknown;
  /** The client's join options, less its secret. They are for the game, and not to be trusted. */
  readonly options: Readonly<Record<string, unknown>>;
  readonly transfer?: TransferTicket;
}

export interface TransferTicket {
  readonly id: string;
  readonly fromHolder: string;
  readonly to: Destination;
  /** Whether the old room tells the store of the new holder. A process of the first release does not. */
  readonly claimsForSuccessor?: boolean;
  /** The store has accepted a record at least this new. */
  readonly storedAtMs?: number;
  /** To another room of the same map, where the player is to stand exactly as they did. */
  readonly inPlace?: boolean;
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
