import { Guest } from "./guest.js";
import { showAbilities, watchAbilityButtons } from "./hud/abilities.js";
import { showArtNote } from "./hud/art-note.js";
import { CheatPanel } from "./hud/cheat-panel.js";
import { enterWorld, showAbsence, showDeadPortal, showStatus } from "./hud/connection.js";
import { DebugPanel } from "./hud/debug-panel.js";
import { byId } from "./hud/dom.js";
import { showWhereabouts } from "./hud/whereabouts.js";
import { Controls } from "./input/controls.js";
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
const controls = new Controls();
const session = new Session(await Guest.claim(), {
  joined(player) {
    for (const part of [scene, debugPanel, cheatPanel, controls]) part.watch(player);
  },
  statusChanged: showStatus,
  ended: showAbsence,
});

function drawFrame(): void {
  requestAnimationFrame(drawFrame);
  scene.draw({
    debug: debugPanel.open,
    steering: controls.steering,
    attempt: cheatPanel.attempt,
    missingMaps: session.facts.missingMaps,
  });
}

function refreshText(): void {
  showDeadPortal(session);
  if (!session.player) return;
  byId("hint").hidden = controls.used;
  showWhereabouts(session.player);
  showAbilities(session.player);
  showArtNote(scene.backdrop.note);
  debugPanel.refresh(session.player);
}

watchKeys({
  steer: (direction) => controls.steer(scene.camera.directionToGround(direction)),
  holdSprint: (held) => controls.holdSprint(held),
  dash: () => controls.dash(),
});
watchPointers(world, {
  walkTo: (at) => controls.walkTo(scene.camera.toUnits(at)),
  keepWalkingTo: (at) => controls.keepWalkingTo(scene.camera.toUnits(at)),
  zoomBy: (factor) => scene.camera.zoomBy(factor),
});
watchAbilityButtons(controls);
minimap.addEventListener("click", ({ offsetX: x, offsetY: y }) =>
  controls.walkTo(scene.minimap.toUnits({ x, y })),
);
byId("zoom-in").addEventListener("click", () => scene.camera.zoomBy(ZOOM_STEP));
byId("zoom-out").addEventListener("click", () => scene.camera.zoomBy(1 / ZOOM_STEP));
byId<HTMLDetailsElement>("nearby-box").open = matchMedia(
  "(min-width: 861px) and (min-height: 541px)",
).matches;

enterWorld(session);
setInterval(refreshText, TEXT_REFRESH_MS);
drawFrame();
