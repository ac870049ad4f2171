import { Grid } from "../../../shared/map/grid.js";
import { along, directionOf, distance, lerp, type Point } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import type { Shot as DrawnShot, NetworkConditions, Player } from "../../../src/client/index.js";
import { type Actor, MapRoom, type Shot } from "../../../src/index.js";
import { testWorld } from "../../../src/testing/index.js";
import { SCENARIOS } from "./scenarios.js";

export interface ShotAgreement {
  /** Those that were not within a unit of grazing anybody. */
  readonly shots: number;
  readonly hits: number;
  /** For which the room named the body that the frames showed it to touch first, or none as they did. */
  readonly agreedShare: number;
  /** The same for the `shotEnd` event. */
  readonly eventShare: number;
  /** Between the screen's end and the room's, where they agree. */
  readonly endP99Units: number;
}

const ARROW = { speed: 160, range: 96, radius: 1, cooldownMs: 300 };
const BODY_RADIUS = 3;
const FRAME_MS = 1000 / 60;
const SAMPLES_PER_FRAME = 16;
const GRAZING_UNITS = 1;
const HOME = { x: 400, y: 400 };
const ROAM_UNITS = 44;

/** Judges one shot by the drawn frames alone, with none of the library's sweep. Past its end it is taken to fly on. */
class Witness {
  /** In the order in which it touched them. */
  readonly touched = new Set<string>();
  readonly clearances = new Map<string, number>();
  readonly shot: DrawnShot;
  #place: Point;
  #leftUnits: number;

  constructor(shot: DrawnShot, leftUnits: number) {
    this.shot = shot;
    this.#place = shot.position;
    this.#leftUnits = leftUnits;
  }

  watch(before: ReadonlyMap<string, Point>, now: ReadonlyMap<string, Point>): void {
    const { shot } = this;
    const frameUnits = (ARROW.speed * FRAME_MS) / 1000;
    const from = this.#place;
    this.#place = shot.position;
    if (shot.why || distance(from, this.#place) < 0.8 * frameUnits)
      this.#place = along(from, shot.direction, frameUnits);
    for (let sample = 0; sample <= SAMPLES_PER_FRAME; sample++) {
      const share = sample / SAMPLES_PER_FRAME;
      if (share * frameUnits > this.#leftUnits) break;
      const { x, y } = lerp(from, this.#place, share);
      for (const [id, place] of now) {
        const body = lerp(before.get(id) ?? place, place, share);
        const clearance = Math.max(Math.abs(x - body.x), Math.abs(y - body.y)) - BODY_RADIUS - ARROW.radius;
        if (clearance <= 0) this.touched.add(id);
        const [first] = this.touched;
        if (first === undefined || first === id)
          this.clearances.set(id, Math.min(clearance, this.clearances.get(id) ?? clearance));
      }
    }
    this.#leftUnits -= frameUnits;
  }

  get isOver(): boolean {
    return this.#leftUnits < 0;
  }

  get grazes(): boolean {
    return [...this.clearances.values()].some((units) => Math.abs(units) < GRAZING_UNITS);
  }
}

/** Two players who keep turning and dashing. One shoots at the other and at NPCs, and turrets shoot at both. */
export async function measureShots(
  network: NetworkConditions,
  minutes: number,
  seed: number,
): Promise<Record<"players" | "npcs", ShotAgreement>> {
  const random = seededRandom(seed);
  const around = ({ x, y }: Point, units: number): Point => ({
    x: x + (2 * random() - 1) * units,
    y: y + (2 * random() - 1) * units,
  });
  const starts = new Map<number, Point>();
  const verdicts = new Map<number, { target?: string; at: Point }>();
  class Range extends MapRoom {
    override onReady(): void {
      const npcs = Array.from({ length: 4 }, () =>
        this.spawnNpc({ name: "Monster", at: around(HOME, ROAM_UNITS), speed: 24 + 24 * random() }),
      );
      for (const npc of npcs) {
        npc.setTeam("monsters");
        npc.allowShot("bolt", ARROW);
      }
      this.clock.setInterval(() => {
        const players = [...this.actors.values()].filter(({ isPlayer }) => isPlayer);
        for (const npc of npcs) {
          if (random() < 0.3) npc.walkTo(around(HOME, ROAM_UNITS));
          const prey = players[Math.floor(random() * players.length)];
          if (prey && random() < 0.4) npc.shoot("bolt", directionOf(npc.position, around(prey.position, 12)));
        }
      }, 250);
    }

    override onEnter(player: Actor): void {
      player.teleport(around(HOME, ROAM_UNITS));
      player.allowShot("arrow", ARROW);
      player.allowDash({ distance: 24, durationMs: 200, cooldownMs: 3000 });
    }

    override onShot({ id, position }: Shot): void {
      starts.set(id, position);
    }

    override onHit({ id, position }: Shot, target: Actor): void {
      verdicts.set(id, { target: target.id, at: position });
    }

    override onShotEnd({ id, position }: Shot): void {
      if (!verdicts.has(id)) verdicts.set(id, { at: position });
    }
  }
  const map = { ...SCENARIOS.plain().map, grid: new Grid(100, 100), portals: [] };
  const world = await testWorld({ maps: [map], room: Range, radius: BODY_RADIUS, seed });
  const [ada, bob] = [await world.join({ network }), await world.join({ network })];
  await world.step(60);

  const witnesses = { players: new Map<number, Witness>(), npcs: new Map<number, Witness>() };
  const placesOf = (bodies: Iterable<Pick<Player, "id" | "position">>): Map<string, Point> =>
    new Map([...bodies].map(({ id, position }) => [id, position]));
  const draw = () => ({ players: placesOf(ada.others.values()), npcs: placesOf([ada]) });
  const playFrames = (minutes * 60_000) / FRAME_MS;
  for (let frame = 0; frame < playFrames + 120; frame++) {
    for (const player of [ada, bob]) {
      // About three turns a second.
      if (random() < 0.05) player.steer(directionOf(player.position, around(HOME, ROAM_UNITS)));
      if (random() < 0.005) player.dash(directionOf(player.position, around(HOME, ROAM_UNITS)));
    }
    const prey = [...ada.others.values()][Math.floor(random() * ada.others.size)];
    if (frame < playFrames) ada.shoot("arrow", directionOf(ada.position, around(prey.position, 8)));
    for (const shot of frame < playFrames ? ada.shots.values() : []) {
      const own = witnesses[shot.by === ada.id ? "players" : "npcs"];
      const flownUnits = distance(starts.get(shot.id) ?? shot.position, shot.position);
      if (!own.has(shot.id)) own.set(shot.id, new Witness(shot, ARROW.range - flownUnits));
    }
    const before = draw();
    await world.step(FRAME_MS / TICK_MS);
    const now = draw();
    for (const side of ["players", "npcs"] as const)
      for (const witness of witnesses[side].values())
        if (!witness.isOver) witness.watch(before[side], now[side]);
  }
  await world.close();

  const agreementOf = (all: Witness[]): ShotAgreement => {
    const judged = all
      .filter(({ grazes }) => !grazes)
      .map((each) => ({ each, room: verdicts.get(each.shot.id) }));
    const agreed = judged.filter(({ each, room }) => room && room.target === [...each.touched][0]);
    const told = judged.filter(({ each, room }) => room && room.target === each.shot.target);
    const errors = told.map(({ each, room }) => distance(each.shot.position, room?.at as Point));
    return {
      shots: judged.length,
      hits: judged.filter(({ room }) => room?.target).length,
      agreedShare: agreed.length / judged.length,
      eventShare: told.length / judged.length,
      endP99Units: errors.sort((a, b) => a - b)[Math.floor(errors.length * 0.99)],
    };
  };
  return {
    players: agreementOf([...witnesses.players.values()]),
    // One that hit Bob was his screen's to decide.
    npcs: agreementOf(
      [...witnesses.npcs.values()].filter(({ shot }) => verdicts.get(shot.id)?.target !== bob.id),
    ),
  };
}
