import type { Area } from "./camera.js";
import { newPen, type Pen, pixelRatio } from "./canvas.js";

/** Draws something with parts cut out of it, so that what is already on the screen there stays in front. */
export class Stencil {
  readonly #pen = newPen(1, 1);

  /** Both functions draw in the screen's CSS pixels, and only what falls within `areaPx` counts. */
  draw(target: Pen, areaPx: Area, draw: (pen: Pen) => void, cutOut: (pen: Pen) => void): void {
    const pen = this.#pen;
    const ratio = pixelRatio();
    const [left, top] = [Math.floor(areaPx.left * ratio), Math.floor(areaPx.top * ratio)];
    const width = Math.ceil((areaPx.right - areaPx.left) * ratio) + 1;
    const height = Math.ceil((areaPx.bottom - areaPx.top) * ratio) + 1;
    if (pen.canvas.width === width && pen.canvas.height === height) pen.clearRect(0, 0, width, height);
    else Object.assign(pen.canvas, { width, height });
    for (const step of [draw, cutOut]) {
      pen.save();
      pen.setTransform(ratio, 0, 0, ratio, -left, -top);
      pen.lineJoin = "round";
      if (step === cutOut) pen.globalCompositeOperation = "destination-out";
      step(pen);
      pen.restore();
    }
    target.drawImage(pen.canvas, left / ratio, top / ratio, width / ratio, height / ratio);
  }
}
