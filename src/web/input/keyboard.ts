import type { Point } from "../../client/index.js";

/** By position on the keyboard, so that other layouts have the same four keys. */
const DIRECTIONS: Readonly<Record<string, Point>> = {
  KeyW: { x: 0, y: -1 },
  KeyA: { x: -1, y: 0 },
  KeyS: { x: 0, y: 1 },
  KeyD: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowDown: { x: 0, y: 1 },
  ArrowRight: { x: 1, y: 0 },
};

/** Reports the direction of the held keys whenever it may have changed. */
export function watchKeys(steer: (direction: Point) => void): void {
  const held = new Set<string>();
  const report = (): void => {
    const along = (axis: keyof Point): number =>
      Math.sign([...held].reduce((sum, code) => sum + DIRECTIONS[code][axis], 0));
    steer({ x: along("x"), y: along("y") });
  };
  const releaseAll = (): void => {
    held.clear();
    report();
  };

  addEventListener("keydown", (event) => {
    // macOS sends no keyup for keys released while Command is down.
    if (event.metaKey) releaseAll();
    if (!(event.code in DIRECTIONS) || event.ctrlKey || event.metaKey || event.altKey || isForField(event))
      return;
    event.preventDefault();
    held.add(event.code);
    report();
  });
  addEventListener("keyup", ({ code }) => {
    if (held.delete(code)) report();
  });
  // A key released elsewhere is never heard of.
  addEventListener("blur", releaseAll);
  addEventListener("contextmenu", releaseAll);
  document.addEventListener("visibilitychange", releaseAll);
}

/** A text field takes every key, and a slider only the arrows. */
function isForField({ target, code }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement && (target.type !== "range" || code.startsWith("Arrow"));
}
