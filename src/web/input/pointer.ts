import { distance } from "../../../shared/math/geometry.js";
import type { Point } from "../../client/index.js";

const DRAG_PX = 10;
const REAIM_MS = 120;
/** How long a finger waits for a second one, so that a pinch does not start a walk. */
const PINCH_WAIT_MS = 90;
const ZOOM_PER_WHEEL_PX = 0.0015;
/** A touchpad's pinch arrives as a wheel with Ctrl held, in much smaller steps. */
const TOUCHPAD_PINCH_GAIN = 6;
const WHEEL_LINE_PX = 32;

export interface PointerActions {
  /** Takes CSS pixels. */
  walkTo(at: Point): void;
  /** Again and again, while a pointer that has been dragged is held still. */
  keepWalkingTo(at: Point): void;
  zoomBy(factor: number): void;
}

/** Click, tap and drag to walk; wheel and pinch to zoom. */
export function watchPointers(canvas: HTMLCanvasElement, actions: PointerActions): void {
  const { walkTo, keepWalkingTo, zoomBy } = actions;
  const pointers = new Map<number, Point>();
  /** The gesture so far, while it is of one pointer. */
  let press: { readonly start: Point; at: Point; aimedAt?: Point; dragged: boolean } | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  /** Walks to the pointer if it is new, or has moved by more than a hand's tremor. */
  const aimAnew = (): boolean => {
    if (!press || (press.aimedAt && distance(press.aimedAt, press.at) <= DRAG_PX)) return false;
    press.aimedAt = press.at;
    walkTo(press.at);
    return true;
  };
  // It repeats because the ground moves under a pointer that is held still.
  const aim = (): void => {
    if (!press) return;
    if (!aimAnew() && press.dragged) keepWalkingTo(press.at);
    timer = setTimeout(aim, REAIM_MS);
  };
  const spreadPx = (): number => {
    const [first, second] = pointers.values();
    return Math.max(1, distance(first, second));
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const at = { x: event.clientX, y: event.clientY };
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at);
    clearTimeout(timer);
    press = pointers.size === 1 ? { start: at, at, dragged: false } : undefined;
    if (event.pointerType === "touch") timer = setTimeout(aim, PINCH_WAIT_MS);
    else aim();
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const at = { x: event.clientX, y: event.clientY };
    const spreadBeforePx = pointers.size > 1 ? spreadPx() : undefined;
    pointers.set(event.pointerId, at);
    if (spreadBeforePx) zoomBy(spreadPx() / spreadBeforePx);
    if (!press) return;
    press.dragged ||= distance(press.start, at) > DRAG_PX;
    press.at = at;
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, ({ pointerId }) => {
      if (!pointers.delete(pointerId)) return;
      clearTimeout(timer);
      if (type === "pointerup") aimAnew();
      press = undefined;
    });
  }
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const px = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
      zoomBy(Math.exp(-px * ZOOM_PER_WHEEL_PX * (event.ctrlKey ? TOUCHPAD_PINCH_GAIN : 1)));
    },
    { passive: false },
  );
}
