import { fillOval, type Pen } from "./canvas.js";
import type { Pose } from "./figure.js";
import { INK } from "./theme.js";

export interface Animal {
  readonly fur: string;
  /** Draws in tiles, with the feet at the origin and the nose to the right. */
  draw(pen: Pen, swing: number): void;
}

/** The bundled world's followers, by name. */
export const ANIMALS: ReadonlyMap<string, Animal> = new Map([
  ["Dog", fourLegged("#d9a566", "#fff3dc", "drooping")],
  ["Cat", fourLegged("#8d93a3", "#f4f1ea", "pointed")],
  ["Fox", fourLegged("#ec7f35", "#fff6e8", "pointed")],
  ["Slime", slime("#6fe0a8")],
]);

export function drawAnimal(pen: Pen, animal: Animal, { facing, swing }: Pose): void {
  pen.strokeStyle = INK;
  pen.lineWidth = 0.05;
  fillOval(pen, "#0a1f1f47", 0.02, 0.03, 0.38, 0.14);
  pen.scale(facing.x < 0 ? -1 : 1, 1);
  animal.draw(pen, swing);
}

function fourLegged(fur: string, muzzle: string, ears: "pointed" | "drooping"): Animal {
  const draw = (pen: Pen, swing: number): void => {
    const outlined = (color: string, x: number, y: number, radiusX: number, radiusY: number): void => {
      fillOval(pen, color, x, y, radiusX, radiusY);
      pen.stroke();
    };
    for (const side of [-1, 1]) outlined(muzzle, side * (0.17 + swing * 0.07), -0.07, 0.065, 0.09);
    pen.translate(0, -Math.abs(swing) * 0.05);
    outlined(fur, -0.34, -0.42 + swing * 0.04, 0.08, 0.16);
    outlined(fur, -0.03, -0.27, 0.3, 0.18);
    if (ears === "pointed") for (const x of [0.14, 0.36]) outlined(fur, x, -0.67, 0.06, 0.11);
    outlined(fur, 0.25, -0.48, 0.21, 0.19);
    fillOval(pen, muzzle, 0.32, -0.41, 0.11, 0.08);
    fillOval(pen, INK, 0.37, -0.44, 0.04, 0.03);
    for (const x of [0.22, 0.37]) fillOval(pen, INK, x, -0.53, 0.026, 0.036);
    if (ears === "drooping") outlined("#8a5a32", 0.07, -0.48, 0.07, 0.14);
  };
  return { fur, draw };
}

function slime(fur: string): Animal {
  const draw = (pen: Pen, swing: number): void => {
    const stretch = 0.18 * Math.abs(swing);
    pen.transform(1 - stretch, 0, 0, 1 + stretch, 0, -stretch / 2);
    pen.fillStyle = fur;
    pen.beginPath();
    pen.roundRect(-0.34, -0.5, 0.68, 0.54, [0.36, 0.36, 0.16, 0.16]);
    pen.fill();
    pen.stroke();
    fillOval(pen, "#ffffffa6", -0.14, -0.35, 0.08, 0.05);
    for (const x of [0, 0.18]) fillOval(pen, INK, x, -0.2, 0.036, 0.056);
  };
  return { fur, draw };
}
