// Runs in Chromium: draws a served map with the page's own code, and compares it with a picture.
import { pixelsToUnits } from "../../../shared/map/tiles.js";
import type { Point } from "../../../shared/math/geometry.js";
import { ArtScenery } from "../../../src/web/art/art-scenery.js";
import { downloadManifest } from "../../../src/web/art/download.js";
import { Camera, cellShape } from "../../../src/web/scene/camera.js";
import { newPen } from "../../../src/web/scene/canvas.js";

/** The map is drawn a screen at a time. This is no multiple of a patch, so their edges fall anywhere. */
const SCREEN = { widthPx: 1400, heightPx: 1000 };
/** Of 255. Qt and Chromium round differently when they blend. */
const TOLERANCE = 3;

export interface Task {
  readonly mapName: string;
  readonly referenceUrl: string;
  /** Where the reference has the corner of tile (0, 0). */
  readonly zeroPx: Point;
  readonly nowMs: number;
}

export interface Tally {
  /** The pixels on which either has drawn something. */
  drawn: number;
  matching: number;
}

async function compare({ mapName, referenceUrl, zeroPx, nowMs }: Task): Promise<Tally> {
  const { art: manifest } = await downloadManifest(mapName);
  if (!manifest) throw new Error("the server has no art for it");
  const reference = await createImageBitmap(await (await fetch(referenceUrl)).blob());
  const camera = new Camera();
  const scenery = await ArtScenery.load(manifest, camera);
  camera.projection = scenery.projection;
  const tilePx = manifest.tiles.tileWidthPx / (manifest.tiles.orientation === "isometric" ? 2 : 1);
  const tally = { drawn: 0, matching: 0 };

  for (let top = 0; top < reference.height; top += SCREEN.heightPx) {
    for (let left = 0; left < reference.width; left += SCREEN.widthPx) {
      const widthPx = Math.min(SCREEN.widthPx, reference.width - left);
      const heightPx = Math.min(SCREEN.heightPx, reference.height - top);
      const middle = { x: left + widthPx / 2 - zeroPx.x, y: top + heightPx / 2 - zeroPx.y };
      camera.follow(pixelsToUnits(cellShape(camera.projection, tilePx), middle), { widthPx, heightPx }, 0);
      camera.tilePx = tilePx;
      const [ours, theirs] = [newPen(widthPx, heightPx), newPen(widthPx, heightPx)];
      do {
        await new Promise((resolve) => setTimeout(resolve));
        scenery.drawGround(ours, camera, nowMs);
      } while (!scenery.complete);
      scenery.drawRoofs(ours, camera);

      theirs.fillStyle = scenery.background;
      theirs.fillRect(0, 0, widthPx, heightPx);
      const blank = theirs.getImageData(0, 0, 1, 1).data;
      theirs.drawImage(reference, -left, -top);
      const [a, b] = [ours, theirs].map((pen) => pen.getImageData(0, 0, widthPx, heightPx).data);
      for (let at = 0; at < a.length; at += 4) {
        const same = alike(a, at, b, at);
        if (same && alike(b, at, blank, 0)) continue;
        tally.drawn++;
        if (same) tally.matching++;
      }
    }
  }
  return tally;
}

function alike(a: Uint8ClampedArray, atA: number, b: Uint8ClampedArray, atB: number): boolean {
  for (let channel = 0; channel < 3; channel++) {
    if (Math.abs(a[atA + channel] - b[atB + channel]) > TOLERANCE) return false;
  }
  return true;
}

export type Compare = typeof compare;
Object.assign(globalThis, { compare });
