import { type EncodeDescriptor, getEncodeDescriptor, type Schema, TypeContext } from "@colyseus/schema";
import { Entity, entityClassOf, type MapState } from "./state.js";

/** Why the tuned encoding cannot replicate this state, or undefined when it can. */
export function tunedObstacle(state: MapState): string | undefined {
  const entity = describe(entityClassOf(state));
  const nested = entity.types.findIndex((type) => type && typeof type !== "string" && !type.quantized);
  if (nested >= 0) return `the entity field "${entity.names[nested]}" is a collection or a nested schema`;
  if (entity.hasAnyView) return `the entity field "${viewFields(entity)[0]}" has a view tag`;
  if (entity.hasAnyUnreliable || entity.hasAnyFullStateOnly) {
    return "an entity field is marked unreliable or fullStateOnly";
  }

  for (const schemaClass of TypeContext.cache(state.constructor as typeof Schema).schemas.keys()) {
    // The context also lists the classes that other rooms derive from Entity.
    if (schemaClass.prototype instanceof Entity) continue;
    const descriptor = describe(schemaClass);
    const [filtered] = viewFields(descriptor).filter((name) => name !== "entities");
    if (filtered) return `the state field "${filtered}" has a view tag`;
    if (descriptor.hasAnyStream || descriptor.hasAnyFullStateOnly) {
      return `${schemaClass.name} has a stream or fullStateOnly field`;
    }
  }
  return undefined;
}

function describe(schemaClass: { prototype: object }): EncodeDescriptor {
  return getEncodeDescriptor(Object.create(schemaClass.prototype));
}

function viewFields({ names, tags }: EncodeDescriptor): string[] {
  return names.filter((_, index) => tags[index] !== undefined);
}
