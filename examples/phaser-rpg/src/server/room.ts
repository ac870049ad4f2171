import { type MapObject, MapRoom } from "truestep";
import { distance, normalize, type Portal } from "truestep/shared";
import { DASH, HERO_HP, MONSTERS, SPRINT_PACE, SWORD, tidy } from "../rules.js";
import { type Creature, type Saved, State } from "./state.js";

/** A monster goes after whoever comes this near its home, until they are beyond the leash. */
const AGGRO_UNITS = 40;
const LEASH_UNITS = 64;
const BITE = { range: 9, cooldownMs: 1500 };
const KNOCKBACK = { units: 10, durationMs: 150 };
const RESPAWN_MS = 20_000;
/** A party's dungeon is the instance of this and its name. */
const PARTY = "party ";

/** The rules of the game. Each map, and each party's dungeon, runs one of these. */
export class GameRoom extends MapRoom<State> {
  override state = new State();
  /** Each living monster, with the object that it came from. */
  readonly monsters = new Map<Creature, MapObject>();
  readonly #restsUntilMs = new WeakMap<Creature, number>();
  /** Once the king is dead: the heroes who have had their gem. */
  #rewarded?: Set<string>;

  override onReady(): void {
    for (const object of this.map.objects) if (object.class === "monster") this.spawnMonster(object);
    this.clock.setInterval(() => this.hunt(), 200);
    this.onMessage("strike", (client, id) => this.strike(this.actors.get(client.sessionId), id));
    this.onMessage("read", (client, text) => this.forget(this.actors.get(client.sessionId), text));
  }

  override onEnter(hero: Creature, { party }: Record<string, unknown>): void {
    const { hp, bag, news = [] } = (hero.data as Saved | undefined) ?? { hp: HERO_HP, bag: {} };
    hero.entity.assign({ hp, maxHp: HERO_HP });
    for (const [item, count] of Object.entries(bag)) hero.entity.bag.set(item, count);
    hero.entity.news.push(...news);
    // Whoever knows a party's name is in it. Join options come from the client, so check them.
    const asked = typeof party === "string" ? tidy(party.slice(0, 64)).toLowerCase() : "";
    // Someone who logs in again in a dungeon is in that dungeon's party, whichever they ask for.
    if (this.instance === undefined) hero.entity.party = asked;
    else if (this.instance.startsWith(PARTY)) hero.entity.party = this.instance.slice(PARTY.length);
    hero.setMaxPace(SPRINT_PACE);
    hero.allowDash(DASH);
    this.heroChanged(hero);
    this.shareGem();
  }

  override onAreaEnter(actor: Creature, area: MapObject): void {
    if (!actor.isPlayer) return;
    const item = String(area.properties.item);
    if (area.class === "inn") this.heal(actor);
    if (actor.entity.bag.has(item)) return;
    if (area.class === "chest") this.give(actor, item);
    if (area.properties.says) this.tell(actor, String(area.properties.says));
  }

  override onPortal(hero: Creature, portal: Portal) {
    if (portal.map !== "dungeon") return true;
    const { party } = hero.entity;
    return { map: "dungeon", instance: party ? PARTY + party : `hero ${hero.playerId ?? hero.id}` };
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
      const { loot } = MONSTERS[home.name];
      if (loot === "gem") this.#rewarded = new Set();
      else this.give(attacker, loot);
      this.shareGem();
      this.monsters.delete(target);
      this.removeNpc(target);
      if (this.instance === undefined) this.clock.setTimeout(() => this.spawnMonster(home), RESPAWN_MS);
    } else {
      this.heal(target);
      this.tell(target, `The ${attacker.entity.name} has defeated you. You wake in the town square.`);
      void this.travel(target, { map: "town" });
    }
  }

  /** Each of the party gets one, also whoever comes back to the dungeon after the fight. */
  shareGem(): void {
    if (!this.#rewarded) return;
    for (const hero of this.actors.values()) {
      const id = hero.playerId ?? hero.id;
      if (!hero.isPlayer || this.#rewarded.has(id)) continue;
      this.#rewarded.add(id);
      this.give(hero, "gem");
      this.tell(hero, "The King is dead, and each of the party gets a gem!");
    }
  }

  tell(hero: Creature, text: string): void {
    this.forget(hero, text);
    hero.entity.news.push(text);
    this.heroChanged(hero);
  }

  forget(hero: Creature | undefined, text: string): void {
    if (!hero?.entity.news.includes(text)) return;
    hero.entity.news.splice(hero.entity.news.indexOf(text), 1);
    this.heroChanged(hero);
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
    const { hp, bag, news } = hero.entity;
    hero.setData({ hp, bag: Object.fromEntries(bag), news: [...news] } satisfies Saved);
    // The door is terrain of speed 0: a wall to all but those with a factor of their own.
    hero.setTerrainSpeeds(bag.has("key") ? { door: 1 } : {});
  }
}
