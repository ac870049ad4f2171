import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { checked } from "../fields.js";
import { MAX_LDTK_NODES } from "../limits.js";
import { MapError, type Place } from "../map-error.js";
import { readText } from "../read-text.js";
import { locate } from "../tiled/document.js";
import { parseJson } from "../tiled/parse-json.js";
import { foldName, quote } from "../wording.js";
import {
  type LayerDefinition,
  type LdtkLayer,
  type LdtkLevel,
  type LdtkProject,
  levelSchema,
  projectSchema,
} from "./schema.js";

export interface Level {
  /** Unique in the project. */
  readonly name: string;
  /** As the project lists it: without layers, if it has a file of its own. */
  readonly listed: LdtkLevel;
  readonly ownFile?: string;
}

export interface LevelGroup {
  /** That of the map which they make, unless each is a map of its own. */
  readonly name?: string;
  readonly levels: readonly Level[];
}

/** An LDtk project, with its levels sorted into maps. Their own files are read when they are needed. */
export class OpenProject {
  readonly file: string;
  readonly json: LdtkProject;
  readonly groups: LevelGroup[] = [];
  readonly #levelsByIid = new Map<string | undefined, Level>();
  readonly #contents = new Map<Level, LdtkLevel>();

  constructor(file: string, name: string, text: string) {
    this.file = file;
    this.json = parse(projectSchema, file, text);
    const worlds = this.json.worlds.length > 0 ? this.json.worlds : [{ ...this.json, identifier: name }];
    const uses = new Map<string, number>();
    for (const { identifier } of worlds.flatMap(({ levels }) => levels))
      uses.set(foldName(identifier), (uses.get(foldName(identifier)) ?? 0) + 1);
    for (const world of worlds) {
      const byDepth = new Map<number, Level[]>();
      for (const listed of world.levels) {
        const { identifier, externalRelPath, layerInstances, worldDepth } = listed;
        const isShared = worlds.length > 1 && uses.get(foldName(identifier)) !== 1;
        const level = {
          name: isShared ? `${world.identifier}_${identifier}` : identifier,
          listed,
          ownFile: externalRelPath && !layerInstances ? locate(dirname(file), externalRelPath) : undefined,
        };
        this.#levelsByIid.set(listed.iid, level);
        if (world.worldLayout?.startsWith("Linear")) this.groups.push({ levels: [level] });
        else if (!byDepth.get(worldDepth)?.push(level)) byDepth.set(worldDepth, [level]);
      }
      for (const [depth, levels] of byDepth)
        this.groups.push({
          name: depth === 0 ? world.identifier : `${world.identifier}_depth_${depth}`,
          levels,
        });
    }
    if (this.groups.length === 0) throw new MapError({ file }, "the project has no level");
  }

  /** A level's portals depend on the levels that they lead to, so each map depends on all of these. */
  get sources(): string[] {
    return this.groups.flatMap(({ levels }) =>
      levels.flatMap(({ ownFile }) => (ownFile ? resolve(ownFile) : [])),
    );
  }

  levelWith(iid: string): Level | undefined {
    return this.#levelsByIid.get(iid);
  }

  contentOf(level: Level): LdtkLevel & { readonly layerInstances: readonly LdtkLayer[] } {
    const { listed, ownFile, name } = level;
    const content =
      this.#contents.get(level) ?? (ownFile ? parse(levelSchema, ownFile, readText(ownFile)) : listed);
    this.#contents.set(level, content);
    const { layerInstances } = content;
    if (layerInstances) return { ...content, layerInstances };
    throw new MapError({ file: ownFile ?? this.file }, `level ${quote(name)} has no "layerInstances"`);
  }

  definitionOf(layer: LdtkLayer, place: Place): LayerDefinition {
    const definition = this.json.defs.layers.find(({ uid }) => uid === layer.layerDefUid);
    if (definition) return definition;
    throw new MapError(place, "the project does not define this layer; open it in LDtk and save it");
  }
}

function parse<T>(schema: z.ZodType<T>, file: string, text: string): T {
  return checked(schema, file, parseJson(file, text, MAX_LDTK_NODES));
}
