import { Grid } from "../../shared/map/grid.js";
import { Sides } from "../../shared/map/sides.js";
import { Terrain } from "../../shared/map/terrain.js";
import type { Body } from "../../shared/simulation/body.js";
import type { Command } from "../../shared/simulation/commands.js";
import type { Judgement } from "../../shared/simulation/requests.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { restoreSnapshot } from "../../shared/simulation/snapshot.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { DamageError, readBlocks } from "./blocks.js";
import { positionChecksum } from "./checksum.js";
import { Input } from "./codec.js";
import {
  type EndReason,
  type RecordingRecord,
  recordCodec,
  recordCodecOf,
  type StartRecord,
} from "./records.js";

export interface Moment {
  readonly tick: number;
  readonly unixMs: number;
}

export type ReplayEvent =
  | { readonly kind: "present" | "leg" | "arrived" | "pushed" | "blocked" | "bumped" | "last" }
  | { readonly kind: "command"; readonly command: Command; readonly judgement?: Judgement };

/** Hears what happens to each entity, just after it has happened. */
export type ReplayListener = (moment: Moment, body: Body, event: ReplayEvent) => void;

export type Outcome =
  | { readonly kind: "ended"; readonly reason: EndReason }
  | { readonly kind: "cut" }
  /** At the report's last tick. */
  | { readonly kind: "differs"; readonly detail: string }
  | { readonly kind: "damaged"; readonly detail: string };

export interface ReplayReport {
  readonly map: string;
  readonly channel: number;
  readonly instance?: string;
  readonly first: Moment;
  readonly last: Moment;
  /** Inputs by kind. */
  readonly inputs: Readonly<Partial<Record<Command["op"], number>>>;
  readonly refusals: number;
  readonly outcome: Outcome;
}

/** Runs a recording again, as far as it agrees. Throws if the file does not even yield its snapshot. */
export function replayFile(path: string, listener?: ReplayListener): ReplayReport {
  let codec = recordCodec;
  const blocks = readBlocks(path, (format) => {
    codec = recordCodecOf(format);
  });
  let replay: Replay | undefined;
  let outcome: Outcome = { kind: "cut" };
  try {
    let block = blocks.next();
    const layers = block.value as Buffer;
    for (block = block.done ? block : blocks.next(); !block.done; block = blocks.next()) {
      for (const input = new Input(block.value); !input.done; ) {
        if (outcome.kind === "ended") throw new DamageError("records follow its end");
        const record = asDamage(() => codec.read(input));
        if (!replay) replay = asDamage(() => new Replay(layers, record, listener));
        else if (record.op === "start") throw new DamageError("it has a second start");
        outcome = replay.apply(record) ?? outcome;
        if (outcome.kind === "differs") return replay.finish(outcome);
      }
    }
    if (block.value && outcome.kind === "ended") throw new DamageError("bytes follow its end");
  } catch (error) {
    if (!(replay && error instanceof DamageError)) throw error;
    outcome = { kind: "damaged", detail: error.message };
  } finally {
    blocks.return(false);
  }
  if (!replay) throw new Error("it was cut before its first tick");
  return replay.finish(outcome);
}

function asDamage<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new DamageError(`it is malformed: ${(error as Error).message}`);
  }
}

class Replay {
  readonly #start: StartRecord;
  readonly #simulation: Simulation;
  readonly #listener: ReplayListener | undefined;
  readonly #inputs: Partial<Record<Command["op"], number>> = {};
  #instance: string | undefined;
  #refusals = 0;
  #unixMs: number;
  #nextUnixMs: number | undefined;

  constructor(layers: Uint8Array, start: RecordingRecord, listener: ReplayListener | undefined) {
    if (start.op !== "start") throw new Error("it does not begin with a snapshot");
    const { width, height, origin, terrainKinds, steps, hasSides } = start;
    const gridBytes = layers.length / (1 + (terrainKinds ? 1 : 0) + (hasSides ? 1 : 0));
    const grid = new Grid(width, height, layers.subarray(0, gridBytes), origin);
    for (const { x, y } of start.flipped) grid.setBlocked(x, y, !grid.blocked(x, y));
    this.#start = start;
    const terrain =
      terrainKinds &&
      new Terrain(width, height, terrainKinds, layers.subarray(gridBytes, 2 * gridBytes), origin);
    const sides = hasSides ? new Sides(width, height, layers.subarray(-gridBytes), origin) : undefined;
    this.#simulation = restoreSnapshot(grid, terrain, start.snapshot, { steps, sides });
    this.#listener = listener;
    this.#unixMs = start.unixMs;
  }

  /** Returns an outcome if the record settles one. */
  apply(record: RecordingRecord): Outcome | undefined {
    switch (record.op) {
      case "start":
        this.#tell(this.#simulation.bodies, { kind: "present" });
        return this.#compare(record.checksum);
      case "instance":
        this.#instance = record.instance;
        return undefined;
      case "clock":
        this.#nextUnixMs = record.unixMs;
        return undefined;
      case "ticks":
        for (let left = record.count; left > 0; left--) {
          this.#step();
          const difference = this.#compare(record.checksum);
          if (difference) return difference;
        }
        return undefined;
      case "end":
        return this.#compare(record.checksum) ?? { kind: "ended", reason: record.reason };
      default:
        try {
          this.#carryOut(record);
          return undefined;
        } catch (error) {
          this.#step();
          return { kind: "differs", detail: `an input cannot be carried out: ${(error as Error).message}` };
        }
    }
  }

  finish(outcome: Outcome): ReplayReport {
    if (outcome.kind !== "differs") this.#tell(this.#simulation.bodies, { kind: "last" });
    const { map, channel, snapshot, unixMs } = this.#start;
    const first = { tick: snapshot.tick, unixMs };
    return {
      map,
      channel,
      instance: this.#instance,
      first,
      last: this.#moment,
      inputs: this.#inputs,
      refusals: this.#refusals,
      outcome,
    };
  }

  get #moment(): Moment {
    return { tick: this.#simulation.tick, unixMs: this.#unixMs };
  }

  #step(): void {
    this.#simulation.step();
    this.#unixMs = this.#nextUnixMs ?? this.#unixMs + TICK_MS;
    this.#nextUnixMs = undefined;
    this.#tellLegs();
    this.#tell(this.#simulation.arrivals, { kind: "arrived" });
    this.#tell(
      this.#simulation.blocked.map(({ body }) => body),
      { kind: "bumped" },
    );
  }

  #carryOut(command: Command): void {
    const simulation = this.#simulation;
    this.#inputs[command.op] = (this.#inputs[command.op] ?? 0) + 1;
    if (command.op === "add") {
      this.#tell([simulation.add(command)], { kind: "command", command });
    } else if (command.op === "cells") {
      const { stopped, pushed } = simulation.setCells(command);
      this.#tell(stopped, { kind: "blocked" });
      this.#tell(pushed, { kind: "pushed" });
    } else {
      const body = simulation.bodies[command.id];
      const judgement = command.op === "request" ? simulation.request(command) : undefined;
      if (command.op !== "request") simulation.control(command);
      if (judgement && !judgement.admission.ok) this.#refusals++;
      this.#tell([body], { kind: "command", command, judgement });
    }
    this.#tellLegs();
  }

  #compare(recorded: number): Outcome | undefined {
    if (positionChecksum(this.#simulation) === recorded) return undefined;
    return { kind: "differs", detail: "the positions are not those recorded" };
  }

  #tellLegs(): void {
    this.#tell(this.#simulation.newLegs, { kind: "leg" });
    this.#simulation.newLegs.length = 0;
  }

  #tell(bodies: readonly (Body | undefined)[], event: ReplayEvent): void {
    if (!this.#listener) return;
    for (const body of bodies) if (body) this.#listener(this.#moment, body, event);
  }
}
