import { dirname, isAbsolute, relative, resolve } from "node:path";
import { z } from "zod";
import type { PropertyValue } from "../../../shared/map/map-object.js";
import { checked } from "../fields.js";
import { MAX_NESTING } from "../limits.js";
import { MapError } from "../map-error.js";
import { extensionOf } from "../map-files.js";
import { readText } from "../read-text.js";
import type { Warn } from "../warnings.js";
import { type LinkedFiles, locate } from "./document.js";
import { type CustomClass, member, readObjectTypes } from "./object-types.js";
import { parseJson } from "./parse-json.js";
import { isRecord, type Property, PropertySet, recordOf } from "./properties.js";

const projectSchema = z.object({
  folders: z.array(z.string()).default([]),
  objectTypesFile: z.string().default(""),
  propertyTypes: z
    .array(
      z.object({
        name: z.string(),
        members: z.array(member).default([]),
        useAs: z.array(z.string()).optional(),
      }),
    )
    .default([]),
});

interface ProjectFile {
  readonly folders: readonly string[];
  readonly classes: readonly CustomClass[];
}

type Use = "object" | "tile" | "tileset" | "layer" | "map";

/** The custom classes of a map's Tiled project. Tiled saves their defaults there, and not in the map. */
export class Project {
  readonly #mapFile: string;
  readonly #linked: LinkedFiles;
  readonly #sources: Set<string>;
  readonly #warn: Warn;
  readonly #defaults = new Map<string, PropertySet>();
  /** Looked for only once the map uses a class. */
  #classes: Map<string, CustomClass> | undefined;

  constructor(mapFile: string, linked: LinkedFiles, sources = new Set<string>(), warn: Warn = () => {}) {
    this.#linked = linked;
    this.#mapFile = resolve(mapFile);
    this.#sources = sources;
    this.#warn = warn;
  }

  /** Adds the defaults of the owner's class, and the members that its properties of a class type leave out. */
  complete(className: string | undefined, own: PropertySet, use: Use): PropertySet {
    const filled = this.#filled(own, 0);
    const applies = className && this.#classNamed(className)?.useAs?.includes(use) !== false;
    return applies ? filled.over(this.#defaultsOf(className, 0)) : filled;
  }

  #filled(own: PropertySet, depth: number): PropertySet {
    return own.list.some(({ customType }) => customType)
      ? PropertySet.of(own.list.map((property) => this.#withMembers(property, depth)))
      : own;
  }

  #classNamed(name: string): CustomClass | undefined {
    this.#classes ??= new Map(this.#find()?.classes.map((each) => [each.name, each]));
    return this.#classes.get(name);
  }

  #withMembers(property: Property, depth: number): Property {
    const { name, value, customType } = property;
    if (!customType || !isRecord(value)) return property;
    return { name, value: merged(this.#defaultsOf(customType, depth + 1).record, value) };
  }

  #defaultsOf(className: string, depth: number): PropertySet {
    let defaults = this.#defaults.get(className);
    if (defaults || depth > MAX_NESTING) return defaults ?? PropertySet.NONE;
    // Ends the search in a class that contains itself.
    this.#defaults.set(className, PropertySet.NONE);
    defaults = this.#filled(PropertySet.of(this.#classNamed(className)?.members ?? []), depth);
    this.#defaults.set(className, defaults);
    return defaults;
  }

  /** In the nearest folder, from the map's upwards, that has any. Of several, the first that lists the map. */
  #find(): ProjectFile | undefined {
    if (extensionOf(this.#mapFile) === ".ldtk") return undefined;
    let folder = dirname(this.#mapFile);
    let files = this.#linked.projectsIn(folder);
    while (files.length === 0 && folder !== dirname(folder)) {
      folder = dirname(folder);
      files = this.#linked.projectsIn(folder);
    }
    const projects = files.flatMap((file) => this.#read(file) ?? []);
    const holdsMap = (listed: string): boolean => {
      const path = relative(resolve(folder, listed), this.#mapFile);
      return !path.startsWith("..") && !isAbsolute(path);
    };
    return projects.find(({ folders }) => folders.some(holdsMap)) ?? projects[0];
  }

  #read(file: string): ProjectFile | undefined {
    const project = this.#attempt(file, () => checked(projectSchema, file, parseJson(file, readText(file))));
    if (!project) return undefined;
    const typesFile = project.objectTypesFile && resolve(locate(dirname(file), project.objectTypesFile));
    const types = typesFile ? this.#attempt(typesFile, () => readObjectTypes(typesFile)) : [];
    return { folders: project.folders, classes: [...(types ?? []), ...project.propertyTypes] };
  }

  #attempt<T>(file: string, read: () => T): T | undefined {
    this.#sources.add(file);
    try {
      return read();
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      this.#warn(undefined, `the defaults of classes are not read, and may hold walls: ${error.message}`);
      return undefined;
    }
  }
}

function merged(base: PropertyValue | undefined, value: PropertyValue): PropertyValue {
  if (!isRecord(base) || !isRecord(value)) return value;
  return recordOf([
    ...Object.entries(base),
    ...Object.entries(value).map(([name, own]) => [name, merged(base[name], own)] as const),
  ]);
}
