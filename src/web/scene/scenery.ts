import type { Camera, Projection } from "./camera.js";
import type { Pen } from "./canvas.js";

/** A way to draw a map: from its own tiles, or from its walls alone. */
export interface Scenery {
  readonly projection: Projection;
  /** Fills the screen with what lies under the players. */
  drawGround(pen: Pen, camera: Camera, nowMs: number): void;
  drawRoofs?(pen: Pen, camera: Camera): void;
  /** Fills the screen from a small picture of the whole map. */
  drawOverview(pen: Pen, camera: Camera): void;
}
