import { createHash, randomUUID } from "node:crypto";
import { type AuthContext, isDevMode, Room, ServerError } from "@colyseus/core";
import { z } from "zod";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { DEFAULT_NAME, nameFault } from "../../shared/protocol/name.js";
import type { Ticket } from "../players/ticket.js";
import { authGivenFor, KNOWN_PLAYER_LOGIN } from "./reserve-seat.js";

/** What `JWT.verify` throws in a game's `onAuth`. These are the client's fault, and trying again is no use. */
const BAD_TOKEN_ERRORS: readonly unknown[] = ["JsonWebTokenError", "TokenExpiredError", "NotBeforeError"];

const UNSTORABLE = /[\0\p{Cs}]/u;

const optionsSchema = z.looseObject({
  name: z.string("must be text").nullish(),
  guestKey: z
    .string("must be text")
    .regex(/^.{16,128}$/s, "must be 16 to 128 characters")
    .nullish(),
  login: z
    .string("must be text")
    .regex(/^[\w-]{1,32}$/, "must be 1 to 32 letters, digits, - or _")
    .nullish(),
  rejoin: z.boolean("must be true or false").nullish(),
});

export interface IdentityRules {
  readonly roomClass: Pick<typeof Room, "onAuth">;
  /** Whether a token is required, and guests are off. */
  readonly accounts: boolean;
  readonly maxNameLength: number;
}

/** Checks a client's join options and finds out who it is. */
export async function identify(
  given: unknown,
  context: AuthContext | undefined,
  rules: IdentityRules,
): Promise<Ticket> {
  const parsed = optionsSchema.safeParse(given ?? {});
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw badOptions(
      path.length > 0 ? `the option ${String(path[0])} ${message}` : "join options must be an object",
    );
  }
  const { guestKey, login, rejoin, ...options } = parsed.data;
  const name = options.name?.trim() || DEFAULT_NAME;
  const fault = nameFault(name, rules.maxNameLength);
  if (fault) throw badOptions(fault);

  const auth = authGivenFor(context) ?? (await authenticate(options, context, rules));
  const accountId = accountIdOf(auth);
  if (accountId === undefined && rules.accounts) {
    throw new ServerError(
      JoinErrorCode.Unauthorized,
      "this world has accounts: sign in with a token that has an id",
    );
  }
  // Otherwise they would play on as a new guest, of whom nothing is saved.
  if (rejoin && login?.startsWith(KNOWN_PLAYER_LOGIN) && accountId === undefined && !guestKey) {
    throw new ServerError(
      JoinErrorCode.Unauthorized,
      "this player cannot join again: give connect their guestKey or token as well as the seat",
    );
  }
  // In devMode a login serves as a key, so that a guest without one keeps their place through a reload.
  const key = guestKey ?? (isDevMode ? login : undefined);
  const guestId = key ? `guest:${createHash("sha256").update(key).digest("hex")}` : undefined;
  const playerId = accountId === undefined ? guestId : `account:${accountId}`;
  return { name, playerId, visit: randomUUID(), login: login ?? "", rejoin: rejoin === true, auth, options };
}

/** Whether the game has written its own `static onAuth`. */
export function hasOwnOnAuth(roomClass: Pick<typeof Room, "onAuth">): boolean {
  return roomClass.onAuth !== Room.onAuth;
}

async function authenticate(
  options: object,
  context: AuthContext | undefined,
  rules: IdentityRules,
): Promise<unknown> {
  // Colyseus's default would try any stray token against a JWT secret that a world of guests lacks.
  if (!rules.accounts && !hasOwnOnAuth(rules.roomClass)) return undefined;
  let auth: unknown;
  try {
    auth = await rules.roomClass.onAuth(context?.token as string, options, context as AuthContext);
  } catch (error) {
    if (!BAD_TOKEN_ERRORS.includes((error as Error | undefined)?.name)) throw error;
  }
  if (!auth)
    throw new ServerError(JoinErrorCode.Unauthorized, "signing in failed: the token was not accepted");
  return auth === true ? undefined : auth;
}

function accountIdOf(auth: unknown): string | undefined {
  const { id, sub } = (auth ?? {}) as { id?: unknown; sub?: unknown };
  const found = id ?? sub;
  if (found === undefined || found === null || found === "") return undefined;
  // Otherwise two accounts could become one player in the store, or one become a guest whom nothing remembers.
  if (typeof found === "string" ? !UNSTORABLE.test(found) : Number.isSafeInteger(found)) return String(found);
  throw new TypeError("onAuth's id must be a safe integer, or text without NUL and lone surrogates");
}

function badOptions(message: string): ServerError {
  return new ServerError(JoinErrorCode.BadOptions, message);
}
