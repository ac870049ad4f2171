import {
  type EncodeDescriptor,
  encode,
  getEncodeDescriptor,
  Metadata,
  type Schema,
  TypeContext,
} from "@colyseus/schema";
import type { EncodeValue } from "./byte-writer.js";
import { Entity, entityClassOf, isTag, type MapState, NO_TAG } from "./state.js";

/** What a field or a collection holds: the name of a primitive type, a schema class, or a descriptor. */
export type FieldType = string | typeof Schema | object;

export interface PlainField {
  readonly index: number;
  /** None for Truestep's own, whose values are always where the library keeps them. */
  readonly name: string | undefined;
  readonly encodeValue: EncodeValue;
  readonly isPatchOnly: boolean;
}

/** A schema class's fields, by how they are sent. */
export interface Shape {
  /** On an entity, the untagged primitives. They are most of the traffic, and need no copy. */
  readonly plain: readonly PlainField[];
  /** The same by index, with holes. */
  readonly plainAt: readonly (PlainField | undefined)[];
  /** Those that are compared with a copy: without a view tag, with one, and both. */
  readonly untagged: readonly number[];
  readonly tagged: readonly number[];
  readonly copied: readonly number[];
  /** Those marked `fullStateOnly`, of whose changes the library says nothing. */
  readonly untracked: readonly number[];
}

/** The one field of a state that is not sent as it is. */
export const ENTITIES_FIELD = "entities";
const COLLECTION_KINDS = ["array", "map", "set", "collection"];

type SchemaClass = { prototype: object; name: string };

const shapes = new WeakMap<EncodeDescriptor, Shape>();
const checkedStates = new WeakSet<object>();

export function shapeOf(schema: object, descriptor: EncodeDescriptor): Shape {
  let shape = shapes.get(descriptor);
  if (shape) return shape;
  const { metadata, names, tags, types } = descriptor;
  const fields = fieldsOf(descriptor);
  const isPlain = names.map(
    (_, index) =>
      schema instanceof Entity &&
      isPrimitive(types[index]) &&
      tags[index] === undefined &&
      !Metadata.hasUnreliableAtIndex(metadata, index),
  );
  const others = fields.filter((index) => !isPlain[index]);
  const untracked = others.filter((index) => Metadata.hasFullStateOnlyAtIndex(metadata, index));
  const copied = others.filter((index) => !untracked.includes(index));
  const plain = fields.filter((index) => isPlain[index]).map((index) => plainField(descriptor, index));
  shape = {
    plain,
    plainAt: Array.from(names, (_, index) => plain.find((field) => field.index === index)),
    untagged: copied.filter((index) => tags[index] === undefined),
    tagged: copied.filter((index) => tags[index] !== undefined),
    copied,
    untracked,
  };
  shapes.set(descriptor, shape);
  return shape;
}

/** The library has an encoder ready only for a schema's own fields, and not for a collection's items. */
export function encoderOf({ encoders }: EncodeDescriptor, index: number, type: FieldType): EncodeValue {
  return (encoders[index] ?? encode[type as keyof typeof encode]) as EncodeValue;
}

function plainField(descriptor: EncodeDescriptor, index: number): PlainField {
  const { metadata, names, types } = descriptor;
  return {
    index,
    name: Object.hasOwn(Metadata.getFields(Entity), names[index]) ? undefined : names[index],
    encodeValue: encoderOf(descriptor, index, types[index]),
    isPatchOnly: Metadata.hasPatchOnlyAtIndex(metadata, index),
  };
}

/** Throws if the state has a field that clients cannot be sent rightly. */
export function checkShape(state: MapState): void {
  const entityClass = entityClassOf(state);
  const stateClass = state.constructor as typeof Schema;
  if (checkedStates.has(stateClass)) return;
  const known = [...TypeContext.cache(stateClass).schemas.keys()];
  for (const schemaClass of classesFrom([stateClass, entityClass], known)) {
    const descriptor = describe(schemaClass);
    for (const index of fieldsOf(descriptor)) {
      const fault = faultOf(descriptor, index, known);
      if (fault)
        throw new TypeError(`the field "${descriptor.names[index]}" of ${schemaClass.name} ${fault}`);
    }
  }
  checkedStates.add(stateClass);
}

function faultOf(descriptor: EncodeDescriptor, index: number, known: SchemaClass[]): string | undefined {
  const { metadata, tags, types } = descriptor;
  const type = types[index];
  if (Metadata.hasStreamAtIndex(metadata, index) || kindOf(type) === "stream")
    return "is a stream: use t.map(), with .view() if each client is to get only some of it";
  if (!isPrimitive(type) && typeof type !== "function" && !COLLECTION_KINDS.includes(kindOf(type)))
    return "is a custom collection: use t.array(), t.map() or t.set()";
  if (heldBy(type, known).some(isEntityClass))
    return "holds an entity, which would show it to those who may not see it: use t.string() for the actor's id";
  if (Metadata.hasPatchOnlyAtIndex(metadata, index) && !isPrimitive(type))
    return "is patchOnly, which only a number, a text or a boolean can be: leave that out, or send a message";
  if (!isTag(tags[index] ?? NO_TAG)) return `has the view tag ${tags[index]}: use a bit, such as 1, 2 or 4`;
  const hasTags = (): boolean =>
    tags[index] !== undefined ||
    classesFrom(heldBy(type, known), known).some((held) => describe(held).hasAnyView);
  if (Metadata.hasFullStateOnlyAtIndex(metadata, index) && hasTags())
    return "is fullStateOnly, which does not go with view tags: leave that out";
  return undefined;
}

/** These classes, and every class of which they can hold an instance at any depth. */
function classesFrom(first: SchemaClass[], known: SchemaClass[]): SchemaClass[] {
  const classes = new Set(first);
  for (const schemaClass of classes) {
    const descriptor = describe(schemaClass);
    for (const index of fieldsOf(descriptor))
      for (const held of heldBy(descriptor.types[index], known)) classes.add(held);
  }
  return [...classes];
}

/** The class that a field holds, with its subclasses. */
function heldBy(type: FieldType | undefined, known: SchemaClass[]): SchemaClass[] {
  const held = typeof type === "object" ? Object.values(type)[0] : type;
  if (typeof held !== "function") return [];
  return known.filter((other) => other === held || other.prototype instanceof held);
}

function describe(schemaClass: SchemaClass): EncodeDescriptor {
  return getEncodeDescriptor(Object.create(schemaClass.prototype));
}

/** Without the deprecated ones, and without a state's entities. */
function fieldsOf({ names, metadata, types }: EncodeDescriptor): number[] {
  const isEntities = (index: number): boolean =>
    names[index] === ENTITIES_FIELD && isEntityClass(types[index].map);
  return names.flatMap((name, index) =>
    name === undefined || metadata[index].deprecated || isEntities(index) ? [] : [index],
  );
}

function isEntityClass(schemaClass: SchemaClass | undefined): boolean {
  return schemaClass === Entity || schemaClass?.prototype instanceof Entity;
}

export function isPrimitive(type: FieldType | undefined): boolean {
  return typeof type === "string" || kindOf(type) === "quantized";
}

function kindOf(type: FieldType | undefined): string {
  return typeof type === "object" ? Object.keys(type)[0] : "";
}
