import type { Portal } from "../../../shared/map/game-map.js";
import { cellCenter, type Point } from "../../client/index.js";
import type { Attempt } from "../cheats.js";
import { type Area, areaAround, type Camera } from "./camera.js";
import { drawLabel, fillOval, type Pen, shortened, strokeLine, strokeOval } from "./canvas.js";
import { hashAt } from "./noise.js";
import { GOLD, INK, RED, VIOLET } from "./theme.js";

const PORTAL_PULSE_MS = 2200;
const PORTAL_RINGS = 3;
const PORTAL_SPARKS = 10;
const LABEL_REACH_PX = 130;
const LIVE_GLOW = ["#f1e4ff", "#a273f3", "#5531b8"];
const DEAD_GLOW = ["#8b9190", "#666c6b", "#464b4a"];
/** A route through a large maze has thousands. */
const MOST_CORNERS_DRAWN = 128;
const ATTEMPT_DASH_MS = 220;
const ATTEMPT_SHOWN_MS = 2600;

export interface PortalLook {
  /** Its map is not served. */
  readonly dead: boolean;
  /** The map's own door or stairs are to show through. */
  readonly faint: boolean;
  readonly nowMs: number;
}

export function drawPortal(pen: Pen, camera: Camera, portal: Portal, look: PortalLook): void {
  const { width, height } = portal;
  const { left, top, right, bottom } = screenBoxOf(camera, portal);
  const center = { x: (left + right) / 2, y: (top + bottom) / 2 };
  if (!camera.shows(center, Math.max(right - left, bottom - top) + 100)) return;
  const outline = (grownCells: number): void => {
    pen.beginPath();
    pen.roundRect(
      -grownCells,
      -grownCells,
      width + 2 * grownCells,
      height + 2 * grownCells,
      0.35 + grownCells,
    );
  };

  pen.save();
  pen.transform(...camera.groundAt(portal.x, portal.y));
  const [x, y] = [width / 2, height / 2];
  const glow = pen.createRadialGradient(x, y, 0, x, y, Math.max(width, height) * 0.6);
  for (const [index, color] of (look.dead ? DEAD_GLOW : LIVE_GLOW).entries())
    glow.addColorStop(index / 2, color);
  pen.fillStyle = glow;
  pen.strokeStyle = look.dead ? "#c4c9c8" : "#eadbff";
  pen.lineWidth = 2 / camera.cellPx;
  outline(0);
  pen.globalAlpha = look.faint ? 0.6 : 1;
  pen.fill();
  pen.stroke();
  if (!look.dead) {
    const phase = look.nowMs / PORTAL_PULSE_MS;
    pen.globalAlpha = 1 - (phase % 1);
    outline((phase % 1) * 0.5);
    pen.stroke();
    drawSwirl(pen, portal, phase);
  }
  pen.restore();
}

export function drawPortalLabel(pen: Pen, camera: Camera, portal: Portal, dead: boolean): void {
  const { left, top, right } = screenBoxOf(camera, portal);
  const above = { x: (left + right) / 2, y: top - 15 };
  if (!camera.shows(above, LABEL_REACH_PX)) return;
  const map = shortened(pen, portal.map);
  if (dead) drawLabel(pen, `${map} is not served`, above, "#e3e7e6", "#3a403fe6");
  else drawLabel(pen, `To ${map}`, above, VIOLET, "#221447e6");
}

function screenBoxOf(camera: Camera, { x, y, width, height }: Portal): Area {
  return areaAround(camera.outlineOf({ left: x, top: y, right: x + width, bottom: y + height }));
}

/** In cells from the portal's corner. */
function drawSwirl(pen: Pen, { width, height }: Portal, phase: number): void {
  pen.globalAlpha = 0.55;
  for (let ring = 1; ring <= PORTAL_RINGS; ring++) {
    const share = (0.44 * ring) / PORTAL_RINGS;
    for (const side of [0, Math.PI]) {
      const angle = (phase * 7) / ring + 2 * ring + side;
      pen.beginPath();
      pen.ellipse(width / 2, height / 2, width * share, height * share, 0, angle, angle + 2);
      pen.stroke();
    }
  }
  for (let spark = 0; spark < PORTAL_SPARKS; spark++) {
    const age = (phase + spark / PORTAL_SPARKS) % 1;
    pen.globalAlpha = Math.sin(age * Math.PI);
    fillOval(pen, "#fff", width * hashAt(spark, 1), height * hashAt(spark, 2) - age, 0.06);
  }
}

/** The way ahead as dots; with `corners`, as the line that was claimed. */
export function drawRoute(pen: Pen, camera: Camera, route: readonly Point[], corners: boolean): void {
  if (route.length < 2) return;
  // Drawn from the far end, so that the dots stay where they are on the ground.
  const points = route
    .slice(0, MOST_CORNERS_DRAWN)
    .map((point) => camera.toScreen(point))
    .reverse();
  const scale = Math.max(camera.tilePx, 16);
  const widthPx = corners ? 2.5 : scale * 0.14;
  pen.setLineDash(corners ? [] : [0, scale * 0.45]);
  // A dark edge keeps it plain on pale ground.
  pen.lineWidth = widthPx + 2;
  strokeLine(pen, `${INK}73`, points);
  pen.lineWidth = widthPx;
  strokeLine(pen, corners ? GOLD : "#fff", points);
  pen.setLineDash([]);
  if (corners) for (const { x, y } of points.slice(1, -1)) fillOval(pen, GOLD, x, y, 4.5);
  const goal = camera.toScreen(route[route.length - 1]);
  pen.lineWidth = 2.5;
  fillOval(pen, `${INK}40`, goal.x, goal.y, scale * 0.4, scale * 0.26);
  strokeOval(pen, "#fff", goal, scale * 0.4, scale * 0.26);
  fillOval(pen, GOLD, goal.x, goal.y, scale * 0.15, scale * 0.1);
}

/** The move that a cheat asked for, crossed out once the server has refused it. */
export function drawAttempt(pen: Pen, camera: Camera, attempt: Attempt, nowMs: number): void {
  const { refusal } = attempt;
  const leftMs = refusal ? refusal.atMs + ATTEMPT_SHOWN_MS - nowMs : ATTEMPT_SHOWN_MS;
  if (leftMs <= 0) return;
  const from = camera.toScreen(attempt.from);
  const goal = camera.toScreen(cellCenter(attempt.goal.x, attempt.goal.y));
  const share = Math.min(1, (nowMs - attempt.sentAtMs) / ATTEMPT_DASH_MS);
  const tip = { x: from.x + (goal.x - from.x) * share, y: from.y + (goal.y - from.y) * share };
  const color = refusal ? RED : "#fff";
  pen.globalAlpha = Math.min(1, leftMs / 400);
  pen.lineWidth = 3.5;
  pen.setLineDash([7, 9]);
  strokeLine(pen, color, [from, tip]);
  pen.setLineDash([]);
  fillOval(pen, color, tip.x, tip.y, 12);
  if (refusal) {
    pen.lineWidth = 2.5;
    for (const slope of [-1, 1]) {
      strokeLine(
        pen,
        "#fff",
        [-4, 4].map((px) => ({ x: tip.x + px, y: tip.y + px * slope })),
      );
    }
    drawLabel(pen, refusal.reason, { x: tip.x, y: tip.y + 26 }, "#fff", "#a82424");
  }
  pen.globalAlpha = 1;
}
