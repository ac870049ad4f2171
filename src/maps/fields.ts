import { z } from "zod";
import { MapError } from "./map-error.js";
import { quote } from "./wording.js";

// What the schemas of the formats are made of. XML gives every value as a string, and so do some
// exporters, so numbers and booleans are accepted as strings too.

/** Far beyond any map, and small enough that geometry on it stays finite and exact to a pixel. */
const MAX_MAGNITUDE = 2 ** 32;

function numberThat(expected: string, accepts: (value: number) => boolean): z.ZodType<number> {
  return z.unknown().transform((raw, context) => {
    const value = typeof raw === "string" && raw.trim() !== "" ? Number(raw) : raw;
    if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE && accepts(value)) return value;
    const found = raw === undefined ? "nothing" : quote(typeof raw === "string" ? raw : JSON.stringify(raw));
    context.addIssue({ code: "custom", message: `expected ${expected}, found ${found}` });
    return z.NEVER;
  });
}

/** As `z.array`, but stops at the first fault: collecting millions of them exhausts the memory. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.custom<unknown[]>(Array.isArray, "expected a list").transform((list, context) => {
    const items: T[] = [];
    for (const raw of list) {
      const result = item.safeParse(raw);
      if (!result.success) {
        const [{ path, message }] = result.error.issues;
        context.addIssue({ code: "custom", path: [items.length, ...path], message });
        return z.NEVER;
      }
      items.push(result.data);
    }
    return items;
  });
}

export const real = numberThat("a number", () => true);
export const whole = numberThat("a whole number", Number.isInteger);
export const count = numberThat(
  "a whole number, 0 or more",
  (value) => Number.isInteger(value) && value >= 0,
);
export const sizePx = numberThat("a number, 1 or more", (value) => value >= 1);
export const flag = z.union([
  z.boolean(),
  z.literal([0, 1]).transform(Boolean),
  z.string().trim().pipe(z.stringbool()),
]);
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

/** For what bears only on the picture. A bad value counts as none, as in Tiled, and never costs a map its walls. */
export function cosmetic<T>(value: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return value.optional().catch(undefined).optional();
}

/** What a schema makes of a parsed file. A fault names its place in the file. */
export function checked<T>(schema: z.ZodType<T>, file: string, raw: unknown): T {
  const result = schema.safeParse(raw);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new MapError({ file, at: describePath(raw, path) }, message);
}

/** Turns `layers, 2, objects, 0, x` into `layer "Walls", object 7, x`. */
function describePath(root: unknown, path: readonly PropertyKey[]): string {
  const parts: string[] = [];
  let node = root as Record<PropertyKey, unknown> | undefined;
  for (const key of path) {
    node = node?.[key] as typeof node;
    if (typeof key !== "number") {
      parts.push(String(key));
      continue;
    }
    const written = node?.name ?? node?.identifier ?? node?.__identifier ?? node?.fileName;
    const name = typeof written === "string" && written ? quote(written) : undefined;
    const id = /^\d+$/.test(`${typeof node?.id === "object" ? "" : node?.id}`) ? node?.id : `#${key + 1}`;
    parts.push(`${parts.pop()?.replace(/s$/, "")} ${name ?? id}`);
  }
  return parts.join(", ");
}
