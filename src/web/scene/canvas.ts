import type { Point } from "../../client/index.js";
import { INK } from "./theme.js";

export type Pen = CanvasRenderingContext2D;

/** Sharper than this costs more than it shows. */
const MAX_PIXEL_RATIO = 2;
const LABEL_FONT = "600 12px Inter, system-ui, sans-serif";
export const LABEL_HEIGHT_PX = 20;
const LABEL_PADDING_PX = 14;
const LONGEST_NAME_PX = 140;

export function pixelRatio(): number {
  return Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
}

/** The nearest CSS position that is an edge of the device's pixels. */
export function onWholePixel(cssPx: number): number {
  return Math.round(cssPx * pixelRatio() + 1e-4) / pixelRatio();
}

export function penOf(canvas: HTMLCanvasElement, options?: CanvasRenderingContext2DSettings): Pen {
  return canvas.getContext("2d", options) as Pen;
}

export function newPen(widthPx: number, heightPx: number, options?: CanvasRenderingContext2DSettings): Pen {
  return penOf(
    Object.assign(document.createElement("canvas"), { width: widthPx, height: heightPx }),
    options,
  );
}

/** Matches the canvas to its size on screen, and sets the pen to CSS pixels. */
export function fitToScreen(pen: Pen): { widthPx: number; heightPx: number } {
  const { canvas } = pen;
  const ratio = pixelRatio();
  const { clientWidth: widthPx, clientHeight: heightPx } = canvas;
  const width = Math.round(widthPx * ratio);
  const height = Math.round(heightPx * ratio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  return { widthPx, heightPx };
}

export function fillOval(
  pen: Pen,
  color: string,
  x: number,
  y: number,
  radiusX: number,
  radiusY = radiusX,
): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  pen.fill();
}

export function strokeOval(
  pen: Pen,
  color: string,
  { x, y }: Point,
  radiusX: number,
  radiusY = radiusX,
): void {
  pen.strokeStyle = color;
  pen.beginPath();
  pen.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  pen.stroke();
}

export function strokeLine(pen: Pen, color: string, points: readonly Point[]): void {
  pen.strokeStyle = color;
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  pen.stroke();
}

export function labelWidthPx(pen: Pen, text: string): number {
  pen.font = LABEL_FONT;
  return pen.measureText(text).width + LABEL_PADDING_PX;
}

/** Cuts a name that is too wide for a label, between whole characters, and ends it with an ellipsis. */
export function shortened(pen: Pen, name: string): string {
  const fits = (text: string): boolean => labelWidthPx(pen, text) <= LONGEST_NAME_PX;
  if (fits(name)) return name;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(name)) {
    if (!fits(`${kept}${segment}…`)) break;
    kept += segment;
  }
  return `${kept.trimEnd()}…`;
}

/** A pill of text, centred on a point in CSS pixels. */
export function drawLabel(
  pen: Pen,
  text: string,
  { x, y }: Point,
  color: string,
  background = `${INK}cc`,
): void {
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const widthPx = labelWidthPx(pen, text);
  pen.fillStyle = background;
  pen.beginPath();
  pen.roundRect(x - widthPx / 2, y - LABEL_HEIGHT_PX / 2, widthPx, LABEL_HEIGHT_PX, LABEL_HEIGHT_PX / 2);
  pen.fill();
  pen.fillStyle = color;
  // Clipped, since stacked accents can make a name as tall as the screen.
  pen.save();
  pen.clip();
  pen.fillText(text, x, y + 0.5);
  pen.restore();
}
