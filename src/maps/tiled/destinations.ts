import type { PortalTarget } from "../options.js";
import { foldName, quote, wordsOf } from "../wording.js";
import type { Context } from "./context.js";
import { isFalse } from "./flags.js";
import type { PlacedObject } from "./objects.js";
import { isRecord, type PropertySet, propertyText } from "./properties.js";

const PORTAL_CLASSES = ["portal", "warp"];
/** Games use these for other things too, so they count only with a map to go to. */
const EXIT_CLASSES = ["exit", "door", "teleport", "teleporter", "transition", "stairs"];
const PREFIXES = [
  "",
  ...["dest", "destination", "target", "to", "next"].flatMap((word) => [`${word}_`, word]),
];
const EXIT_WORDS = /\b(exit|portal|warp|teleport|teleporter|change ?point)s?\b/;
const ARRIVAL_WORDS = /\b(x|spawn|entry|entrance|arrival|position|pos|place|dest|destination|target|to)\b/;
const LOCK_WORDS = /\b(lock|locked|key|requires?|required|condition)\b/;
/** Properties that say where to, in a way that is not read. */
const TARGET_WORDS =
  /^(dest|destination|target|to|next) ?(room|level|scene|zone|area|world)$|^(dest|destination|leads to)$/;
const MAP_FILE = /[^\s,;:"'/\\]{1,200}\.(tmx|tmj)\b/i;

/** Where an object leads, with its cell in tiles. A portal that does not say clearly gets a warning, and "unclear". */
export function destinationOf(
  object: PlacedObject,
  context: Context,
): PortalTarget | "unclear" | "far end" | undefined {
  const { properties } = object;
  const { warn } = context;
  const byUrl = destinationByUrl(properties, context);
  if (byUrl) return byUrl;
  const byReference = object.entity && destinationByReference(object);
  if (byReference) return byReference;
  const className = foldName(object.class);
  const isOpenExit = EXIT_CLASSES.includes(className) && part(properties, "map") && !hasLock(properties);
  if (!PORTAL_CLASSES.includes(className) && !isOpenExit) return undefined;
  const ignore = (cause: string): "unclear" => {
    warn(object.place.at, `${cause}, so the portal is ignored`);
    return "unclear";
  };

  const [named, x, y] = ["map", "x", "y"].map((name) => part(properties, name));
  // A bare "name" is the portal's own.
  const spawn = part(properties, "spawn") || part(properties, "name", PREFIXES.slice(1));
  // The far end of a one-way portal, which another names. `deadPortals` reports it if none does.
  if (object.name && properties.list.every(({ name }) => object.entity && foldName(name) === "name"))
    return "far end";
  if (!named && (spawn || !(x || y))) return ignore('it has no "map" property');
  const map = mapAt(context, named);
  if (spawn) {
    if (x || y) warn(object.place.at, "the portal names both a spawn and a cell; the spawn is used");
    return { map, spawn };
  }
  if (!x && !y) {
    const unread = properties.list.find(
      ({ name, value }) =>
        value !== "" && !foldName(name).endsWith("map") && ARRIVAL_WORDS.test(wordsOf(name)),
    );
    if (unread) {
      const advice = 'name it "spawn", or give "x" and "y"';
      warn(
        object.place.at,
        `its property ${quote(unread.name)} is not read, so the portal leads to any start; ${advice}`,
      );
    }
    return { map };
  }
  const cell = { x: Number(x), y: Number(y) };
  if (x && y && Number.isInteger(cell.x) && Number.isInteger(cell.y)) return { map, cell };
  return ignore(`x and y must both be whole cells, but are ${quote(x)} and ${quote(y)}`);
}

/** An LDtk exit leads to the one entity that it refers to as its destination, or that is an exit too. */
function destinationByReference({ class: className, properties }: PlacedObject): PortalTarget | undefined {
  const kindOf = (name: string): string => wordsOf(name).split(" ").at(-1) ?? "";
  const isExit = (name: string): boolean => [...PORTAL_CLASSES, ...EXIT_CLASSES].includes(kindOf(name));
  const isPortal = PORTAL_CLASSES.includes(kindOf(className));
  if (!isExit(className) || (!isPortal && hasLock(properties))) return undefined;
  const targets = properties.list.flatMap(({ name, value }): PortalTarget[] =>
    isReference(value) && (isExit(value.class) || ARRIVAL_WORDS.test(wordsOf(name))) ? [value] : [],
  );
  return targets.length === 1 ? { map: targets[0].map, cell: targets[0].cell } : undefined;
}

function isReference(value: unknown): value is PortalTarget & { readonly class: string } {
  return isRecord(value) && typeof value.map === "string" && typeof value.class === "string";
}

/** The game decides who passes such a door. */
function hasLock({ list }: PropertySet): boolean {
  return list.some(({ name, value }) => value !== "" && !isFalse(value) && LOCK_WORDS.test(wordsOf(name)));
}

/** WorkAdventure's `exitUrl`, such as `cellar.tmj#stairs`. */
export function destinationByUrl(properties: PropertySet, context: Context): PortalTarget | undefined {
  const url = propertyText(properties.get("exiturl")) || propertyText(properties.get("exitsceneurl"));
  if (!url) return undefined;
  const [address, fragment = ""] = url.split("#");
  const [path] = address.split("?");
  const map = mapAt(context, path);
  const spawn = fragment.split("&").find((parameter) => parameter && !parameter.includes("="));
  return spawn && foldName(spawn) !== "start" ? { map, spawn } : { map };
}

/** The map that an object names, or an empty text if it only looks like an exit. */
export function exitHintOf(
  { properties, name, class: className, gid }: PlacedObject,
  layerName: string,
): string | undefined {
  const texts = properties.list.map(({ value }) => propertyText(value));
  const named = texts.map((text) => MAP_FILE.exec(text)?.[0]).find(Boolean) ?? part(properties, "map");
  if (named) return named;
  const isLike =
    // A tile with such a name may be a sign.
    looksLikeExits(className || (gid ? "" : name)) ||
    looksLikeExits(layerName) ||
    (EXIT_CLASSES.includes(foldName(className)) && properties.list.some(({ value }) => isReference(value))) ||
    properties.list.some((property) => TARGET_WORDS.test(wordsOf(property.name))) ||
    texts.some((text) => /^\w*(teleport|warp)\b./i.test(text)) ||
    (/\b(doors?|stairs|transitions?)\b/.test(wordsOf(`${name} ${className} ${layerName}`)) &&
      ["x", "target", "to", "room", "level"].some((property) => part(properties, property)));
  return isLike ? "" : undefined;
}

export function looksLikeExits(name: string): boolean {
  return EXIT_WORDS.test(wordsOf(name));
}

/** The property `map`, or `dest_map`, `targetMap` and the like. */
function part(properties: PropertySet, name: string, prefixes = PREFIXES): string {
  if (!properties.list.some((property) => foldName(property.name).endsWith(name))) return "";
  return prefixes.map((prefix) => propertyText(properties.get(prefix + name))).find(Boolean) ?? "";
}

/** A property of type "file" holds a path. With none, the map's own. */
export function mapAt({ file, name, names }: Context, path: string): string {
  return path ? names.meantBy(file, path) : name;
}
