import {
  $changes,
  $childType,
  $values,
  type ChangeTree,
  type MapSchema,
  Metadata,
  OPERATION,
  type SchemaType,
  schema,
  t,
} from "@colyseus/schema";

/** A view tag: a field with `.view(OWNER)` on an entity reaches that entity's own player and nobody else. */
export const OWNER = 1 << 30;
/** What the library has for the tag of `.view()` and `view.add(instance)`. */
export const NO_TAG = -1;

export function isTag(tag: number): boolean {
  return tag === NO_TAG || (tag > 0 && tag === (tag | 0));
}

/**
 * What clients see of a player or NPC: its name and its current leg. A game adds fields with
 * `Entity.extend`. float32 is within 1/64 unit on every map; "number" keeps large ticks exact.
 */
export const Entity = schema(
  {
    name: t.string(),
    fromX: t.float32(),
    fromY: t.float32(),
    toX: t.float32(),
    toY: t.float32(),
    startTick: t.number(),
    endTick: t.number(),
    /** Its heading while its leg is too short to show one, packed. Unset until it first stops. */
    standingHeading: t.uint16().optional(),
    /** Where it looks, if not along its heading: see `packTurn`. Unset until it first turns. */
    packedTurn: t.uint32().optional(),
    /** Its radius while it holds cells, else -1. Unset until it is first solid. */
    solidRadius: t.number().optional(),
    /** Wraps round. By a change, clients tell a short jump from legs that they have missed. Unset until the first. */
    teleportCount: t.uint8().optional(),
    /** Its radius and a mark of its team, by which clients predict hits. Unset in a room without shots. */
    packedHitBox: t.uint32().optional(),
  },
  "Entity",
);
export type Entity = SchemaType<typeof Entity>;

/** Where the six numbers of the leg begin among an entity's values. */
export const LEG_INDEX = 1;

/** By the fields' indexes. All schema classes share the code of their accessors, which is slow for thousands of legs. */
export function valuesOf(entity: Entity): unknown[] {
  return (entity as unknown as Record<typeof $values, unknown[]>)[$values];
}

/** As an assignment to that field. */
export function setNumber(entity: Entity, index: number, value: number): void {
  const values = valuesOf(entity);
  if (values[index] === value) return;
  values[index] = value;
  (entity[$changes] as ChangeTree).change(index, OPERATION.ADD);
}

/** The fields that a game has added to its entities. */
export type GameFields<E extends Entity> = Partial<Omit<E, keyof Entity>>;

/** Throws if one of them is Truestep's own, or no field of the entity. */
export function setGameFields(entity: Entity, fields: object): void {
  if (typeof fields !== "object" || fields === null)
    throw new TypeError(`an entity's fields must be an object such as { health: 10 }; got ${fields}`);
  const [own, all] = [Metadata.getFields(Entity), Metadata.getFields(entity.constructor)];
  for (const [name, value] of Object.entries(fields)) {
    if (Object.hasOwn(own, name)) throw new TypeError(`the entity's field "${name}" is Truestep's to set`);
    if (!Object.hasOwn(all, name))
      throw new TypeError(`this room's entities have no field "${name}": add it with Entity.extend`);
    if (value !== undefined) Reflect.set(entity, name, value);
  }
}

export interface MapState<E extends Entity = Entity> {
  mapVersion: number;
  /** Everyone on the map. Each client gets only those near it. */
  readonly entities: ReadonlyMap<string, E>;
}

/** The state class of a map whose entities are of the given class. Add room-wide fields with `.extend`. */
export function defineMapState<E extends Entity>(entityClass: new () => E) {
  return schema({ mapVersion: t.uint16(), entities: t.map(entityClass).view() }, "MapState");
}

export const PlainMapState = defineMapState(Entity);

/** The same collection, for the replicator, which alone may change it. */
export function entitiesOf(state: MapState): MapSchema<Entity> {
  return state.entities as MapSchema<Entity>;
}

export function entityClassOf<E extends Entity>(state: MapState<E>): new () => E {
  const entityClass = (state.entities as unknown as Record<typeof $childType, unknown> | undefined)?.[
    $childType
  ];
  if (typeof entityClass !== "function") {
    throw new TypeError("a MapRoom's state must be an instance of a class from defineMapState()");
  }
  return entityClass as new () => E;
}
