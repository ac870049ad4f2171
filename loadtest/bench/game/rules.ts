import { type ArraySchema, type SchemaType, schema, t } from "@colyseus/schema";
import { DEFAULT_SPEED } from "../../../rooms/base/defaults.js";
import { distance, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";

// The game of the game case, apart from how a room moves, shows and stores it. Both rooms play by this.

export const Item = schema({ kind: t.string(), count: t.uint16() }, "Item");
type Item = SchemaType<typeof Item>;

export const FOLLOWER = { name: "Wolf", speed: 1.25 * DEFAULT_SPEED, radius: 3, range: 12 } as const;
/** One player in this many is hidden. */
export const HIDDEN_EVERY = 50;
const FULL_HP = 100;
const ITEM_KINDS = ["potion", "arrow", "coin", "herb", "ore", "scroll", "gem", "key"];
const SECONDS_PER_HP_CHANGE = 5;
const SECONDS_PER_BAG_CHANGE = 10;
/** A follower that is further behind is not doing the work that was asked for. */
const KEEPING_UP_UNITS = 4 * GRID_SIZE;

export interface Hero {
  readonly entity: { hp: number; readonly bag: ArraySchema<Item> };
  positions(): readonly [own: Point, follower: Point];
  save(data: object): void;
}

/** Bots are named by their number, so they too know who is hidden. */
export function isHidden(botName: string): boolean {
  return Number(botName.split(" ")[1]) % HIDDEN_EVERY === 0;
}

/** The players of one room, whose hit points and bags change now and then. */
export class Heroes {
  readonly #random: Random;
  readonly #heroes: Hero[] = [];

  constructor(random: Random) {
    this.#random = random;
  }

  /** The share of the followers who are close to their players. */
  get keepingUpShare(): number {
    const close = this.#heroes.filter((hero) => distance(...hero.positions()) <= KEEPING_UP_UNITS);
    return close.length / this.#heroes.length;
  }

  /** Returns the function that takes the hero out again. */
  add(hero: Hero): () => void {
    hero.entity.hp = FULL_HP;
    for (const kind of ITEM_KINDS) hero.entity.bag.push(new Item({ kind, count: 1 }));
    save(hero);
    this.#heroes.push(hero);
    return () => void this.#heroes.splice(this.#heroes.indexOf(hero), 1);
  }

  tick(): void {
    const random = this.#random;
    this.#changeEvery(SECONDS_PER_HP_CHANGE, (entity) => {
      entity.hp = 1 + Math.floor(random() * FULL_HP);
    });
    this.#changeEvery(SECONDS_PER_BAG_CHANGE, ({ bag }) => {
      const index = Math.floor(random() * bag.length);
      if (random() < 0.5) {
        bag[index].count++;
      } else {
        bag.splice(index, 1);
        bag.push(new Item({ kind: pick(ITEM_KINDS, random), count: 1 }));
      }
    });
  }

  /** Changes as many heroes as gives each a change in that many seconds, on average. */
  #changeEvery(seconds: number, change: (entity: Hero["entity"]) => void): void {
    const count = Math.floor(this.#heroes.length / (seconds * TICK_HZ) + this.#random());
    for (let left = count; left > 0; left--) {
      const hero = pick(this.#heroes, this.#random);
      change(hero.entity);
      save(hero);
    }
  }
}

function save(hero: Hero): void {
  const { hp, bag } = hero.entity;
  hero.save({ hp, bag: bag.map(({ kind, count }) => ({ kind, count })) });
}
