import type { Result } from "../movement/reasons.js";

/** How one type of request is read from its payload. */
export interface RequestCodec<Request> {
  decode(payload: Uint8Array): Result<Request>;
  /** The number by which the reply names the request. */
  echo(request: Request): number;
  /** For recordings: a payload that gets the same verdict, without the junk that a client may have added. */
  trim(payload: Uint8Array): Uint8Array;
}
