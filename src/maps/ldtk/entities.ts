import type { PropertyValue } from "../../../shared/map/map-object.js";
import type { Point } from "../../../shared/math/geometry.js";
import type { Place } from "../map-error.js";
import type { PlacedObject } from "../tiled/objects.js";
import { isRecord, PropertySet, recordOf, typedValue } from "../tiled/properties.js";
import type { TiledObject } from "../tiled/schema.js";
import { quote } from "../wording.js";
import { type Canvas, offsetOf } from "./canvas.js";
import type { Level, OpenProject } from "./project.js";
import type { LdtkEntity, LdtkField, LdtkLayer } from "./schema.js";

interface Numbered {
  /** Counted from 1 in its level. */
  readonly id: number;
  readonly entity: LdtkEntity;
  readonly layer: LdtkLayer;
}

/** The box of an entity, in its level's pixels. */
export function boxOf(
  { px, __pivot: pivot, width, height }: LdtkEntity,
  offset: Point,
): Point & { width: number; height: number } {
  return { x: px[0] + offset.x - pivot[0] * width, y: px[1] + offset.y - pivot[1] * height, width, height };
}

/** Makes objects of a project's entities, and properties of their fields. */
export class Entities {
  readonly #project: OpenProject;
  readonly #byLevel = new Map<Level, { all: Numbered[]; byIid: Map<unknown, Numbered> }>();

  constructor(project: OpenProject) {
    this.#project = project;
  }

  /** `toUnits` takes a pixel of the level to where it is on the served map. */
  objectsOn(
    level: Level,
    layer: LdtkLayer,
    canvas: Canvas,
    place: Place,
    toUnits: (px: Point) => Point,
  ): TiledObject[] {
    return this.#of(level)
      .all.filter((each) => each.layer === layer)
      .map(({ id, entity }): TiledObject & Pick<PlacedObject, "entity"> => {
        const offset = offsetOf(layer);
        const at = `${place.at}, entity ${id} ${quote(entity.__identifier)}`;
        const pointAt = (x: number, y: number): Point =>
          toUnits({ x: offset.x + (x + 0.5) * layer.__gridSize, y: offset.y + (y + 0.5) * layer.__gridSize });
        const properties = this.propertiesOf(entity.fieldInstances, canvas, at, pointAt);
        const name = properties.get("name");
        return {
          id,
          class: entity.__identifier,
          name: typeof name === "string" ? name : "",
          ...boxOf(entity, offset),
          properties,
          entity: { iid: entity.iid, tags: Object.freeze(entity.__tags) },
        };
      });
  }

  /** Fields with no value are left out. */
  propertiesOf(
    fields: readonly LdtkField[],
    canvas: Canvas,
    at: string,
    pointAt: (x: number, y: number) => Point,
  ): PropertySet {
    const read = (
      { __identifier: name, __type: type }: LdtkField,
      value: unknown,
    ): PropertyValue | undefined => {
      if (value == null) return undefined;
      if (!isRecord(value)) return typedValue(undefined, value);
      if (/\bPoint\b/.test(type) && typeof value.cx === "number" && typeof value.cy === "number")
        return recordOf(Object.entries(pointAt(value.cx, value.cy)));
      if (!/\bEntityRef\b/.test(type)) return typedValue(undefined, value);
      const reference = this.#reference(value.levelIid, value.entityIid, canvas.tilePx);
      if (!reference) canvas.warnings.add(`${at}: its field ${quote(name)} refers to an entity that is gone`);
      return reference;
    };
    return PropertySet.of(
      fields.flatMap((field) => {
        const { __identifier: name, __value: given } = field;
        const value = Array.isArray(given)
          ? Object.freeze(given.map((item) => read(field, item)).filter((item) => item !== undefined))
          : read(field, given);
        return value === undefined ? [] : { name, value };
      }),
    );
  }

  /** It is also a portal's target, as `portalFrom` may return one. */
  #reference(levelIid: unknown, entityIid: unknown, tilePx: number): PropertyValue | undefined {
    const level = typeof levelIid === "string" ? this.#project.levelWith(levelIid) : undefined;
    const target = level && entityIid !== undefined ? this.#of(level).byIid.get(entityIid) : undefined;
    if (!level || !target) return undefined;
    const { x, y, width, height } = boxOf(target.entity, offsetOf(target.layer));
    const cell = Object.freeze({
      x: Math.floor((x + width / 2) / tilePx),
      y: Math.floor((y + height / 2) / tilePx),
    });
    return Object.freeze({ id: target.id, class: target.entity.__identifier, map: level.name, cell });
  }

  #of(level: Level): { all: Numbered[]; byIid: Map<unknown, Numbered> } {
    const known = this.#byLevel.get(level);
    if (known) return known;
    const all = this.#project
      .contentOf(level)
      .layerInstances.flatMap((layer) => layer.entityInstances.map((entity) => ({ entity, layer })))
      .map((each, index) => ({ id: index + 1, ...each }));
    const found = { all, byIid: new Map<unknown, Numbered>(all.map((each) => [each.entity.iid, each])) };
    this.#byLevel.set(level, found);
    return found;
  }
}
