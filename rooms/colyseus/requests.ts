import { type Client, type MessageContext, OnMessageException, type Room, ServerError } from "@colyseus/core";

type Handler = (client: Client, message: unknown, context?: MessageContext) => unknown;

/** Properties that Node's system errors and the errors of the PostgreSQL, MySQL, SQLite and Redis drivers have. */
const BACKEND_MARKS = ["errno", "syscall", "severity", "errcode", "command"];

/**
 * In a room that has `onUncaughtException`, Colyseus swallows what a handler throws and answers the
 * request with `undefined`. This makes `room.request()` reject, as it does in a room without one.
 */
export function rejectFailedRequests(room: Room): void {
  const { onMessage } = room;
  room.onMessage = (type: string | number, ...rest: unknown[]) => {
    const last = rest.findLastIndex((argument) => typeof argument === "function");
    // The catch-all answers no requests, and its third argument is the client's own data.
    if (type !== "*" && last >= 0) rest[last] = answering(room, type, rest[last] as Handler);
    return Reflect.apply(onMessage, room, [type, ...rest]);
  };
}

function answering(room: Room, type: string | number, handler: Handler): Handler {
  return (client, message, context) => {
    if (context?.id === undefined) return handler(client, message, context);
    let answer: unknown;
    try {
      answer = handler(client, message, context);
    } catch (error) {
      answer = Promise.reject(error);
    }
    if (typeof (answer as Partial<PromiseLike<unknown>> | undefined)?.then !== "function") return answer;
    const settled = Promise.resolve(answer).catch((error) => {
      const exception = new OnMessageException(
        error,
        error?.message,
        client,
        message as never,
        type as never,
      );
      room.onUncaughtException?.(exception, "onMessage");
      throw isFromBackend(error) ? new Error("the request failed on the server") : error;
    });
    // biome-ignore lint/suspicious/noThenProperty: Colyseus awaits whatever has `then`, and swallows only what has `catch`
    return { then: settled.then.bind(settled) };
  };
}

/** Colyseus sends the client an error's text. These hold addresses, paths or queries, as does one that quotes its cause. */
function isFromBackend(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof ServerError) return false;
  if (BACKEND_MARKS.some((mark) => mark in error)) return true;
  return (
    error.cause instanceof Error && error.cause.message !== "" && error.message.includes(error.cause.message)
  );
}
