import type { Client } from "@colyseus/core";
import { type SchemaType, schema, t } from "@colyseus/schema";
import type { PlayerStore, PlayerWrite } from "../../../rooms/players/player-store.js";
import { Ground } from "../../../shared/map/ground.js";
import { along, cellOf, directionOf, distance } from "../../../shared/math/geometry.js";
import { TICK_HZ, TICK_SECONDS } from "../../../shared/time/ticks.js";
import { BaselineMovement, Position, Shown } from "../servers/baseline-movement.js";
import type { Stage } from "../workload.js";
import { FOLLOWER, Item, isHidden } from "./rules.js";

const OWNER_TAG = 1;
const SAVE_INTERVAL_TICKS = 2 * TICK_HZ;

const Creature = Position.extend({ hp: t.uint8(), bag: t.array(Item).view(OWNER_TAG) }, "Creature");
const GameState = schema({ entities: t.map(Creature).view() }, "BaselineGameState");
type Creature = SchemaType<typeof Creature>;

interface Pair {
  readonly hero: Creature;
  readonly follower: Shown<Creature>;
  readonly removeHero: () => void;
  data(): string;
}

/**
 * The game case as Colyseus's documentation would have it: a view tag for the bag, and followers that take
 * a step towards their players in each tick. They look for no path and do not keep apart, which ours do.
 */
export class BaselineGame extends BaselineMovement<Creature> {
  readonly #stage: Stage;
  readonly #ground: Ground;
  readonly #store: PlayerStore | undefined;
  readonly #pairs = new Map<Client, Pair>();
  #tick = 0;

  /** Without a store, nothing is saved. */
  constructor(stage: Stage, store?: PlayerStore) {
    super(stage, new GameState(), Creature);
    this.#stage = stage;
    this.#ground = new Ground(stage.map.grid, stage.map.terrain);
    this.#store = store;
  }

  override join(client: Client, name: string): Creature {
    const hero = super.join(client, name, isHidden(name));
    const follower = new Shown(new Creature().assign({ name: FOLLOWER.name }));
    this.state.entities.set(followerKey(client), follower.entity);
    this.show(follower, hero.x, hero.y);
    let data = "";
    const removeHero = this.#stage.heroes.add({
      entity: hero,
      positions: () => [hero, follower.entity],
      save: (json) => {
        data = JSON.stringify(json);
      },
    });
    client.view?.add(hero, OWNER_TAG);
    this.#pairs.set(client, { hero, follower, removeHero, data: () => data });
    void this.#store?.claim(client.sessionId, client.sessionId);
    return hero;
  }

  override leave(client: Client): void {
    super.leave(client);
    const pair = this.#pairs.get(client);
    if (!pair) return;
    this.#pairs.delete(client);
    pair.removeHero();
    this.takeOff(pair.follower, followerKey(client));
  }

  protected override ticked(): void {
    this.#stage.heroes.tick();
    for (const { hero, follower } of this.#pairs.values()) {
      const { entity } = follower;
      const cell = cellOf(entity);
      const fullStep = FOLLOWER.speed * this.#ground.factorAt(cell.x, cell.y) * TICK_SECONDS;
      const step = Math.min(fullStep, distance(entity, hero) - FOLLOWER.range);
      if (step <= 0) continue;
      const { x, y } = along(entity, directionOf(entity, hero), step);
      this.show(follower, x, y);
    }
    if (++this.#tick % SAVE_INTERVAL_TICKS === 0) void this.#store?.save(this.#writes());
  }

  #writes(): PlayerWrite[] {
    const common = {
      map: this.#stage.map.name,
      allowance: 0,
      savedAtMs: Date.now(),
      dataVersion: `${Date.now()}`,
    };
    return Array.from(this.#pairs, ([{ sessionId }, { hero, data }]) => ({
      playerId: sessionId,
      holder: sessionId,
      release: false,
      record: { ...common, x: hero.x, y: hero.y, data: data() },
    }));
  }
}

function followerKey({ sessionId }: Client): string {
  return `${sessionId}:follower`;
}
