import type { Camera } from "./camera.js";
import { newPen, type Pen } from "./canvas.js";
import { clamp } from "./noise.js";
import type { Scenery } from "./scenery.js";

const RADIUS_TILES = 5;
const OPENING_MS = 200;
/** Reading a pixel back holds the graphics card up, so it is not done on every frame. */
const PROBE_INTERVAL_MS = 150;
/** From the rim inwards: each ring's share of the radius, and how much of the roof it keeps. */
const RINGS = [
  { share: 1, opacity: 0.7 },
  { share: 0.96, opacity: 0.4 },
  { share: 0.92, opacity: 0.12 },
];

/** Draws the roofs, with a round window in them while the player is under one. */
export class Cutaway {
  readonly #probe = newPen(1, 1, { willReadFrequently: false });
  #sinceProbeMs = 0;
  #underRoof = false;
  /** From 0 to 1. */
  #openness = 0;

  drawRoofs(pen: Pen, camera: Camera, scenery: Scenery, elapsedMs: number): void {
    if (!scenery.drawRoofs) return;
    const [x, y] = [camera.widthPx / 2, camera.heightPx / 2];
    this.#sinceProbeMs += elapsedMs;
    if (this.#sinceProbeMs >= PROBE_INTERVAL_MS) {
      this.#sinceProbeMs = 0;
      this.#probe.setTransform(1, 0, 0, 1, -Math.round(x), -Math.round(y));
      this.#probe.clearRect(0, 0, camera.widthPx, camera.heightPx);
      scenery.drawRoofs(this.#probe, camera);
      this.#underRoof = this.#probe.getImageData(0, 0, 1, 1).data[3] > 127;
    }
    this.#openness = clamp(this.#openness + ((this.#underRoof ? 1 : -1) * elapsedMs) / OPENING_MS, 0, 1);
    if (this.#openness === 0) {
      scenery.drawRoofs(pen, camera);
      return;
    }

    const radiusPx = this.#openness * RADIUS_TILES * camera.tilePx;
    const bands = [{ share: Math.hypot(x, y) / radiusPx + 1, opacity: 1 }, ...RINGS];
    for (const [index, { share, opacity }] of bands.entries()) {
      pen.save();
      pen.beginPath();
      pen.arc(x, y, share * radiusPx, 0, 2 * Math.PI);
      pen.arc(x, y, (bands[index + 1]?.share ?? 0) * radiusPx, 0, 2 * Math.PI);
      pen.clip("evenodd");
      pen.globalAlpha = opacity;
      scenery.drawRoofs(pen, camera);
      pen.restore();
    }
  }
}
