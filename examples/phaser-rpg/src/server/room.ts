import { type MapObject, MapRoom } from "truestep";
import { distance, normalize, type Portal } from "truestep/shared";
import { DASH, HERO_HP, MONSTERS, SPRINT_PACE, SWORD } from "../rules.js";
import { type Creature, type Saved, State } from "./state.js";

/** A monster goes after whoever comes this near its home, until they are beyond the leash. */
const AGGRO_UNITS = 40;
const LEASH_UNITS = 64;
const BITE = { range: 9, cooldownMs: 1500 };
const KNOCKBACK = { units: 10, durationMs: 150 };
const RESPAWN_MS = 20_000;
const PARTY_NAME = /^[\w -]{1,24}$/;

/** The rules of the game. Each map, and each party's dungeon, runs one of these. */
export class GameRoom extends MapRoom<State> {
  override state = new State();
  /** Each living monster, with the object that it came from. */
  readonly monsters = new Map<Creature, MapObject>();
  readonly #restsUntilMs = new WeakMap<Creature, number>();

  override onReady(): void {
    for (const object of this.map.objects) if (object.class === "monster") this.spawnMonster(object);
    this.clock.setInterval(() => this.hunt(), 200);
    this.onMessage("strike", (client, id) => this.strike(this.actors.get(client.sessionId), id));
  }

  override onEnter(hero: Creature, { party }: Record<string, unknown>): void {
    const { hp, bag } = (hero.data as Saved | undefined) ?? { hp: HERO_HP, bag: {} };
    hero.entity.assign({ hp, maxHp: HERO_HP });
    for (const [item, count] of Object.entries(bag)) hero.entity.bag.set(item, count);
    // Whoever knows a party's name is in it. Join options come from the client, so check them.
    if (typeof party === "string" && PARTY_NAME.test(party)) hero.entity.party = party;
    hero.setMaxPace(SPRINT_PACE);
    hero.allowDash(DASH);
    this.heroChanged(hero);
  }

  override onAreaEnter(actor: Creature, area: MapObject): void {
    if (!actor.isPlayer) return;
    const item = String(area.properties.item);
    if (area.class === "chest" && !actor.entity.bag.has(item)) this.give(actor, item);
    if (area.class === "inn") this.heal(actor);
  }

  override onPortal(hero: Creature, portal: Portal) {
    if (portal.map !== "dungeon") return true;
    return { map: "dungeon", instance: hero.entity.party ?? hero.playerId ?? hero.id };
  }

  override onGiveUp(monster: Creature): void {
    const home = this.monsters.get(monster);
    if (home) monster.walkTo(home);
  }

  spawnMonster(home: MapObject): void {
    if (!(home.name in MONSTERS)) throw new Error(`${this.map.name} has an unknown monster "${home.name}"`);
    const { hp, speed } = MONSTERS[home.name];
    const fields = { hp, maxHp: hp };
    this.monsters.set(
      this.spawnNpc({ name: home.name, at: home, speed, terrainSpeeds: { swamp: 1 }, fields }),
      home,
    );
  }

  hunt(): void {
    for (const [monster, home] of this.monsters) {
      const prey = monster.following ?? this.near(home, AGGRO_UNITS, (it) => it.isPlayer)[0];
      if (!prey) continue;
      if (distance(prey.position, home) > LEASH_UNITS) monster.walkTo(home);
      else monster.follow(prey, { range: BITE.range });
      if (monster.inRange && this.startAttack(monster, BITE.cooldownMs))
        this.hit(monster, prey, MONSTERS[monster.entity.name].damage);
    }
  }

  /** Judged by what the hero's screen showed, so that lag costs no hit. */
  strike(hero: Creature | undefined, id: unknown): void {
    if (!hero) return;
    const seen = this.seenBy(hero);
    const target = seen.near(seen.positionOf(hero) ?? hero.position, SWORD.range).find((it) => it.id === id);
    // Jitter brings honest strikes closer together than they were sent.
    if (target && !target.isPlayer && this.startAttack(hero, 0.8 * SWORD.cooldownMs))
      this.hit(hero, target, SWORD.damage);
  }

  /** False while the attacker rests from its last attack. */
  startAttack(attacker: Creature, cooldownMs: number): boolean {
    const nowMs = this.clock.elapsedTime;
    if (nowMs < (this.#restsUntilMs.get(attacker) ?? 0)) return false;
    this.#restsUntilMs.set(attacker, nowMs + cooldownMs);
    return true;
  }

  hit(attacker: Creature, target: Creature, damage: number): void {
    const [from, to] = [attacker.position, target.position];
    const away = normalize({ x: to.x - from.x, y: to.y - from.y });
    target.push({ x: away.x * KNOCKBACK.units, y: away.y * KNOCKBACK.units }, KNOCKBACK.durationMs);
    target.entity.hp = Math.max(target.entity.hp - damage, 0);
    if (target.isPlayer) this.heroChanged(target);
    if (target.entity.hp > 0) return;

    const home = this.monsters.get(target);
    if (home) {
      this.give(attacker, MONSTERS[home.name].loot);
      this.monsters.delete(target);
      this.removeNpc(target);
      if (this.instance === undefined) this.clock.setTimeout(() => this.spawnMonster(home), RESPAWN_MS);
    } else {
      this.heal(target);
      void this.travel(target, { map: "town" });
    }
  }

  heal(hero: Creature): void {
    hero.entity.hp = HERO_HP;
    this.heroChanged(hero);
  }

  give(hero: Creature, item: string): void {
    const { bag } = hero.entity;
    bag.set(item, (bag.get(item) ?? 0) + 1);
    this.heroChanged(hero);
  }

  /** Truestep stores the data within 2 s, in the same write as the position. */
  heroChanged(hero: Creature): void {
    const { hp, bag } = hero.entity;
    hero.setData({ hp, bag: Object.fromEntries(bag) } satisfies Saved);
    // The door is terrain of speed 0: a wall to all but those with a factor of their own.
    hero.setTerrainSpeeds(bag.has("key") ? { door: 1 } : {});
  }
}
