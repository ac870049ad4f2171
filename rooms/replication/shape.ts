import { type EncodeDescriptor, getEncodeDescriptor, type Schema, TypeContext } from "@colyseus/schema";
import type { Log } from "../base/log.js";
import { Entity, entityClassOf, type MapState, OWNER } from "./state.js";

/** The tag of `.view()` without an argument. */
const PLAIN_VIEW = -1;
const COLLECTION_KINDS = ["array", "map", "set", "collection"];
/** Where the library's metadata lists the `.patchOnly()` fields. */
const PATCH_ONLY_FIELDS = "~__patchOnlyFieldIndexes";

type SchemaClass = { prototype: object; name: string };

const warnedClasses = new WeakMap<Log, WeakSet<object>>();
const knownFields = new WeakMap<EncodeDescriptor, number[]>();

/** Why the tuned encoding cannot replicate this state, or undefined when it can. */
export function tunedObstacle(state: MapState): string | undefined {
  const entityClass = entityClassOf(state);
  for (const schemaClass of classesFrom(entityClass, state)) {
    const descriptor = describe(schemaClass);
    const { names, tags, types } = descriptor;
    for (const index of fieldsOf(descriptor)) {
      const field = `the entity field "${names[index]}"`;
      if ((tags[index] ?? OWNER) !== OWNER) return `${field} has a view tag`;
      if (descriptor.hasAnyStream || !isKnownType(types[index]))
        return `${schemaClass.name} has a stream or a field of a custom type`;
      const copied = schemaClass !== entityClass || isNestedOrOwners(descriptor, index);
      if (copied && isPatchOnly(descriptor, index)) return `${field} is marked patchOnly`;
    }
    if (descriptor.hasAnyUnreliable || descriptor.hasAnyFullStateOnly) {
      return "an entity field is marked unreliable or fullStateOnly";
    }
    if (heldBy(schemaClass, state).some((held) => held === Entity || held.prototype instanceof Entity))
      return `${schemaClass.name} can hold an entity`;
    // Copies of instances that hold each other would have no end.
    if (heldBy(schemaClass, state).some((held) => classesFrom(held, state).has(schemaClass)))
      return `${schemaClass.name} can hold an instance of its own class`;
  }

  for (const schemaClass of classesFrom(state.constructor, state)) {
    const descriptor = describe(schemaClass);
    const { names, tags } = descriptor;
    const filtered = names.find((name, index) => tags[index] !== undefined && name !== "entities");
    if (filtered) return `the state field "${filtered}" has a view tag`;
    if (descriptor.hasAnyStream || descriptor.hasAnyFullStateOnly) {
      return `${schemaClass.name} has a stream or fullStateOnly field`;
    }
  }
  return undefined;
}

/** Once for each class of entity, however many rooms have it. */
export function warnOfPlainViews(state: MapState, log: Log): void {
  const entityClass = entityClassOf(state);
  const warned = warnedClasses.get(log) ?? new WeakSet();
  if (warned.has(entityClass)) return;
  warnedClasses.set(log, warned.add(entityClass));
  const fields = [...classesFrom(entityClass, state)]
    .map(describe)
    .flatMap(({ names, tags }) => names.filter((_, index) => tags[index] === PLAIN_VIEW));
  if (fields.length > 0)
    log.warn(
      { fields },
      "a plain .view() field on an entity reaches every neighbour: use .view(OWNER) for its own player alone",
    );
}

export function describe(schemaClass: SchemaClass): EncodeDescriptor {
  return getEncodeDescriptor(Object.create(schemaClass.prototype));
}

/** The indexes of a schema's fields, without the deprecated ones. */
export function fieldsOf(descriptor: EncodeDescriptor): readonly number[] {
  const { names, metadata } = descriptor;
  const fields =
    knownFields.get(descriptor) ??
    names.flatMap((name, index) => (name === undefined || metadata[index].deprecated ? [] : [index]));
  knownFields.set(descriptor, fields);
  return fields;
}

export function isNestedOrOwners({ types, tags }: EncodeDescriptor, index: number): boolean {
  return tags[index] === OWNER || !isPrimitive(types[index]);
}

function isPatchOnly({ metadata }: EncodeDescriptor, index: number): boolean {
  return metadata[PATCH_ONLY_FIELDS]?.includes(index) ?? false;
}

function isPrimitive(type: string | object): boolean {
  return typeof type === "string" || "quantized" in type;
}

function isKnownType(type: string | object): boolean {
  return isPrimitive(type) || typeof type === "function" || COLLECTION_KINDS.includes(Object.keys(type)[0]);
}

/** The class, and every class of which it can hold an instance at any depth. */
function classesFrom(first: SchemaClass, state: MapState): Set<SchemaClass> {
  const classes = new Set([first]);
  for (const schemaClass of classes) for (const held of heldBy(schemaClass, state)) classes.add(held);
  return classes;
}

/** The classes that its fields can hold, with their subclasses. `entities` does not count. */
function heldBy(schemaClass: SchemaClass, state: MapState): SchemaClass[] {
  const known = [...TypeContext.cache(state.constructor as typeof Schema).schemas.keys()];
  const { names, types } = describe(schemaClass);
  return types.flatMap((type, index) => {
    if (!type || isPrimitive(type) || (schemaClass === state.constructor && names[index] === "entities"))
      return [];
    const held = typeof type === "function" ? type : Object.values(type)[0];
    if (typeof held !== "function") return [];
    return known.filter((other) => other === held || other.prototype instanceof held);
  });
}
