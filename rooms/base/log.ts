import { type DestinationStream, type LevelWithSilent, pino } from "pino";
import { TokenBucket } from "../../shared/time/token-bucket.js";

/** The part of a pino logger that Truestep uses. Messages are fixed text; what varies goes in `fields`. */
export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

const LINES_PER_SECOND = 1 / 60;
const LINE_BURST = 20;
const MAX_TEXT_LENGTH = 2000;

const URL_CREDENTIALS = /:\/\/[^\s/]*@/g;
const ignore = (): void => {};

/** JSON lines on stderr. */
export function createLog(level: LevelWithSilent = "info", destination?: DestinationStream): Log {
  // Otherwise, once whatever read the log has gone, any client that caused a line would stop the server.
  if (!destination) process.stderr.off("error", ignore).on("error", ignore);
  return pino({ level, base: undefined, serializers: { err: describeError } }, destination ?? process.stderr);
}

/** Only these three: an error's other properties may hold a message's payload or a command's arguments. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: loggable(error) };
  return { type: error.name, message: loggable(error.message), stack: loggable(error.stack ?? "") };
}

/** A value as text of bounded length, without the passwords in its URLs. An object's content is left out. */
export function loggable(value: unknown): string {
  const opaque = typeof value === "object" && value !== null && !(value instanceof Error);
  return opaque ? "[object]" : String(value).replace(URL_CREDENTIALS, "://").slice(0, MAX_TEXT_LENGTH);
}

/** Limits how often each message is logged, so that no flood fills a disk or hides another message. */
export function throttled(log: Log, nowMs: () => number): Log {
  const byMessage = new Map<string, { readonly bucket: TokenBucket; suppressed: number }>();
  const at =
    (level: keyof Log) =>
    (fields: object, message: string): void => {
      const seen = byMessage.get(message) ?? {
        bucket: new TokenBucket(LINES_PER_SECOND, LINE_BURST, nowMs()),
        suppressed: 0,
      };
      byMessage.set(message, seen);
      if (!seen.bucket.take(nowMs())) {
        seen.suppressed++;
        return;
      }
      log[level](seen.suppressed > 0 ? { ...fields, suppressed: seen.suppressed } : fields, message);
      seen.suppressed = 0;
    };
  return { info: at("info"), warn: at("warn"), error: at("error") };
}
