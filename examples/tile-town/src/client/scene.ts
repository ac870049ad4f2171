import * as Phaser from "phaser";
import { GRID_SIZE, type Other, type Player, pixelsToUnits, unitsToPixels } from "truestep/client";
import type { Fields } from "../server/state.js";
import { pad } from "./panels.js";

const TILE_PX = 16;
/** The camera shows no more than the server sends: see `aoiBlockCells`. */
const VIEW_PX = 32 * TILE_PX;
/** A row of figures.png has three frames facing down, three facing right and three facing up. */
const ROW_FRAMES = 9;
const FIRST_FRAMES: Record<string, number> = { Guard: 18, Cat: 27, Chest: 36, Sign: 38 };
const KEYS: Record<string, readonly [x: number, y: number]> = {
  ArrowUp: [0, -1],
  KeyW: [0, -1],
  ArrowDown: [0, 1],
  KeyS: [0, 1],
  ArrowLeft: [-1, 0],
  KeyA: [-1, 0],
  ArrowRight: [1, 0],
  KeyD: [1, 0],
};

/** The player and the others have these members in common. */
type Subject = Pick<Other<Fields>, "position" | "facing" | "moving" | "entity">;

export class TownScene extends Phaser.Scene {
  readonly figures = new Map<Subject, Phaser.GameObjects.Container>();
  readonly #held = new Set<string>();

  constructor(readonly player: Player<Fields>) {
    super("town");
  }

  preload(): void {
    this.load.image("tiles", "tiles.png");
    this.load.spritesheet("figures", "figures.png", { frameWidth: TILE_PX });
    for (const { name } of this.player.map.parts) this.load.tilemapTiledJSON(name, `${name}.tmj`);
  }

  create(): void {
    const { player } = this;
    for (const { name, x, y } of player.map.parts) {
      const tilemap = this.make.tilemap({ key: name });
      tilemap.addTilesetImage("tiles");
      tilemap.createLayer("ground", "tiles", x * TILE_PX, y * TILE_PX);
    }
    window.onkeydown = (event) => {
      if (player.status === "closed" || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.code === "Space" && !event.repeat && event.target === document.body) player.send("use");
      if (!(event.code in KEYS)) return;
      // These keys walk even after a choice in the trade's form, and leave that choice as it is.
      event.preventDefault();
      (document.activeElement as HTMLElement).blur();
      this.#held.add(event.code);
      this.steer();
    };
    window.onkeyup = ({ code }) => this.#held.delete(code) && this.steer();
    window.onblur = () => this.#held.clear();

    // A click on someone walks up to them, faces them and talks.
    this.input.on("pointerdown", ({ worldX, worldY }: Phaser.Input.Pointer) => {
      const at = pixelsToUnits(player.map.tiles, { x: worldX, y: worldY });
      const isAt = ({ position: { x, y } }: Subject) => Math.hypot(x - at.x, y - at.y) < 0.6 * GRID_SIZE;
      const other = [...player.others.values()].find(isAt);
      if (other) player.follow(other.id, { range: GRID_SIZE });
      else player.moveTo(at);
    });
    player.on("arrive", ({ x, y }) => {
      const other = player.following;
      if (!other) return;
      player.stop();
      player.face({ x: other.position.x - x, y: other.position.y - y });
      player.send("use");
    });
  }

  /** All of the netcode: say where the player wants to go. The map's `steps` do the rest. */
  steer(): void {
    const sum = (axis: 0 | 1) =>
      Math.sign([...this.#held].reduce((total, code) => total + KEYS[code][axis], 0));
    this.player.steer({ x: sum(0) + pad.x, y: sum(1) + pad.y });
  }

  override update(nowMs: number): void {
    const { player, figures, scale } = this;
    this.steer();
    const subjects = new Set<Subject>([player, ...player.others.values()]);
    for (const [subject, figure] of figures)
      if (!subjects.has(subject) && figures.delete(subject)) figure.destroy();
    this.draw(player, 0, nowMs);
    for (const other of player.others.values())
      this.draw(other, other.isPlayer ? ROW_FRAMES : FIRST_FRAMES[other.name], nowMs);
    const { x, y } = unitsToPixels(player.map.tiles, player.position);
    this.cameras.main
      .setZoom(Math.max(2, Math.ceil(Math.max(scale.width, scale.height) / VIEW_PX)))
      .centerOn(x, y);
  }

  draw(subject: Subject, firstFrame: number, nowMs: number): void {
    const { position, facing, moving, entity } = subject;
    const style = { font: "bold 6px sans-serif", stroke: "#2b2233", strokeThickness: 2, resolution: 4 };
    const figure =
      this.figures.get(subject) ??
      this.add.container(0, 0, [
        this.add.sprite(0, -2, "figures"),
        this.add.text(0, -9, firstFrame === ROW_FRAMES ? entity.name : "", style).setOrigin(0.5, 1),
      ]);
    this.figures.set(subject, figure);
    const { x, y } = unitsToPixels(this.player.map.tiles, position);
    const isThing = firstFrame >= FIRST_FRAMES.Chest;
    const side = Math.abs(facing.x) > 0.6 ? 1 : facing.y > 0 ? 0 : 2;
    const frame = isThing
      ? Number(entity.emptied === true)
      : 3 * side + (moving ? 1 + (Math.floor(nowMs / 125) % 2) : 0);
    const sprite = figure.setPosition(x, y).setDepth(y).first as Phaser.GameObjects.Sprite;
    sprite.setFrame(firstFrame + frame).setFlipX(!isThing && facing.x < -0.6);
  }
}
