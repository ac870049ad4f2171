import * as Phaser from "phaser";
import { type Other, type Point, unitsToPixels } from "truestep/client";
import type { Fields } from "../server/state.js";
import type { GameScene } from "./scene.js";

/** A row of figures.png has four frames facing down, four facing right and four facing up. */
const ROW_FRAMES = 12;
const SLASH_ROW = 5;

/** The player and the others have these members in common. */
type Subject = Pick<Other<Fields>, "position" | "heading" | "moving" | "entity">;

/** A hero or a monster on the screen. Truestep says where it is, so it needs no physics. */
export class Figure extends Phaser.GameObjects.Container {
  declare scene: GameScene;
  readonly #sprite: Phaser.GameObjects.Sprite;
  readonly #bar: Phaser.GameObjects.Rectangle;
  #hp: number;

  constructor(
    scene: GameScene,
    readonly subject: Subject,
    readonly row: number,
    label: string,
  ) {
    super(scene);
    this.#hp = subject.entity.hp;
    this.#sprite = scene.add.sprite(0, -4, "figures");
    this.#bar = scene.add.rectangle(-6, -14, 12, 1, label ? 0x8cf06a : 0xf0503c).setOrigin(0);
    const style = { font: "bold 5px sans-serif", stroke: "#2b2233", strokeThickness: 1.5, resolution: 4 };
    const name = scene.add.text(0, -15, label, style).setOrigin(0.5, 1);
    scene.add.existing(
      this.add([this.#sprite, scene.add.rectangle(0, -13.5, 14, 3, 0x2b2233), this.#bar, name]),
    );
  }

  override update(nowMs: number): void {
    const { position, heading, moving, entity } = this.subject;
    const { x, y } = unitsToPixels(this.scene.player.map.tiles, position);
    const step = moving ? Math.floor(nowMs / 110) % 4 : 0;
    this.setPosition(x, y).setDepth(y);
    this.#sprite.setFrame(this.row * ROW_FRAMES + 4 * facing(heading) + step).setFlipX(heading.x < -0.6);
    this.#bar.scaleX = entity.hp / entity.maxHp;
    if (entity.hp < this.#hp) this.slash();
    this.#hp = entity.hp;
  }

  slash(): void {
    const { anims, add } = this.scene;
    const start = SLASH_ROW * ROW_FRAMES;
    if (!anims.exists("slash"))
      anims.create({
        key: "slash",
        frames: anims.generateFrameNumbers("figures", { start, end: start + 3 }),
      });
    const slash = add.sprite(this.x, this.y - 4, "figures").setDepth(this.depth + 16);
    slash.play("slash").once("animationcomplete", () => slash.destroy());
  }

  /** Leaves a copy behind that fades. */
  afterimage(): void {
    const { frame, flipX } = this.#sprite;
    const copy = this.scene.add.image(this.x, this.y - 4, "figures", frame.name).setFlipX(flipX);
    this.scene.tweens.add({
      targets: copy.setDepth(this.depth),
      alpha: 0,
      duration: 300,
      onComplete: () => copy.destroy(),
    });
  }
}

function facing({ x, y }: Point): number {
  if (Math.abs(x) > 0.6) return 1;
  return y > 0 ? 0 : 2;
}
