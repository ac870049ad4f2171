import type { Situation, Verdict } from "../movement/admission.js";
import { judgeClaim } from "../movement/claim-rule.js";
import { judgeDash } from "../movement/dash-rule.js";
import { judgeFarMove, judgeMove } from "../movement/move-rule.js";
import { judgePace } from "../movement/pace-rule.js";
import { judgeRoute } from "../movement/route-rule.js";
import { MessageType } from "../protocol/messages.js";
import { moveReqCodec } from "../protocol/move-req.js";
import { pathClaimCodec } from "../protocol/path-packet.js";
import type { RequestCodec } from "../protocol/request-codec.js";
import { shootCodec } from "../protocol/shots.js";
import { dashCodec, paceCodec, routeCodec } from "../protocol/timed-requests.js";
import { judgeShot } from "../shots/shot-rule.js";

/** Every type of request. The room, the client's predictor and recordings all go by this table. */
export const REQUEST_KINDS = {
  [MessageType.MoveReq]: kind("MoveReq", moveReqCodec, judgeMove, MessageType.MoveResp),
  [MessageType.PathClaim]: kind("PathClaim", pathClaimCodec, judgeClaim, MessageType.PathResp),
  // To a game, a route is a path claim whichever way it was sent.
  [MessageType.RouteClaim]: kind("PathClaim", routeCodec, judgeRoute, MessageType.PathResp),
  [MessageType.Pace]: kind("Pace", paceCodec, judgePace, MessageType.PaceResp),
  [MessageType.Dash]: kind("Dash", dashCodec, judgeDash, MessageType.DashResp),
  [MessageType.FarMoveReq]: kind("MoveReq", moveReqCodec, judgeFarMove, MessageType.MoveResp),
  [MessageType.Shoot]: kind("Shoot", shootCodec, judgeShot, MessageType.ShootResp),
};

export type AnyRequestType = keyof typeof REQUEST_KINDS;
/** Those that a simulation takes. A shot moves nobody, so it is neither reconciled nor recorded. */
export type RequestType = Exclude<AnyRequestType, typeof MessageType.Shoot>;
export type RequestName = (typeof REQUEST_KINDS)[AnyRequestType]["name"];

/** In the order of their numbers. Recordings store a type by its place here, so a new one takes a higher number. */
export const REQUEST_TYPES = Object.keys(REQUEST_KINDS)
  .map(Number)
  .filter((type) => type !== MessageType.Shoot) as RequestType[];

export interface Judgement extends Verdict {
  /** What the reply echoes; 0 when the payload could not be decoded. */
  readonly echo: number;
}

export interface RequestKind<Name extends string, Given = Situation> {
  /** What refusals call it. */
  readonly name: Name;
  readonly replyType: number;
  /** Decodes and judges a request without changing anything. */
  judge(situation: Given, payload: Uint8Array): Judgement;
  /** For a request that is answered without being judged. */
  echoOf(payload: Uint8Array): number;
  trim(payload: Uint8Array): Uint8Array;
}

export function isRequestType(type: number): type is AnyRequestType {
  return type in REQUEST_KINDS;
}

const NAMES_BY_REPLY_TYPE = new Map(
  Object.values(REQUEST_KINDS).map(({ replyType, name }) => [replyType, name]),
);

/** The name of the request that a message of this type answers, if it is a reply. */
export function requestAnsweredBy(replyType: number): RequestName | undefined {
  return NAMES_BY_REPLY_TYPE.get(replyType);
}

function kind<Name extends string, Request, Given extends Pick<Situation, "now">>(
  name: Name,
  codec: RequestCodec<Request>,
  rule: (situation: Given, request: Request) => Verdict,
  replyType: number,
): RequestKind<Name, Given> {
  return {
    name,
    replyType,
    trim: codec.trim,
    judge(situation, payload) {
      const request = codec.decode(payload);
      const { tick } = situation.now;
      if (!request.ok) return { admission: request, echo: 0, wantedTick: tick, startTick: tick };
      const { admission, wantedTick, startTick } = rule(situation, request);
      return { admission, echo: codec.echo(request), wantedTick, startTick };
    },
    echoOf(payload) {
      const request = codec.decode(payload);
      return request.ok ? codec.echo(request) : 0;
    },
  };
}
