import { type SchemaType, t } from "@colyseus/schema";
import { type ActorOf, defineMapState, Entity, MapRoom, OWNER, type Shot } from "truestep";
import { cellCenter, distance, type Point } from "truestep/shared";
import { ARROW, BASES, BOLT, DASH, FULL_HP, ROWS, SIGHT, TEAMS, type Team, TURRETS } from "./rules.js";

const Fields = Entity.extend(
  {
    role: t.string<"hero" | "turret" | "ward">(),
    side: t.string<Team>(),
    hp: t.uint8(),
    // Fields and not messages, so that someone whose connection was away is told too.
    killedBy: t.string().view(OWNER),
    hasWard: t.boolean().view(OWNER),
  },
  "Unit",
);
export type Fields = SchemaType<typeof Fields>;
const State = defineMapState(Fields).extend({ blue: t.uint8(), red: t.uint8(), winner: t.string() }, "Match");
export type State = InstanceType<typeof State>;
type Unit = ActorOf<State>;

const TEAM_SIZE = Number(process.env.TEAM_SIZE ?? 3);
const BOT_NAMES = ["Ash", "Birch", "Cedar", "Elm", "Hazel", "Oak", "Rowan", "Yew"];
const RESPAWN_MS = 4000;
const WARD_MS = 15_000;
const WINNING_SCORE = 10;

const spread = (units: number) => (2 * Math.random() - 1) * units;
const around = ({ x, y }: Point, units: number) => ({ x: x + spread(units), y: y + spread(units) });

export class Arena extends MapRoom<State> {
  override state = new State().assign({ blue: 0, red: 0, winner: "" });
  /** Turrets that have been shot at, and by whom. */
  readonly #grudges = new WeakMap<Unit, { at: Unit; untilTick: number }>();

  override onReady(): void {
    for (const side of TEAMS) this.#spawn("Turret", "turret", side, TURRETS[side]).allowShot("bolt", BOLT);
    this.#fillTeams();
    this.clock.setInterval(() => this.#think(), 200);
    this.onMessage("ward", ({ sessionId }) => {
      const player = this.actors.get(sessionId);
      if (!player?.entity.hasWard || player.hidden) return;
      const ward = this.#spawn("Ward", "ward", player.entity.side, player.position);
      player.entity.hasWard = false;
      this.clock.setTimeout(() => {
        this.removeNpc(ward);
        player.entity.hasWard = true;
      }, WARD_MS);
    });
  }

  override onEnter(player: Unit): void {
    const [blue, red] = TEAMS.map((side) => this.#heroes(side).filter(({ isPlayer }) => isPlayer).length);
    // Whoever reloads the page keeps their side.
    const side = (player.data as Team | undefined) ?? (blue <= red ? "blue" : "red");
    player.setData(side);
    Object.assign(player.entity, { role: "hero", side, hasWard: true });
    player.setTeam(side);
    this.#fillTeams();
    this.#revive(player);
  }

  override onExit(): void {
    this.clock.setTimeout(() => this.#fillTeams(), 0);
  }

  override onHit({ by }: Shot<Unit>, target: Unit): void {
    if (target.entity.role === "turret") this.#grudges.set(target, { at: by, untilTick: this.tick + 60 });
    else if (target.entity.role === "ward") this.removeNpc(target);
    else if (!this.state.winner && --target.entity.hp === 0) this.#kill(target, by);
  }

  #kill(hero: Unit, killer: Unit): void {
    hero.setHidden(true);
    hero.root();
    hero.setSight(0);
    hero.allowShot("arrow", undefined);
    hero.entity.killedBy = killer.entity.name;
    // The death camera. It shows what the killer's team sees.
    if (hero.isPlayer) hero.viewFrom(killer);
    this.clock.setTimeout(() => this.#revive(hero), RESPAWN_MS);
    if (++this.state[killer.entity.side] < WINNING_SCORE) return;
    this.state.winner = killer.entity.side;
    this.clock.setTimeout(() => {
      Object.assign(this.state, { blue: 0, red: 0, winner: "" });
      for (const each of TEAMS.flatMap((side) => this.#heroes(side))) this.#revive(each);
    }, RESPAWN_MS + 1000);
  }

  #revive(hero: Unit): void {
    const { x, y } = BASES[hero.entity.side];
    Object.assign(hero.entity, { hp: FULL_HP, killedBy: "" });
    const places = [0, -10, 10, -20, 20].map((dy) => ({ x, y: y + dy }));
    hero.teleport(places.find((at) => this.near(at, 6).every((it) => it === hero || it.hidden)) ?? places[0]);
    hero.setHidden(false);
    hero.unroot();
    hero.setSight(SIGHT.hero);
    hero.allowShot("arrow", hero.isPlayer ? ARROW : { ...ARROW, cooldownMs: 1100 });
    hero.allowDash(DASH);
    if (hero.isPlayer) hero.viewFrom(undefined);
  }

  /** Bots take the places that no player has. */
  #fillTeams(): void {
    for (const side of TEAMS) {
      const heroes = this.#heroes(side);
      const bots = heroes.filter(({ isPlayer }) => !isPlayer);
      for (const bot of bots.slice(0, Math.max(0, heroes.length - TEAM_SIZE))) this.removeNpc(bot);
      for (let count = heroes.length; count < TEAM_SIZE; count++) {
        const taken = [...this.actors.values()].map(({ entity }) => entity.name);
        const name = BOT_NAMES.find((each) => !taken.includes(each)) ?? "Bot";
        this.#revive(this.#spawn(name, "hero", side, BASES[side]));
      }
    }
  }

  /** Bots and turrets shoot at whom they see, by the same rule as players. */
  #think(): void {
    for (const npc of this.actors.values()) {
      if (npc.isPlayer || npc.hidden || npc.entity.role === "ward") continue;
      const { position, team, entity } = npc;
      const isPrey = (other: Unit) => other.team !== team && other.entity.role === "hero" && !other.hidden;
      const grudge = this.#grudges.get(npc);
      const [seen] = this.near(position, ARROW.range, (other) => isPrey(other) && npc.canSee(other.position));
      const prey = seen ?? (grudge && grudge.untilTick > this.tick && isPrey(grudge.at) && grudge.at);
      const target = prey ? around(prey.position, 7) : undefined;
      const aim = target && { x: target.x - position.x, y: target.y - position.y };
      npc.face(aim, { hold: true });
      if (aim) npc.shoot(entity.role === "turret" ? "bolt" : "arrow", aim);
      if (entity.role === "turret") continue;
      if (prey && distance(position, npc.destination ?? position) > 40) npc.stop();
      const middle = cellCenter(ROWS[0].length / 2 + spread(12), ROWS.length / 2 + spread(10));
      if (!npc.moving) npc.walkTo(prey ? around(position, 24) : middle);
    }
  }

  #spawn(name: string, role: Fields["role"], side: Team, at: Point): Unit {
    const npc = this.spawnNpc({ name, at, radius: role === "turret" ? 4 : 3, fields: { role, side } });
    npc.setTeam(side);
    npc.setSight(SIGHT[role]);
    return npc;
  }

  #heroes(side: Team): Unit[] {
    return [...this.actors.values()].filter(({ team, entity }) => team === side && entity.role === "hero");
  }
}
