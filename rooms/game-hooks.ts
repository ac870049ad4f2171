import type { Room } from "@colyseus/core";
import type { Portal } from "../shared/map/game-map.js";
import type { MapObject } from "../shared/map/map-object.js";
import type { Cell } from "../shared/math/geometry.js";
import type { GameHooks, RoomEngine } from "./engine/room-engine.js";
import type { GiveUpReason } from "./following/follower.js";
import type { TravelTarget } from "./players/ticket.js";
import { runCallback } from "./players/undo-log.js";
import { type RoomMap, roomMap } from "./room-map.js";
import type { ShotEndReason } from "./shots/shot.js";
import { portalTarget } from "./travel/targets.js";
import type { Actor, ExitReason, Refusal, Shot } from "./zone/actor.js";
import type { ZoneActor } from "./zone/zone-actor.js";

/** What is called on a `MapRoom`, which says what each of these means. */
export interface HookedRoom {
  readonly engine: RoomEngine;
  travel(player: Actor, to: TravelTarget): Promise<boolean>;
  onUncaughtException(error: Error, methodName: string): void;
  onExit?(player: Actor, why: ExitReason): void;
  onTick?(tick: number): void;
  onCellChange?(actor: Actor, cell: Cell): void;
  onAreaEnter?(actor: Actor, object: MapObject): void;
  onAreaLeave?(actor: Actor, object: MapObject): void;
  onArrive?(actor: Actor): void;
  onBlocked?(actor: Actor, by: Actor | undefined): void;
  onReach?(actor: Actor, target: Actor): void;
  onGiveUp?(actor: Actor, target: Actor, why: GiveUpReason): void;
  onDash?(player: Actor): void;
  onShot?(shot: Shot): void;
  onHit?(shot: Shot, target: Actor): void;
  onShotEnd?(shot: Shot, why: ShotEndReason): void;
  onPortal?(player: Actor, portal: Portal): unknown;
  onMapReload?(previous: RoomMap): void;
  onRefusal?(player: Actor, refusal: Refusal): void;
}

/** Runs the game's code, and logs what it throws. For an async hook, returns a promise of its end, which never rejects. */
export function callHook<Args extends unknown[]>(
  room: Pick<HookedRoom, "onUncaughtException">,
  hook: ((...args: Args) => unknown) | undefined,
  ...args: Args
): Promise<unknown> | undefined {
  if (!hook) return undefined;
  const report = (cause: unknown): void => room.onUncaughtException(new Error("hook", { cause }), hook.name);
  try {
    const result = runCallback(hook as (...args: never[]) => unknown, room, args);
    if (result instanceof Promise) return result.catch(report);
  } catch (error) {
    report(error);
  }
  return undefined;
}

/** Passes what happens in a room on to the hooks that its subclass has. */
export function hooksOf(room: HookedRoom, hasRunOnReady: () => boolean): GameHooks {
  return {
    exiting: (player, why) => callHook(room, room.onExit, player, why),
    reloaded: (previous) => hasRunOnReady() && callHook(room, room.onMapReload, roomMap(previous)),
    refused: (player, refusal) => callHook(room, room.onRefusal, player, refusal),
    changedCell: (actor) =>
      room.onCellChange && callHook(room, room.onCellChange, actor, { x: actor.cellX, y: actor.cellY }),
    areas: {
      isListening: () => Boolean(room.onAreaEnter ?? room.onAreaLeave),
      entered: (actor, area) => callHook(room, room.onAreaEnter, actor, area),
      left: (actor, area) => callHook(room, room.onAreaLeave, actor, area),
      failed: (cause) => room.onUncaughtException(new Error("hook", { cause }), "contains"),
    },
    shots: {
      fired: (shot) => callHook(room, room.onShot, shot),
      hit: (shot, target) => callHook(room, room.onHit, shot, target),
      ended: (shot, why) => callHook(room, room.onShotEnd, shot, why),
    },
    dashed: (player) => callHook(room, room.onDash, player),
    arrived: (actor) => room.onArrive && callHook(room, room.onArrive, actor),
    blocked: (actor, by) => callHook(room, room.onBlocked, actor, by),
    reached: (actor, target) => room.onReach && callHook(room, room.onReach, actor, target),
    gaveUp: (actor, target, why) => callHook(room, room.onGiveUp, actor, target, why),
    ticked: (tick) => callHook(room, room.onTick, tick),
    // A hook that throws may have been about to refuse, so only its return lets the player through.
    enteredPortal: (player, portal) => callHook(room, () => takePortal(room, player, portal)),
  };
}

function takePortal(room: HookedRoom, player: ZoneActor, portal: Portal): void {
  const { host, players } = room.engine;
  const { directory } = host.membership;
  if (!directory.knows(portal.map)) return;
  const answer = room.onPortal?.(player, portal);
  if (answer instanceof Promise) {
    answer.catch(() => {});
    throw new TypeError("onPortal cannot be async: return false, and call travel() when you have decided");
  }
  // The hook may have sent them somewhere by itself.
  if (answer !== false && !player.held)
    void room.travel(player, portalTarget(directory, players.address, portal, answer));
}

/** Has each of the game's timers run as a callback of its own, as a hook does. */
export function separateTimers(clock: Room["clock"]): void {
  for (const method of ["setTimeout", "setInterval"] as const) {
    const set = clock[method].bind(clock);
    clock[method] = (run, delayMs, ...args) =>
      set((...given: unknown[]) => runCallback(run as () => unknown, undefined, given), delayMs, ...args);
  }
}

/** Colyseus calls this one itself, and would send no patch after it has thrown. */
export function guardBeforePatch(room: Room & Pick<HookedRoom, "onUncaughtException">): void {
  const hook = room.onBeforePatch;
  if (hook) room.onBeforePatch = (state) => callHook(room, hook, state);
}
