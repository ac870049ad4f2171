import { z } from "zod";
import { checked, listOf } from "../fields.js";
import { readText } from "../read-text.js";
import { parseJson } from "./parse-json.js";
import { parseXml } from "./parse-xml.js";
import { type Property, typedValue } from "./properties.js";

export const member = z
  .object({
    name: z.string(),
    type: z.string().optional(),
    propertyType: z.string().optional(),
    value: z.unknown().optional(),
  })
  .transform(
    ({ name, type, propertyType, value }): Property => ({
      name,
      value: typedValue(type, value),
      customType: propertyType,
    }),
  );

export interface CustomClass {
  readonly name: string;
  readonly members: readonly Property[];
  /** What may have it, such as "object" or "tile". Absent for anything. */
  readonly useAs?: readonly string[];
}

const objectTypes = listOf(z.object({ name: z.string(), properties: listOf(member).default([]) }));

/** The classes of a file of object types, which is what Tiled had before 1.9. */
export function readObjectTypes(file: string): CustomClass[] {
  const text = readText(file);
  const raw = text.trimStart().startsWith("<")
    ? parseXml(file, text).children.map(({ attributes, children }) => ({
        name: attributes.name,
        properties: children.map((each) => ({ ...each.attributes, value: each.attributes.default })),
      }))
    : parseJson(file, text);
  return checked(objectTypes, file, raw).map(({ name, properties }) => ({
    name,
    members: properties,
    useAs: ["object", "tile"],
  }));
}
