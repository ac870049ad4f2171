import type { Page } from "playwright-core";
import { distance, type Point } from "../../../shared/math/geometry.js";
import type { Other, Player } from "../../../src/client/index.js";
import { until } from "../package/tabs.js";

interface Fields {
  readonly hp: number;
  readonly maxHp: number;
  readonly bag?: Map<string, number>;
}

/** What the example's page offers to the browser's console. */
declare const scene: {
  readonly player: Player<Fields>;
  readonly hero?: Point;
  readonly tilemap: { getTileAt(x: number, y: number, nonNull: true, layer: string): { alpha: number } };
  readonly figures: Map<Other<Fields>, Point>;
  readonly cameras: { readonly main: { readonly worldView: Point; readonly zoom: number } };
};

/** One player of the example, in a page. */
export class Hero {
  constructor(readonly page: Page) {}

  async ready(): Promise<void> {
    await until("the page draws its hero", () =>
      this.page.evaluate(() => typeof scene !== "undefined" && Boolean(scene.hero?.x)),
    );
  }

  look() {
    return this.page.evaluate(() => {
      const { player, figures } = scene;
      const shown = (id: string) => Number.parseInt(document.getElementById(id)?.textContent ?? "", 10);
      const { worldView, zoom } = scene.cameras.main;
      const onScreen = ({ x, y }: Point) => ({ x: (x - worldView.x) * zoom, y: (y - worldView.y) * zoom });
      return {
        name: player.entity.name,
        onScreen: onScreen(scene.hero as Point),
        pace: player.pace,
        dashReadyInMs: player.dashReadyInMs,
        status: player.status,
        map: player.map.name,
        position: player.debug.serverPosition,
        moving: player.moving,
        attacking: player.following !== undefined,
        roundTripMs: player.debug.roundTripMs,
        hud: { hp: shown("hp"), key: shown("key"), coin: shown("coin") },
        others: [...figures].map(([{ name, position, moving, entity }, figure]) => ({
          name,
          position,
          moving,
          hp: entity.hp,
          knowsBag: entity.bag !== undefined,
          onScreen: onScreen(figure),
        })),
      };
    });
  }

  /** The nearest figure of that name. */
  async see(name: string) {
    const { others, position } = await this.look();
    const away = (other: { position: Point }) => distance(other.position, position);
    return others.filter((other) => other.name === name).sort((a, b) => away(a) - away(b))[0];
  }

  /** As a click in the town does, but also beyond the screen. The hero may have left it since the latest look. */
  head(to: Point): Promise<void> {
    return this.page.evaluate(
      (point) => void (scene.player.map.name === "town" && scene.player.moveTo(point)),
      to,
    );
  }

  walk(to: Point): Promise<void> {
    const there = async () => distance((await this.look()).position, to) < 1;
    return until(`a hero is at ${to.x}, ${to.y}`, there, () => this.head(to));
  }

  roofAlphas(tiles: readonly Point[]): Promise<number[]> {
    return this.page.evaluate(
      (all) => all.map(({ x, y }) => scene.tilemap.getTileAt(x, y, true, "roofs").alpha),
      tiles,
    );
  }
}
