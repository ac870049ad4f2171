import { along } from "../../shared/math/geometry.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeShotInfo, encodeShotStart, encodeShotStop } from "../../shared/protocol/shots.js";
import { viewMarginTicks } from "../../shared/time/delay.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import { empty } from "../base/empty.js";
import type { Replica } from "../replication/replica.js";
import type { Armament } from "../shots/armament.js";
import type { Flight } from "../shots/flight.js";
import type { Shots } from "../shots/shots.js";
import { ShotAudience, type ShotTeller } from "../sight/shot-audience.js";
import type { TraceEnd } from "../sight/shot-trace.js";
import type { RoomTime } from "../timing/pacer.js";
import { joinedMessageFrame, messageFrame } from "../wire/frames.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import type { ClientSession } from "./client-session.js";

/** A client's own clock is this far ahead of what its round trip explains. */
const OWN_LEAD_TICKS = 0.5;
/** Until a connection's delay has been measured. */
const ASSUMED_ROUND_TRIP_TICKS = 3;
/** No shot flies for longer. */
const DODGE_HISTORY_TICKS = 61 * TICK_HZ;

interface Listener {
  readonly session: ClientSession;
  readonly armament: Armament;
}

/** Tells clients of their own weapons, and of the shots that their audience gives them. Each record is encoded once. */
export class ShotNews implements ShotTeller<Replica, Flight<ZoneActor>> {
  readonly #zone: Zone;
  readonly #shots: Shots<ZoneActor>;
  readonly #time: RoomTime;
  readonly #audience: ShotAudience<Replica, Flight<ZoneActor>>;
  /** By id, with holes. */
  readonly #listeners: (Listener | undefined)[] = [];
  // Crowds come in runs that get the same record, with a name or without.
  #flight: Flight<ZoneActor> | undefined;
  #units = 0;
  #named: Uint8Array | undefined;
  #unnamed: Uint8Array | undefined;

  constructor(zone: Zone, shots: Shots<ZoneActor>, time: RoomTime) {
    this.#zone = zone;
    this.#shots = shots;
    this.#time = time;
    this.#audience = new ShotAudience(zone.visibility, this);
  }

  /** Call once the patches are built, and before they are delivered. */
  queue(sessions: Iterable<ClientSession>): void {
    const { tick } = this.#zone.simulation;
    const { launched, calledOff } = this.#shots;
    this.#followSessions(sessions);
    for (const flight of launched) this.#audience.add(flight);
    for (const { id, by } of calledOff) if (by.present) this.send(by.replica, this.pack([lostRecord(id)]));
    empty(launched);
    empty(calledOff);
    for (const listener of this.#listeners) {
      if (!listener) continue;
      const { session, armament } = listener;
      if (armament.isNews || (tick + session.actor.body.id) % TICK_HZ === 0) this.#measure(listener, tick);
      if (armament.isNews) session.queue.push(this.#infoFrame(armament));
    }
    this.#audience.tellAll(tick);
    this.#flight = undefined;
  }

  start(flight: Flight<ZoneActor>, units: number, namesShooter: boolean): Uint8Array {
    this.#beginRun(flight, units);
    if (namesShooter) this.#named ??= this.#startRecord(flight, units, flight.shooter.key);
    else this.#unnamed ??= this.#startRecord(flight, units, undefined);
    return (namesShooter ? this.#named : this.#unnamed) as Uint8Array;
  }

  stop(flight: Flight<ZoneActor>, namesTarget: boolean): Uint8Array {
    this.#beginRun(flight, -1);
    if (namesTarget) this.#named ??= stopRecord(flight, true);
    else this.#unnamed ??= stopRecord(flight, false);
    return (namesTarget ? this.#named : this.#unnamed) as Uint8Array;
  }

  lose({ id }: Flight<ZoneActor>): Uint8Array {
    return lostRecord(id);
  }

  pack(records: readonly Uint8Array[]): Uint8Array {
    return joinedMessageFrame(MessageType.Shots, records);
  }

  send({ id }: Replica, frame: Uint8Array): void {
    this.#listeners[id]?.session.queue.pushWithPatch(frame);
  }

  #beginRun(flight: Flight<ZoneActor>, units: number): void {
    if (flight === this.#flight && units === this.#units) return;
    this.#flight = flight;
    this.#units = units;
    this.#named = this.#unnamed = undefined;
  }

  /** Only Truestep's own client is told. */
  #followSessions(sessions: Iterable<ClientSession>): void {
    const listeners = this.#listeners;
    for (let id = 0; id < listeners.length; id++) {
      const session = listeners[id]?.session;
      if (!session || (session.open && session.actor.present)) continue;
      this.#audience.forget(session.actor.replica);
      listeners[id] = undefined;
    }
    for (const session of sessions) {
      const { actor } = session;
      if (listeners[actor.body.id] || !session.predicts || !actor.present) continue;
      while (listeners.length <= actor.body.id) listeners.push(undefined);
      listeners[actor.body.id] = { session, armament: actor.arm() };
      actor.arm().isNews = true;
      this.#audience.listen(actor.replica);
    }
  }

  /** The room says how far behind the avatar its shots are drawn, so the two agree whatever the delay really is. */
  #measure({ session, armament }: Listener, tick: number): void {
    const roundTripTicks = session.roundTripTicks ?? ASSUMED_ROUND_TRIP_TICKS;
    const gapTicks = roundTripTicks + OWN_LEAD_TICKS + viewMarginTicks(this.#time.patchIntervalTicks);
    const wanted = Math.min(gapTicks, Math.floor(this.#shots.maxRewindTicks));
    const { now } = armament.dodgeTicks;
    if (wanted <= now + 0.5 && wanted > now - 2) return;
    armament.dodgeTicks.set(Math.ceil(wanted), tick, tick - DODGE_HISTORY_TICKS);
    armament.isNews = true;
  }

  #infoFrame(armament: Armament): Uint8Array {
    armament.isNews = false;
    const info = encodeShotInfo({
      key: this.#shots.keyOf(armament),
      serial: armament.serial,
      rules: [...armament.rules.values()],
      readyTicks: [...armament.readyTicks],
      dodgeTicks: armament.dodgeTicks.now,
    });
    return messageFrame(MessageType.ShotInfo, info);
  }

  #startRecord(flight: Flight<ZoneActor>, units: number, by: string | undefined): Uint8Array {
    const { id, from, direction } = flight;
    const { kind, unitsPerTick, radius, pierces } = flight.rule;
    return encodeShotStart({
      id,
      from: along(from, direction, units),
      direction,
      tick: flight.tickAt(units),
      unitsPerTick,
      radius,
      teamMark: this.#shots.targets.teamMarkOf(flight.team),
      byGame: flight.waitTicks !== undefined,
      pierces,
      kind,
      by,
    });
  }
}

function stopRecord({ id, from, direction, end }: Flight<ZoneActor>, namesTarget: boolean): Uint8Array {
  const { units, why, target } = end as TraceEnd<Replica>;
  const { x, y } = along(from, direction, units);
  return encodeShotStop({ id, why, x, y, target: namesTarget ? target?.key : undefined });
}

function lostRecord(id: number): Uint8Array {
  return encodeShotStop({ id, why: "lost", x: 0, y: 0, target: undefined });
}
