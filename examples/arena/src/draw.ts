import { cellCenter, GRID_SIZE, type Other, type Player, type Point } from "truestep/client";
import type { Fields } from "./room.js";
import { BASES, FULL_HP, ROWS, TEAMS } from "./rules.js";

export type Stick = { readonly from: Point; readonly aims: boolean; to: Point };
type Unit = Pick<Other<Fields>, "position" | "facing" | "entity">;

const COLORS = { blue: "#58b4ff", red: "#ff6b5e" };
const INK = "#0d141c";
const SPARK_MS = 300;
const [WIDTH, HEIGHT] = [ROWS[0].length * GRID_SIZE, ROWS.length * GRID_SIZE];
const CELLS = ROWS.flatMap((signs, row) =>
  [...signs].map((sign, column) => ({ sign, column, row, ...cellCenter(column, row) })),
);
const cellsOf = (sign: string) => CELLS.filter((cell) => cell.sign === sign);

export const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
/** A pixel for each cell. Scaling it up softens its edges. */
const fog = new OffscreenCanvas(ROWS[0].length, ROWS.length);
const fogPen = fog.getContext("2d") as OffscreenCanvasRenderingContext2D;
const sparks = new Set<Point & { atMs: number; size: number }>();

export const addSpark = (at: Point, size: number) => sparks.add({ ...at, atMs: performance.now(), size });

/** Draws in the world's own units. In the middle is the player, or whoever has shot them. */
export function draw(player: Player<Fields>, sticks: readonly Stick[]): void {
  const [width, height] = [innerWidth, innerHeight].map((px) => Math.round(px * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const camera = (player.viewingFrom ?? player).position;
  const scale = Math.min(width, height) / 150;
  pen.resetTransform();
  box(INK, 0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, width / 2 - camera.x * scale, height / 2 - camera.y * scale);
  const { eyes } = player;
  const isClear = (point: Point) => player.canSee(point, eyes);
  drawMap(isClear);
  // The room also sends those who are about to come out of the fog.
  for (const other of player.others.values()) if (isClear(other.position)) drawUnit(other, other.name, INK);
  if (player.entity.hp > 0) drawUnit(player, "You", "#fff");
  for (const { position, direction, radius, friendly } of player.shots.values()) {
    line(friendly ? "#bfe6ff66" : "#ffb34766", position, direction, -7, radius * 1.4);
    disc(friendly ? "#eaf7ff" : "#ffc866", position, radius * 1.2);
  }
  for (const spark of sparks) {
    const age = (performance.now() - spark.atMs) / SPARK_MS;
    if (age >= 1) sparks.delete(spark);
    else disc(`rgba(255, 236, 179, ${0.8 * (1 - age)})`, spark, spark.size * (0.3 + 0.7 * age));
  }
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  for (const { from, to } of sticks) {
    disc("#ffffff22", from, 44);
    disc("#ffffff66", to, 20);
  }
}

function drawMap(isClear: (point: Point) => boolean): void {
  // The forest round the walls. The camera goes past them, so that no panel ever covers the avatar.
  for (let y = -168, odd = 0; y < 368; y += 16, odd = 10 - odd)
    for (let x = -200 + odd; x < 560; x += 20) disc((x * y) % 3 ? "#14261d" : "#182f22", { x, y }, 11);
  box("#6f9e58", 0, 0, WIDTH, HEIGHT);
  for (const { x, y, column, row } of CELLS) if ((column + row) % 2) box("#75a55d", x - 4, y - 4, 8, 8);
  for (const side of TEAMS) disc(`${COLORS[side]}55`, BASES[side], 19);
  for (const cell of cellsOf("~")) disc("#c9c48b", cell, 6.2);
  for (const cell of cellsOf("~")) disc("#4a9fc9", cell, 5.7);
  for (const cell of cellsOf("*")) disc("#24562f", cell, 5.7);
  for (const cell of cellsOf("*")) disc("#2f7039", cell, 3.6);

  fogPen.reset();
  fogPen.fillStyle = `${INK}99`;
  for (const cell of CELLS) if (!isClear(cell)) fogPen.fillRect(cell.column, cell.row, 1, 1);
  pen.drawImage(fog, 0, 0, WIDTH, HEIGHT);

  for (const { x, y, column, row } of cellsOf("#")) {
    box((column + row) % 2 ? "#6c7686" : "#737e8f", x - 4.05, y - 4.05, 8.1, 8.1);
    if (ROWS[row + 1]?.[column] !== "#") box("#3f4754", x - 4.05, y + 1.5, 8.1, 2.6);
  }
}

function drawUnit({ position, facing, entity }: Unit, label: string, outline: string): void {
  const { role, side, hp } = entity;
  const { x, y } = position;
  const size = { hero: 3.2, turret: 4.6, ward: 1.6 }[role];
  disc("#00000044", { x, y: y + 1.2 }, size + 0.8);
  if (role !== "ward") line(INK, position, facing, size + 2.4, size * 0.55);
  disc(outline, position, size + 0.6);
  disc(role === "turret" ? "#8d97a6" : COLORS[side], position, size);
  if (role !== "hero") disc(role === "turret" ? COLORS[side] : "#fff3b0", position, size / 2);
  if (role !== "hero") return;
  box(INK, x - 4.7, y - 7.4, 9.4, 2);
  for (let pip = 0; pip < FULL_HP; pip++)
    box(pip < hp ? COLORS[side] : "#39424e", x - 4.3 + pip * 3, y - 7, 2.6, 1.2);
  Object.assign(pen, { font: "bold 4px system-ui, sans-serif", textAlign: "center", fillStyle: "#fff" });
  pen.fillText(label, x, y - 8.6);
}

function box(color: string, x: number, y: number, width: number, height: number): void {
  pen.fillStyle = color;
  pen.fillRect(x, y, width, height);
}

function disc(color: string, { x, y }: Point, radius: number): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function line(color: string, { x, y }: Point, direction: Point, length: number, width: number): void {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, lineCap: "round" });
  pen.stroke(new Path2D(`M${x} ${y}l${direction.x * length} ${direction.y * length}`));
}
