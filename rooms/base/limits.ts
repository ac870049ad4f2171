import { z } from "zod";

const count = z.number().int().positive();

const limitsSchema = z.strictObject({
  /** Messages a client may send each second. Requests past it are answered `RateLimited`. */
  messagesPerSecond: z.number().positive().default(60),
  /** Messages that may arrive at once, as they do after a stall. */
  messageBurst: count.default(300),
  /** A client that stays over its rate for this long is disconnected. */
  floodSeconds: z.number().positive().default(5),
  /** So is one that is this many messages over. The excess is forgiven at `messagesPerSecond`. */
  floodMessages: count.default(2000),
  /** The largest message or join request. A claim of 128 points needs 788 bytes. */
  maxPayloadBytes: count
    .min(1024)
    .max(2 ** 26)
    .default(4096),
  /** In characters. */
  maxNameLength: count.default(48),
  /** Unsent bytes past which a client counts as no longer reading, and is dropped. */
  maxBacklogBytes: count.default(1024 * 1024),
  /** HTTP requests, for each address. Loopback is exempt. */
  requestsPerSecond: count.default(50),
  /** For each address. Loopback is exempt. */
  joinsPerMinute: count.default(120),
  /** For each address. Loopback is exempt. */
  connectionsPerAddress: count.default(64),
  /** Players in one room of a map. A full map opens another channel. */
  roomSize: count.default(4000),
  /** Rooms that one map may have. */
  maxChannels: count.default(8),
  /** Instances that one process may have open. */
  maxInstances: count.default(1000),
  /** How long an instance stays open with nobody in it. */
  instanceSeconds: z.number().nonnegative().default(60),
  /** For how many instances one player counts as a reason to stay open that long: their latest, on each process. */
  instancesPerPlayer: count.default(4),
  /** A guest who has stayed away for this long is removed from the store. 0 is never. */
  guestExpiryDays: z.number().nonnegative().default(0),
  /** How long a dropped connection keeps its entity. */
  reconnectSeconds: z.number().nonnegative().max(86_400).default(20),
  /** How long a client has to follow a transfer before it is made to join again. */
  transferSeconds: z.number().positive().max(15).default(6),
  /** How long a room's `onReady` may take. After each failure in a row, the next try gets twice as long. */
  readySeconds: z.number().positive().max(3600).default(10),
  /** How long players wait for their saved map when no process of a cluster serves it. After that it is gone. */
  missingMapSeconds: z.number().nonnegative().default(120),
});

export type Limits = Readonly<z.output<typeof limitsSchema>>;

export function resolveLimits(given: Partial<Limits> = {}): Limits {
  const parsed = limitsSchema.safeParse(given);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new RangeError(`bad limit${issue.path.map((name) => ` ${String(name)}`).join("")}: ${issue.message}`);
}
