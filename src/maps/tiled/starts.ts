import { z } from "zod";
import type { MapObject } from "../../../shared/map/map-object.js";
import type { Cell } from "../../../shared/math/geometry.js";
import type { DrawnSpawn, SpawnRule } from "../draft.js";
import { checkSpawnCount } from "../limits.js";
import { MapError, type Place } from "../map-error.js";
import type { LoadMapOptions } from "../options.js";
import { foldName, quote, wordsOf } from "../wording.js";
import { isTrue } from "./flags.js";
import type { RuledLayer } from "./layer-rules.js";
import type { PlacedObject } from "./objects.js";

// These match the words of a name, as `wordsOf` gives them.
const SPOT = "( ?(point|position|pos|location|area|zone|here))?s?";
const START = new RegExp(
  `^start(ing)?${SPOT}$|\\b(player|hero)s? ?(start|spawn)|(start|spawn) ?(player|hero)s?$`,
);
const PLAYER = /^(player|hero)$/;
const SPAWN = /(?<!de)spawn/;
const SPAWN_LAYER = new RegExp(`^spawn(er)?${SPOT}$`);
const MARKER_CLASS = /^(|point|position|location|marker|area)$/;
const ARRIVAL = /^arrival$/;
const ELSEWHERE = /\bfrom\b/;
const SCRIPT = /\b(event|interact|script|trigger|init|cutscene)s?\b/;
const CREATURE = /\b(monster|mob|enemy|enemie|npc|creature|being)s?(\b|spawn)/;
const THING = /\b(boss|animal|item|loot|coin|chest|pickup|power ?up|resource|weapon)s?(\b|spawn)/;
const LIKE_A_START = /\b(start|starting|player|hero|entry|entrance|checkpoint|arrival)s?\b|(?<!de)spawn/;

const gameAnswer = z
  .union([z.boolean(), z.strictObject({ name: z.string().optional(), arrivalOnly: z.boolean().optional() })])
  .nullish();

/** Finds where players appear. */
export class Starts {
  readonly spawns: DrawnSpawn[] = [];
  /** Objects that are called spawns but are not for players, each with the reason. */
  readonly others: string[] = [];
  /** Warnings about what looks like a start and is not read as one. */
  readonly unread: string[] = [];
  readonly #doubts: string[] = [];
  readonly #spawnFrom: LoadMapOptions["spawnFrom"];

  constructor(spawnFrom: LoadMapOptions["spawnFrom"]) {
    this.#spawnFrom = spawnFrom;
  }

  /** Warnings about objects that may be starts, unless the map has a sure one. */
  doubts(): string[] {
    return this.spawns.some(({ kind }) => kind === "start") ? [] : this.#doubts;
  }

  /** Returns whether the object is a spawn, for players or not. */
  readObject(object: PlacedObject, forGame: MapObject, layer: RuledLayer, middle: Cell): boolean {
    const byGame = this.#askGame(object.place, forGame);
    if (byGame) this.#add(object.place, { ...byGame, ...middle });
    if (byGame !== undefined) return byGame !== false;
    const found = ruleOf(object, layer);
    if (!found) {
      const isLike =
        LIKE_A_START.test(wordsOf(`${object.name} ${object.class}`)) ||
        SPAWN_LAYER.test(wordsOf(layer.source.name));
      if (isLike && !whyNotForPlayers(object, layer)) {
        this.unread.push(
          `${object.place.at}: it looks like a start, but is not read as one; give it the class "start"`,
        );
      }
      return false;
    }
    const isSure = found.kind === "start" || found.kind === "arrival";
    const [unknown] = isSure
      ? []
      : object.properties.list.filter(({ name }) => !["start", "name"].includes(foldName(name)));
    const named = whyNotForPlayers(object, layer);
    const other = named ?? (unknown && `it has the property ${quote(unknown.name)}`);
    if (other && !named) {
      this.#doubts.push(
        `${object.place.at}: ${other}, so it may be a spawn of monsters, and no player starts there; give players' spawns the class "start", or decide with spawnFrom`,
      );
    }
    if (other) this.others.push(`${object.place.at} (${other})`);
    else this.#add(object.place, { name: object.name.trim(), ...middle, ...found });
    return true;
  }

  /** What takes the cell of each tile of a layer, if they are spawns. */
  ofTileLayer({ source, place, properties }: RuledLayer): ((cell: Cell) => void) | undefined {
    const words = wordsOf(source.name);
    const kind = START.test(words) ? "start" : SPAWN_LAYER.test(words) ? "spawn layer" : undefined;
    if (kind) {
      const rule = `a tile of ${place.at}`;
      return (cell) => this.#add(place, { name: "", ...cell, kind, rule });
    }
    // WorkAdventure's way to name a place of arrival.
    if (isTrue(properties.get("startlayer"))) {
      const rule = `a tile of ${place.at}, which has the property "startLayer"`;
      return (cell) => this.#add(place, { name: source.name.trim(), ...cell, kind: "arrival", rule });
    }
    if (/\b(start|spawn|respawn|entry)/.test(words) && !CREATURE.test(words) && !THING.test(words))
      this.unread.push(`${place.at}: it looks like starts, but is not read as such; name it "start"`);
    return undefined;
  }

  #askGame(place: Place, object: MapObject): (SpawnRule & { name: string }) | false | undefined {
    const answer = this.#spawnFrom?.(object);
    const { data, error } = gameAnswer.safeParse(answer);
    if (error || answer instanceof Promise)
      throw new MapError(place, "spawnFrom must return true, false, { name, arrivalOnly } or undefined");
    if (!data) return data ?? undefined;
    const { name = object.name.trim(), arrivalOnly = false } = data === true ? {} : data;
    return { name, kind: arrivalOnly ? "arrival" : "start", rule: "by spawnFrom" };
  }

  #add(place: Place, spawn: DrawnSpawn): void {
    checkSpawnCount(place, this.spawns.push(spawn));
  }
}

function ruleOf(object: PlacedObject, layer: RuledLayer): SpawnRule | undefined {
  const [name, className, layerName] = [object.name, object.class, layer.source.name].map(wordsOf);
  const byClass = `its class is ${quote(object.class)}`;
  const isMarker = MARKER_CLASS.test(className);
  const isSpawn = SPAWN.test(className) || SPAWN.test(name);
  const bySpawn = SPAWN.test(className) ? byClass : 'its name contains "spawn"';

  if (START.test(className) || PLAYER.test(className)) return { kind: "start", rule: byClass };
  if (ARRIVAL.test(className)) return { kind: "arrival", rule: byClass };
  if (isSpawn && ELSEWHERE.test(name)) return { kind: "arrival", rule: bySpawn };
  if ((isMarker || isSpawn) && (START.test(name) || PLAYER.test(name)))
    return { kind: "start", rule: "its name is that of a player's start" };
  if (isSpawn) return { kind: "spawn", rule: bySpawn };
  if (!isMarker) return undefined;
  if (START.test(layerName)) return { kind: "start", rule: `an object of ${layer.place.at}` };
  if (isTrue(object.properties.get("start"))) return { kind: "arrival", rule: 'its property "start"' };
  // On such a layer, a name is as likely to be a monster's as a place's.
  if (SPAWN_LAYER.test(layerName) && !name)
    return { kind: "spawn layer", rule: `an object of ${layer.place.at}` };
  return undefined;
}

function whyNotForPlayers(object: PlacedObject, layer: RuledLayer): string | undefined {
  if (SCRIPT.test(wordsOf(object.class))) return "a script's event";
  const words = wordsOf(`${object.name} ${object.class}`);
  if (/\b(player|hero)/.test(words)) return undefined;
  if (ELSEWHERE.test(words) || ARRIVAL.test(wordsOf(object.class))) return undefined;
  if (CREATURE.test(words) || THING.test(words)) return "it is named after monsters or things";
  return CREATURE.test(wordsOf(layer.source.name)) ? "its layer is named after monsters" : undefined;
}
