import type { Point } from "../client/index.js";
import { CheatPanel } from "./hud/cheat-panel.js";
import { enterWorld, showAbsence, showStatus } from "./hud/connection.js";
import { DebugPanel } from "./hud/debug-panel.js";
import { byId } from "./hud/dom.js";
import { showWhereabouts } from "./hud/whereabouts.js";
import { watchKeys } from "./input/keyboard.js";
import { watchPointers } from "./input/pointer.js";
import { Scene } from "./scene/scene.js";
import { Session } from "./session.js";

const TEXT_REFRESH_MS = 125;
const ZOOM_STEP = Math.SQRT2;

const world = byId<HTMLCanvasElement>("world");
const minimap = byId<HTMLCanvasElement>("minimap");
const scene = new Scene(world, minimap);
const debugPanel = new DebugPanel();
const cheatPanel = new CheatPanel();
const session = new Session({
  joined(player) {
    for (const part of [scene, debugPanel, cheatPanel]) part.watch(player);
  },
  statusChanged: showStatus,
  ended: showAbsence,
});
let steering = false;

function walkTo(point: Point): void {
  steering = false;
  byId("hint").hidden = true;
  session.player?.moveTo(point);
}

function steer(direction: Point): void {
  if (direction.x !== 0 || direction.y !== 0) {
    steering = true;
    byId("hint").hidden = true;
  }
  session.player?.steer(direction);
}

function drawFrame(): void {
  requestAnimationFrame(drawFrame);
  scene.draw({ debug: debugPanel.open, steering, attempt: cheatPanel.attempt });
}

function refreshText(): void {
  if (!session.player) return;
  showWhereabouts(session.player);
  debugPanel.refresh(session.player);
}

watchKeys(steer);
watchPointers(world, {
  walkTo: (at) => walkTo(scene.camera.toUnits(at)),
  zoomBy: (factor) => scene.camera.zoomBy(factor),
});
minimap.addEventListener("click", ({ offsetX: x, offsetY: y }) => walkTo(scene.minimap.toUnits({ x, y })));
byId("zoom-in").addEventListener("click", () => scene.camera.zoomBy(ZOOM_STEP));
byId("zoom-out").addEventListener("click", () => scene.camera.zoomBy(1 / ZOOM_STEP));
byId<HTMLDetailsElement>("nearby-box").open = matchMedia(
  "(min-width: 681px) and (min-height: 501px)",
).matches;

enterWorld(session);
setInterval(refreshText, TEXT_REFRESH_MS);
drawFrame();
