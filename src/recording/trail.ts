import { isDeepStrictEqual } from "node:util";
import { DEFAULT_PROFILE, type MovementProfile } from "../../shared/map/profile.js";
import { cellOf, type Point } from "../../shared/math/geometry.js";
import { paceAt } from "../../shared/movement/motion.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { decodeMoveReq } from "../../shared/protocol/move-req.js";
import type { Body } from "../../shared/simulation/body.js";
import type { Command, RequestCommand } from "../../shared/simulation/commands.js";
import { type Judgement, REQUEST_KINDS } from "../../shared/simulation/requests.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { cellText, foldName, printable, quote } from "../maps/wording.js";
import type { Moment, ReplayEvent, ReplayListener } from "./replay.js";

const LEG_VERBS = { walk: "walks", dash: "dashes", push: "is pushed" };

export function timeText({ unixMs }: Moment): string {
  return new Date(unixMs).toISOString();
}

/** Prints a line for all that happens to the entities with this session id, name or player id. */
export function trailOf(who: string, print: (line: string) => void): ReplayListener {
  const wanted = new WeakMap<Body, boolean>();
  return (moment, body, event) => {
    if (!wanted.has(body))
      wanted.set(body, body.key === who || body.playerId === who || foldName(body.name) === foldName(who));
    const what = wanted.get(body) && describe(body, event);
    if (!what) return;
    print(
      `${timeText(moment)}  tick ${moment.tick}  ${printable(body.key)}  ${place(body.mover.pos)}  ${what}`,
    );
  };
}

function describe(body: Body, event: ReplayEvent): string | undefined {
  switch (event.kind) {
    case "present":
      return `is here ${introduction(body)}${body.mover.moving ? `, and ${legText(body)}` : ""}`;
    case "leg":
      return legText(body);
    case "arrived":
      return "arrives";
    case "blocked":
      return "is stopped by closing cells";
    case "bumped":
      return "is stopped by a solid actor";
    case "pushed":
      return "is pushed here by closing cells";
    case "last":
      return "is here when the recording ends";
    case "command":
      return commandText(body, event.command, event.judgement);
  }
}

function commandText(body: Body, command: Command, judgement: Judgement | undefined): string | undefined {
  switch (command.op) {
    case "add":
      return `joins ${introduction(body)}`;
    case "remove":
      return "leaves";
    case "speed":
      return `is given speed ${command.speed}`;
    case "root":
      return command.rooted ? "is held still" : "is released";
    case "solid":
      return command.solid ? "is made solid" : "is no longer solid";
    case "stop":
      return "is stopped by the game";
    case "teleport":
      return "is teleported here by the game";
    case "walk":
      return `is sent along cells ${command.corners.map(cellText).join(" ")} by the game`;
    case "route":
      return `is sent along cells ${command.corners.map(cellOf).map(cellText).join(" ")} by the game`;
    case "profile":
      return `is given ${profileText(command.profile)}${command.to ? ", and moved here to fit" : ""}`;
    case "maxPace":
      return `is given maximum pace ${command.maxPace}`;
    case "dashRule":
      return command.rule
        ? `may dash ${command.rule.distance} units in ${command.rule.durationTicks * TICK_MS} ms, every ${command.rule.cooldownTicks * TICK_MS} ms`
        : "may no longer dash";
    case "push":
      return `is given a push of ${place(command.offset)} over ${command.ticks * TICK_MS} ms`;
    case "request":
      return judgement && (refusalText(command, judgement) ?? acceptanceText(body, command, judgement));
    case "cells":
      return undefined;
  }
}

function refusalText(request: RequestCommand, { admission, echo }: Judgement): string | undefined {
  if (admission.ok) return undefined;
  const excuse = request.stale ? " (sent before it knew that the game had moved or stopped it)" : "";
  const { name } = REQUEST_KINDS[request.type];
  if (name !== "MoveReq") return `refused ${name} ${echo}: ${admission.reason}${excuse}`;
  const move = decodeMoveReq(request.payload);
  return `refused MoveReq${move.ok ? ` to ${place(move.goal)}` : ""}: ${admission.reason}${excuse}`;
}

/** Walking shows in the legs, so only the other requests get a line. */
function acceptanceText(
  { motion }: Body,
  { type }: RequestCommand,
  { startTick }: Judgement,
): string | undefined {
  if (type === MessageType.Dash) return `is allowed a dash at tick ${startTick}`;
  return type === MessageType.Pace
    ? `takes pace ${paceAt(motion, startTick)} at tick ${startTick}`
    : undefined;
}

function introduction({ name, playerId, motion, profile }: Body): string {
  const own = isDeepStrictEqual(profile, DEFAULT_PROFILE) ? "" : `, ${profileText(profile)}`;
  return `as ${quote(name)}${playerId ? ` (${printable(playerId)})` : ""} with speed ${motion.speed}${own}`;
}

function profileText({ radius, terrainSpeeds }: MovementProfile): string {
  return `radius ${radius} and terrain speeds ${printable(JSON.stringify(terrainSpeeds))}`;
}

function legText({ leg, motion }: Body): string {
  if (leg.endTick === leg.startTick) return "stands";
  const dashOrPush = [motion.dashOrPush, motion.earlierDashOrPush].find(
    (each) => each && each.startTick <= leg.startTick && leg.startTick < each.endTick,
  );
  return `${LEG_VERBS[dashOrPush?.kind ?? "walk"]} to ${place({ x: leg.toX, y: leg.toY })}, due at tick ${Number(leg.endTick.toFixed(2))}`;
}

function place({ x, y }: Point): string {
  return `(${x.toFixed(2)}, ${y.toFixed(2)})`;
}
