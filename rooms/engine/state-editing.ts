import type { Room } from "@colyseus/core";
import { $childType, ArraySchema, MapSchema, Metadata } from "@colyseus/schema";
import { nameFault } from "../../shared/protocol/name.js";
import { Entity, PlainMapState } from "../replication/state.js";

/** From the state's root to a value, as the monitor's State tab gives it. */
type Path = readonly (string | number)[];

/** The methods that the monitor adds to every room. They resolve to nothing, or to a refusal. */
interface StateEditing {
  _editStateProperty(path: Path, value: unknown): Promise<Response | undefined>;
  _deleteStateProperty(path: Path): Promise<Response | undefined>;
}

/** A place in the state that holds a value. */
interface Slot {
  readonly type: unknown;
  readonly value: unknown;
  set(value: unknown): void;
  /** Absent if the value has to stay. */
  readonly remove?: () => void;
}

const DELETE = Symbol("delete");

/** Keeps the monitor's State tab from changing what Truestep relies on, and from setting what clients would misread. */
export function guardStateEditing(
  room: Room,
  maxNameLength: number,
  onRefusal: (path: string, why: string) => void,
): void {
  const edit = async (path: Path, value: unknown): Promise<Response | undefined> => {
    const refused = ownFieldFault(path, value, maxNameLength) ?? change(room.state, path, value);
    if (!refused) return undefined;
    onRefusal(path.join("."), refused);
    // The monitor would replace an error's words, but passes a Response on. Another process's gets the JSON.
    return Object.assign(Response.json({ refused }, { status: 400 }), { toJSON: () => ({ refused }) });
  };
  const guarded: StateEditing = {
    _editStateProperty: edit,
    _deleteStateProperty: (path) => edit(path, DELETE),
  };
  Object.assign(room, guarded);
}

function ownFieldFault([top, , field]: Path, value: unknown, maxNameLength: number): string | undefined {
  if (!Object.hasOwn(Metadata.getFields(PlainMapState), top)) return undefined;
  if (top !== "entities") return `${top} is Truestep's own`;
  if (field === undefined) return "entities are Truestep's own: use Disconnect, or removeNpc in the game";
  if (field === "name")
    return typeof value === "string"
      ? nameFault(value, maxNameLength)
      : "a name can be edited, but must be text";
  if (!Object.hasOwn(Metadata.getFields(Entity), field)) return undefined;
  return `${field} is Truestep's own: use the actor's methods, such as teleport, in the game`;
}

/** Returns why not, if it changed nothing. */
function change(state: object, path: Path, value: unknown): string | undefined {
  let slot: Slot | undefined;
  for (const [depth, key] of path.entries()) slot = slotOf(depth === 0 ? state : slot?.value, key);
  if (!slot) return "no field, map or array of the state has that place";
  if (value === DELETE) {
    slot.remove?.();
    return slot.remove
      ? undefined
      : "only an optional field, or an item of a map or an array, can be deleted";
  }
  const fault = valueFault(slot.type, value);
  if (!fault) slot.set(value);
  return fault;
}

function slotOf(holder: unknown, key: string | number): Slot | undefined {
  if (typeof holder !== "object" || holder === null) return undefined;
  const [name, index] = [String(key), Number(key)];
  const type = Reflect.get(holder, $childType);
  if (holder instanceof MapSchema && holder.has(name))
    return {
      type,
      value: holder.get(name),
      set: (to) => holder.set(name, to),
      remove: () => holder.delete(name),
    };
  const value = Reflect.get(holder, name);
  const set = (to: unknown): boolean => Reflect.set(holder, name, to);
  if (holder instanceof ArraySchema && Number.isInteger(index) && index >= 0 && index < holder.length)
    return { type, value, set, remove: () => holder.splice(index, 1) };
  const fields = Reflect.get(holder.constructor, Symbol.metadata);
  const field: { type: unknown; optional?: boolean } | undefined =
    typeof fields?.[name] === "number" ? fields[fields[name]] : undefined;
  return field && { type: field.type, value, set, remove: field.optional ? () => set(undefined) : undefined };
}

function valueFault(type: unknown, value: unknown): string | undefined {
  if (type === "boolean") return typeof value === "boolean" ? undefined : "it must be true or false";
  if (type === "string") return typeof value === "string" ? undefined : "it must be text";
  const range = rangeOf(type);
  if (!range) return "only text, numbers and booleans can be edited: edit the values inside it";
  const { min, max, whole } = range;
  if (typeof value === "number" && value >= min && value <= max && (!whole || Number.isInteger(value)))
    return undefined;
  return `it must be a ${whole ? "whole " : ""}number from ${min} to ${max}`;
}

function rangeOf(type: unknown): { min: number; max: number; whole?: boolean } | undefined {
  if (typeof type !== "string") return (type as { quantized?: { min: number; max: number } }).quantized;
  const [, unsigned, kind, bits = 64] = /^(u?)(int|float|number)(\d+)?$/.exec(type) ?? [];
  if (kind === "int") {
    const values = 2 ** Math.min(Number(bits) - (unsigned ? 0 : 1), 53);
    return { min: unsigned ? 0 : -values, max: values - 1, whole: true };
  }
  const max = bits === "32" ? 3.4e38 : Number.MAX_VALUE;
  return kind ? { min: -max, max } : undefined;
}
