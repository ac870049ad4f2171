import type { Properties, PropertyValue } from "../../../shared/map/map-object.js";
import { foldName } from "../wording.js";

export interface Property {
  readonly name: string;
  readonly value: PropertyValue;
  /** The custom class or enum that it is of. */
  readonly customType?: string;
}

/** The custom properties of one thing. The reader finds them by folded name; the game gets them as written. */
export class PropertySet {
  static readonly NONE = new PropertySet([]);
  /** Of two with one name, the later counts. */
  readonly list: readonly Property[];
  #byFoldedName: Map<string, PropertyValue> | undefined;
  #record: Properties | undefined;

  private constructor(list: readonly Property[]) {
    this.list = list;
  }

  static of(list: readonly Property[]): PropertySet {
    return list.length > 0 ? new PropertySet(list) : PropertySet.NONE;
  }

  has(foldedName: string): boolean {
    return this.get(foldedName) !== undefined;
  }

  get(foldedName: string): PropertyValue | undefined {
    this.#byFoldedName ??= new Map(this.list.map(({ name, value }) => [foldName(name), value]));
    return this.#byFoldedName.get(foldedName);
  }

  /** These properties, and those of `base` that they do not replace. */
  over(base: PropertySet | undefined): PropertySet {
    if (!base?.list.length) return this;
    return this.list.length > 0 ? new PropertySet([...base.list, ...this.list]) : base;
  }

  /** Frozen, because every room of a map shares it. */
  get record(): Properties {
    this.#record ??= recordOf(this.list.map(({ name, value }) => [name, value]));
    return this.#record;
  }
}

export function recordOf(entries: readonly (readonly [string, PropertyValue])[]): Properties {
  return Object.freeze(Object.fromEntries(entries));
}

export function isRecord(value: unknown): value is Properties {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value as its declared type has it. Text that is not of that type stays text, so that nothing is lost. */
export function typedValue(type: unknown, value: unknown): PropertyValue {
  // The members of an XML class come through here twice, and are frozen the first time.
  if (Array.isArray(value) && Object.isFrozen(value)) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) =>
      isRecord(item) && "value" in item ? typedValue(item.type, item.value) : typedValue(undefined, item),
    );
    return Object.freeze(items);
  }
  if (isRecord(value)) {
    return recordOf(Object.entries(value).map(([name, member]) => [name, typedValue(undefined, member)]));
  }
  if (typeof value !== "string") return (value as number | boolean | null | undefined) ?? "";
  const word = foldName(value);
  if (type === "bool" && ["true", "false", "1", "0"].includes(word)) return word === "true" || word === "1";
  const isNumeric = type === "int" || type === "float" || type === "object";
  return isNumeric && word !== "" && Number.isFinite(Number(word)) ? Number(word) : value;
}

export function propertyText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return (typeof value === "object" ? JSON.stringify(value) : String(value)).trim();
}
