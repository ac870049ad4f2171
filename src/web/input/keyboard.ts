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

export interface KeyActions {
  /** The direction of the held keys on the screen, whenever it may have changed. */
  steer(direction: Point): void;
  holdSprint(held: boolean): void;
  dash(): void;
}

/** WASD and the arrows steer, Shift sprints and Space dashes. */
export function watchKeys({ steer, holdSprint, dash }: KeyActions): void {
  const held = new Set<string>();
  /** Whether the focus was last moved with Tab, and not with a pointer. */
  let tabbed = false;
  const report = (): void => {
    const along = (axis: keyof Point): number =>
      Math.sign([...held].reduce((sum, code) => sum + DIRECTIONS[code][axis], 0));
    steer({ x: along("x"), y: along("y") });
  };
  const releaseAll = (): void => {
    held.clear();
    holdSprint(false);
    report();
  };

  addEventListener("keydown", (event) => {
    // macOS sends no keyup for keys released while Command is down.
    if (event.metaKey) releaseAll();
    tabbed ||= event.key === "Tab";
    if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event, tabbed)) return;
    holdSprint(event.shiftKey);
    if (event.code === "Space") {
      event.preventDefault();
      if (!event.repeat) dash();
    } else if (event.code in DIRECTIONS) {
      event.preventDefault();
      held.add(event.code);
      report();
    }
  });
  addEventListener("keyup", ({ code, shiftKey }) => {
    if (!shiftKey) holdSprint(false);
    if (held.delete(code)) report();
  });
  addEventListener("pointerdown", () => {
    tabbed = false;
  });
  // A key released elsewhere is never heard of.
  addEventListener("blur", releaseAll);
  addEventListener("contextmenu", releaseAll);
  document.addEventListener("visibilitychange", releaseAll);
  addEventListener("focusin", ({ target }) => {
    if (isTextField(target)) releaseAll();
  });
  // A button that was clicked would keep the focus, and with it Space.
  addEventListener("click", ({ detail }) => {
    const { activeElement } = document;
    if (detail > 0 && isButton(activeElement) && !activeElement.closest("dialog")) activeElement.blur();
  });
}

/** A text field takes every key, and a button Space. A slider takes the arrows only from someone who tabbed to it. */
function isForControl({ target, code }: KeyboardEvent, tabbed: boolean): boolean {
  if (target instanceof HTMLInputElement) return isTextField(target) || (tabbed && code.startsWith("Arrow"));
  return code === "Space" && isButton(target);
}

function isTextField(target: EventTarget | null): boolean {
  return target instanceof HTMLInputElement && target.type !== "range";
}

function isButton(target: EventTarget | null): target is HTMLElement {
  return target instanceof HTMLElement && target.matches("button, summary");
}
