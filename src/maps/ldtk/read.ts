import type { MapObject } from "../../../shared/map/map-object.js";
import type { Batch } from "../batch.js";
import { type Drawing, finishMap, type LoadedMap } from "../loaded-map.js";
import { MapError, naming } from "../map-error.js";
import { readText } from "../read-text.js";
import { settleSpawns } from "../spawns.js";
import { readTiledMap } from "../tiled/read.js";
import type { TiledMap } from "../tiled/schema.js";
import { condensed } from "../warnings.js";
import { quote } from "../wording.js";
import type { PartSource } from "../world/layout.js";
import { picturesOf, readWorld } from "../world/read.js";
import { Entities } from "./entities.js";
import { tileSideOf, valuesOf } from "./int-grid.js";
import { levelForRules } from "./level.js";
import { levelAsPicture } from "./picture.js";
import { OpenProject } from "./project.js";

/** A map for each depth of each world, or in a linear layout for each level. */
export function readLdtk(file: string, text: string, batch: Batch): LoadedMap[] {
  const { options } = batch;
  const project = new OpenProject(file, batch.names.of(file), text);
  const tilePx = tileSideOf(project.json, options);
  const context = { project, entities: new Entities(project), tilePx, options };
  const pictureOf = pictures(file, batch.names.of(file), tilePx);
  const { sources } = project;
  const intGridNames = project.json.defs.layers.flatMap(valuesOf).map(({ name }) => name);
  return project.groups.map(({ name, levels }) => {
    const objects: MapObject[] = [];
    const warnings: string[] = [];
    const parts = levels.map((level): PartSource => {
      const [xPx, yPx] = name === undefined ? [0, 0] : [level.listed.worldX, level.listed.worldY];
      const corner = { x: Math.round(xPx / tilePx), y: Math.round(yPx / tilePx) };
      const document = (): TiledMap => {
        const ruled = levelForRules(context, level, corner);
        const isPart = name !== undefined;
        if (ruled.object) objects.push({ ...ruled.object, ...(isPart && { part: level.name }) });
        for (const warning of ruled.warnings)
          warnings.push(isPart ? `part ${quote(level.name)}: ${warning}` : warning);
        return ruled.document;
      };
      return { name: level.name, file, xPx, yPx, document, picture: pictureOf(level.name) };
    });
    const map =
      name === undefined
        ? readLevel(parts[0], batch)
        : readWorld({ format: "LDtk", file, name, parts, warnings: [], sources: [] }, batch);
    return {
      ...map,
      format: "LDtk",
      intGridNames,
      objects: [...map.objects, ...objects],
      warnings: [...(batch.thorough ? warnings : condensed(warnings)), ...map.warnings],
      sources: [...map.sources, ...sources],
      // Without the parts' other functions, which hold the whole project.
      pictures: picturesOf(parts.map(({ name, picture }) => ({ file, name, picture }))),
    };
  });
}

function readLevel({ file, name, document }: PartSource, batch: Batch): LoadedMap {
  const draft = naming({ file, at: `level ${quote(name)}` }, () =>
    readTiledMap({ file, name, document: document() }, batch),
  );
  return finishMap({ name, file }, draft, settleSpawns(draft, batch.options.cellsPerTile), batch);
}

/** The project is read once more for all of its pictures, and is not kept for them. */
function pictures(file: string, name: string, tilePx: number): (levelName: string) => () => Drawing {
  let opened: WeakRef<OpenProject> | undefined;
  return (levelName) => () => {
    const project = opened?.deref() ?? new OpenProject(file, name, readText(file));
    opened = new WeakRef(project);
    const level = project.groups.flatMap(({ levels }) => levels).find((each) => each.name === levelName);
    if (!level) throw new MapError({ file }, `level ${quote(levelName)} is gone`);
    return levelAsPicture(project, level, tilePx);
  };
}
