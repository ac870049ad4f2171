import * as Phaser from "phaser";
import { type Other, type Player, pixelsToUnits } from "truestep/client";
import { MONSTERS, SPRINT_PACE, SWORD } from "../rules.js";
import type { Fields } from "../server/state.js";
import { Figure } from "./figure.js";
import { drawHud, element } from "./hud.js";
import { drawDungeon, drawTown, fadeRoofOver } from "./maps.js";

const KEYS = "W,A,S,D,UP,LEFT,DOWN,RIGHT,SHIFT,SPACE";
/** The camera shows no more than the server sends: see `aoiBlockCells`. */
const VIEW_PX = 32 * 16;
/** It goes this far past the map's edge, so that no panel covers the hero there. */
const MARGIN_PX = 5 * 16;

export class GameScene extends Phaser.Scene {
  readonly figures = new Map<Other<Fields>, Figure>();
  hero!: Figure;
  tilemap!: Phaser.Tilemaps.Tilemap;
  keys!: Record<string, Phaser.Input.Keyboard.Key>;
  #nextStrikeMs = 0;

  constructor(readonly player: Player<Fields>) {
    super("game");
  }

  preload(): void {
    this.load.image("tiles", "tiles.png");
    this.load.spritesheet("figures", "figures.png", { frameWidth: 16 });
    this.load.tilemapTiledJSON("town", "town.tmj");
  }

  /** Runs again for each map that the player comes to. */
  create(): void {
    const { player } = this;
    this.events.once(
      "shutdown",
      player.on("map", () => this.scene.restart()),
    );
    this.tilemap = player.map.name === "town" ? drawTown(this) : drawDungeon(this, player.map);
    this.figures.clear();
    this.hero = new Figure(this, player, 0, player.entity.name);
    const { widthInPixels, heightInPixels } = this.tilemap;
    this.cameras.main
      .setBounds(-MARGIN_PX, -MARGIN_PX, widthInPixels + 2 * MARGIN_PX, heightInPixels + 2 * MARGIN_PX)
      .setBackgroundColor(player.map.name === "town" ? "#24583a" : "#1a1622")
      .startFollow(this.hero);

    this.keys = this.input.keyboard?.addKeys(KEYS, false) as typeof this.keys;
    const dash = () => player.dash(player.heading) && this.hero.afterimage();
    this.keys.SPACE.on("down", dash);
    element("dash").onpointerdown = dash;
    this.input.on("pointerdown", ({ worldX: x, worldY: y }: Phaser.Input.Pointer) => {
      for (const [other, figure] of this.figures)
        if (!other.isPlayer && Math.hypot(figure.x - x, figure.y - 4 - y) < 12)
          return player.follow(other.id, { range: SWORD.range });
      return player.moveTo(pixelsToUnits(player.map.tiles, { x, y }));
    });
  }

  override update(nowMs: number): void {
    this.act(nowMs);
    this.matchFigures();
    for (const figure of [this.hero, ...this.figures.values()]) figure.update(nowMs);

    fadeRoofOver(this.tilemap, this.hero);
    this.tilemap.getLayer("door")?.tilemapLayer.setVisible(!this.player.entity.bag?.has("key"));
    this.cameras.main.setZoom(
      Math.max(2, Math.ceil(Math.max(this.scale.width, this.scale.height) / VIEW_PX)),
    );
    drawHud(this.player, nowMs);
  }

  /** All of the netcode: say what the player wants, on every frame. */
  act(nowMs: number): void {
    const { player } = this;
    const held = (...names: string[]) => Number(names.some((name) => this.keys[name].isDown));
    player.steer({ x: held("D", "RIGHT") - held("A", "LEFT"), y: held("S", "DOWN") - held("W", "UP") });
    player.setPace(held("SHIFT") || element<HTMLInputElement>("sprint").checked ? SPRINT_PACE : 1);
    if (player.inRange && nowMs >= this.#nextStrikeMs) {
      player.send("strike", player.following?.id);
      this.#nextStrikeMs = nowMs + SWORD.cooldownMs;
    }
  }

  /** Keeps one figure for each of the others in view. */
  matchFigures(): void {
    const { others } = this.player;
    for (const [other, figure] of this.figures) {
      if (others.get(other.id) === other) continue;
      figure.afterimage();
      figure.destroy();
      this.figures.delete(other);
    }
    for (const other of others.values()) {
      const [row, label] = other.isPlayer ? [1, other.name] : [MONSTERS[other.name].row, ""];
      if (!this.figures.has(other)) this.figures.set(other, new Figure(this, other, row, label));
    }
  }
}
