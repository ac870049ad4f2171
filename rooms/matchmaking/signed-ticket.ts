import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { Ticket } from "../players/ticket.js";

// An app may pass a client's own options to `matchMaker.reserveSeatFor`, so a ticket has to prove where it is from.
// The process that has the room signs it, with a key that never leaves that process.
const KEY = randomBytes(32);

export function seatOptionsOf(roomId: string, ticket: Ticket): object {
  return { ticket, signature: signatureOf(roomId, ticket).toString("hex") };
}

/** The ticket in a seat's options, if this process has signed it for that room. */
export function ticketIn(roomId: string, options: unknown): Ticket | undefined {
  const { ticket, signature } = (options ?? {}) as { ticket?: Ticket; signature?: unknown };
  if (typeof signature !== "string") return undefined;
  const [given, right] = [Buffer.from(signature, "hex"), signatureOf(roomId, ticket)];
  return given.length === right.length && timingSafeEqual(given, right) ? ticket : undefined;
}

function signatureOf(roomId: string, ticket: unknown): Buffer {
  return createHmac("sha256", KEY)
    .update(JSON.stringify([roomId, ticket]))
    .digest();
}
