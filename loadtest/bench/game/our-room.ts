import { t } from "@colyseus/schema";
import type { MapRoomClass } from "../../../rooms/mount.js";
import { type ActorOf, defineMapState, Entity, MapRoom, OWNER } from "../../../src/index.js";
import { FOLLOWER, type Heroes, Item, isHidden } from "./rules.js";

const HeroEntity = Entity.extend({ hp: t.uint8(), bag: t.array(Item).view(OWNER) }, "Hero");
export const GameState = defineMapState(HeroEntity);
export type GameActor = ActorOf<InstanceType<typeof GameState>>;

/** For the load test's game gait. The benchmark's bots only click, as they do with no game. */
const MAX_PACE = 1.5;
const DASH = { distance: 32, durationMs: 200, cooldownMs: 2000 };

/** Makes a player a hero with that follower. Returns the function that undoes it. */
export function enterGame(
  heroes: Heroes,
  player: GameActor,
  follower: GameActor,
  save: (data: object) => void,
): () => void {
  player.setHidden(isHidden(player.entity.name));
  player.setMaxPace(MAX_PACE);
  player.allowDash(DASH);
  follower.follow(player, { range: FOLLOWER.range });
  return heroes.add({ entity: player.entity, positions: () => [player.position, follower.position], save });
}

/** The game case as a maker would write it, on the public API. */
export function gameRoomClass(heroes: Heroes): MapRoomClass {
  return class GameRoom extends MapRoom<InstanceType<typeof GameState>> {
    override state = new GameState();
    readonly #exits = new Map<GameActor, () => void>();

    override onEnter(player: GameActor): void {
      const { name, speed, radius } = FOLLOWER;
      const follower = this.spawnNpc({ name, speed, radius, at: player.position });
      const remove = enterGame(heroes, player, follower, (data) => player.setData(data));
      this.#exits.set(player, () => {
        remove();
        this.removeNpc(follower);
      });
    }

    override onExit(player: GameActor): void {
      this.#exits.get(player)?.();
      this.#exits.delete(player);
    }

    override onTick(): void {
      heroes.tick();
    }
  };
}
