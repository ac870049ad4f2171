import type { Player, Point } from "truestep/client";
import { canvas, type Stick } from "./draw.js";

const DEAD_ZONE_PX = 10;

/** Keys and a mouse, or a stick under each thumb. Call the result on every frame: it returns the sticks to draw. */
export function listenToControls(player: Player): () => Stick[] {
  const keys = new Set<string>();
  const sticks = new Map<number, Stick>();
  let mouse: Point | undefined;
  let isFiring = false;
  const held = (...codes: string[]) => Number(codes.some((code) => keys.has(code)));
  const tilt = (aims: boolean): Point | undefined => {
    const stick = [...sticks.values()].find((each) => each.aims === aims);
    const way = stick && { x: stick.to.x - stick.from.x, y: stick.to.y - stick.from.y };
    return way && Math.hypot(way.x, way.y) > DEAD_ZONE_PX ? way : undefined;
  };
  const walk = (): Point =>
    tilt(false) ?? {
      x: held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"),
      y: held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp"),
    };
  const control = (): Stick[] => {
    // The avatar is in the middle of the screen.
    const aim = tilt(true) ?? (mouse && { x: mouse.x - innerWidth / 2, y: mouse.y - innerHeight / 2 });
    player.steer(walk());
    player.face(aim, { hold: true });
    if (aim && (isFiring || tilt(true))) player.shoot("arrow", aim);
    return [...sticks.values()];
  };
  const dash = () => player.dash(walk().x || walk().y ? walk() : player.facing);
  const ward = () => player.send("ward");

  document.getElementById("dash")?.addEventListener("pointerdown", dash);
  document.getElementById("ward")?.addEventListener("pointerdown", ward);
  addEventListener("keydown", ({ code, repeat }) => {
    keys.add(code);
    if (!repeat && code === "Space") dash();
    if (!repeat && code === "KeyE") ward();
  });
  addEventListener("keyup", ({ code }) => keys.delete(code));
  addEventListener("blur", () => {
    keys.clear();
    isFiring = false;
    control();
  });
  canvas.addEventListener("pointerdown", ({ button, pointerType, pointerId, x, y }) => {
    // Another button opens a menu, which keeps its release from the page.
    if (button !== 0) return;
    isFiring = pointerType === "mouse";
    mouse = isFiring ? { x, y } : undefined;
    if (!isFiring) sticks.set(pointerId, { from: { x, y }, to: { x, y }, aims: x > innerWidth / 2 });
    // A click may be over before the next frame.
    control();
  });
  addEventListener("pointermove", ({ pointerType, pointerId, x, y }) => {
    const stick = sticks.get(pointerId);
    if (stick) stick.to = { x, y };
    else if (pointerType === "mouse") mouse = { x, y };
  });
  window.onpointerup = window.onpointercancel = ({ pointerId }) => {
    if (!sticks.delete(pointerId)) isFiring = false;
  };
  return control;
}
