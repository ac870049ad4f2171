import type { PageFields } from "../../../shared/protocol/page.js";
import type { Other, Point } from "../../client/index.js";
import { ANIMALS, type Animal } from "./animals.js";
import { fillOval, type Pen } from "./canvas.js";
import { hashAt } from "./noise.js";
import { INK } from "./theme.js";

/** From the feet to the top of the head. */
export const FIGURE_HEIGHT_TILES = 1.3;
/** None is green, which would be lost in the grass. */
const HUES = [4, 18, 200, 216, 236, 262, 290, 322, 344, 186];
const SKINS = ["#ffe0c2", "#f3c79f", "#d9a273", "#a9714b"];
const HAIRS = ["#3a2a24", "#6b3f26", "#c9722e", "#23252f", "#e8c770"];

export interface Look {
  readonly coat: string;
  readonly skin: string;
  readonly hair: string;
  readonly npc: boolean;
  readonly animal: Animal | undefined;
}

export interface Pose {
  /** A unit vector on the screen. */
  readonly facing: Point;
  /** From -1 to 1 through a step; 0 when standing. */
  readonly swing: number;
}

/** It follows from the page's own choice, or else from the name, so everyone sees a player alike. */
export function lookOf({ name, isPlayer, entity }: Pick<Other, "name" | "isPlayer" | "entity">): Look {
  const seed =
    (entity as PageFields | undefined)?.pageLook ??
    [...(name ?? "")].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0);
  const pick = <Item>(items: readonly Item[], salt: number): Item =>
    items[Math.floor(hashAt(seed, salt) * items.length)];
  const animal = isPlayer ? undefined : ANIMALS.get(name);
  return {
    coat: animal?.fur ?? `hsl(${pick(HUES, 1)} ${isPlayer ? "82% 62%" : "32% 58%"})`,
    skin: pick(SKINS, 2),
    hair: pick(HAIRS, 3),
    npc: !isPlayer,
    animal,
  };
}

/** Draws a person in tiles, with the feet at the origin. */
export function drawFigure(pen: Pen, look: Look, { facing, swing }: Pose): void {
  const outlined = (color: string, x: number, y: number, radiusX: number, radiusY = radiusX): void => {
    fillOval(pen, color, x, y, radiusX, radiusY);
    pen.stroke();
  };
  pen.strokeStyle = INK;
  pen.lineWidth = 0.05;
  fillOval(pen, "#0a1f1f47", 0.03, 0.03, 0.38, 0.17);
  for (const side of [-1, 1]) {
    const step = swing * side;
    fillOval(pen, INK, side * 0.12 + step * facing.x * 0.16, -0.04 + step * facing.y * 0.08, 0.11, 0.085);
  }
  pen.translate(0, -Math.abs(swing) * 0.07);
  for (const side of [-1, 1]) outlined(look.skin, side * 0.31, -0.36 - swing * side * 0.07, 0.075);
  pen.fillStyle = look.coat;
  pen.beginPath();
  pen.roundRect(-0.27, -0.72, 0.54, 0.6, [0.24, 0.24, 0.12, 0.12]);
  pen.fill();
  pen.stroke();
  pen.fillStyle = "#14211f33";
  pen.fillRect(-0.25, -0.33, 0.5, 0.07);

  outlined(look.hair, 0, -0.9, 0.32, 0.3);
  if (facing.y > -0.75) {
    fillOval(pen, look.skin, facing.x * 0.06, -0.82, 0.24, 0.185);
    for (const side of [-1, 1]) fillOval(pen, INK, facing.x * 0.13 + side * 0.095, -0.83, 0.034, 0.052);
  }
  if (look.npc) {
    outlined("#e9cf93", 0, -1.06, 0.42, 0.13);
    outlined("#f5e2b0", 0, -1.14, 0.2, 0.12);
  }
}
