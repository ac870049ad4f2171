import type { Cell } from "../../../shared/math/geometry.js";
import type { DrawnSpawn, SpawnRule } from "../draft.js";
import { checkSpawnCount } from "../limits.js";
import type { Place } from "../map-error.js";
import { quote, wordsOf } from "../wording.js";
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
const PLACE = /\b(from|room|door|gate|entrance|entry)\b/;
const SCRIPT = /\b(event|interact|script|trigger|init|cutscene)s?\b/;
const CREATURE = /\b(monster|mob|enemy|enemie|npc|creature|being)s?(\b|spawn)/;
const THING = /\b(boss|animal|item|loot|coin|chest|pickup|power ?up|resource|weapon)s?(\b|spawn)/;
const LIKE_A_START = /\b(start|starting|player|hero|entry|entrance|checkpoint|arrival)s?\b|(?<!de)spawn/;

/** Finds where players appear. */
export class Starts {
  readonly spawns: DrawnSpawn[] = [];
  /** Objects that are called spawns but are not for players, each with the reason. */
  readonly others: string[] = [];
  /** Warnings about what looks like a start and is not read as one. */
  readonly unread: string[] = [];

  /** Returns whether the object is a spawn, for players or not. */
  readObject(object: PlacedObject, layer: RuledLayer, middle: Cell): boolean {
    const found = ruleOf(object, layer);
    if (!found) {
      const isLike =
        LIKE_A_START.test(wordsOf(`${object.name} ${object.class}`)) ||
        SPAWN_LAYER.test(wordsOf(layer.source.name));
      if (isLike && !whyNotForPlayers(object, layer, false)) {
        this.unread.push(
          `${object.place.at}: it looks like a start, but is not read as one; give it the class "start"`,
        );
      }
      return false;
    }
    const other = whyNotForPlayers(object, layer, found.kind !== "spawn" && found.kind !== "spawn layer");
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

function whyNotForPlayers(object: PlacedObject, layer: RuledLayer, isExplicit: boolean): string | undefined {
  if (SCRIPT.test(wordsOf(object.class))) return "a script's event";
  const words = wordsOf(`${object.name} ${object.class}`);
  if (/\b(player|hero)/.test(words)) return undefined;
  const property = object.properties.list.find(({ name }) => CREATURE.test(wordsOf(name)));
  if (property && !isExplicit) return `it has the property ${quote(property.name)}`;
  if (PLACE.test(words)) return undefined;
  if (CREATURE.test(words) || THING.test(words)) return "it is named after monsters or things";
  return CREATURE.test(wordsOf(layer.source.name)) ? "its layer is named after monsters" : undefined;
}
