import { cellCenter, GRID_SIZE, type Other, type Player, type Point } from "truestep/client";
import type { Fields } from "./room.js";
import { BASES, FULL_HP, ROWS } from "./rules.js";

export interface Stick {
  readonly from: Point;
  readonly aims: boolean;
  to: Point;
}

const COLORS = { blue: "#58b4ff", red: "#ff6b5e" };
const INK = "#0d141c";
const SPARK_MS = 300;
const CELLS = ROWS.flatMap((row, y) =>
  [...row].map((sign, x) => ({ sign, column: x, row: y, ...cellCenter(x, y) })),
);

/** Draws in the world's own units, with the camera on the player, or on whoever has shot them. */
export class View {
  readonly #pen: CanvasRenderingContext2D;
  /** A pixel for each cell. Scaling it up softens its edges. */
  readonly #fog = Object.assign(document.createElement("canvas"), {
    width: ROWS[0].length,
    height: ROWS.length,
  });
  #sparks: (Point & { atMs: number; size: number })[] = [];
  #camera: Point = { x: 0, y: 0 };
  #pxPerUnit = 1;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly player: Player<Fields>,
  ) {
    this.#pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    player.on("shotEnd", ({ position, why }) => {
      if (why === "hit" || why === "wall")
        this.#sparks.push({ ...position, atMs: performance.now(), size: why === "hit" ? 8 : 3 });
    });
  }

  /** The way from the avatar to a point on the screen. */
  fromAvatar({ x, y }: Point): Point {
    const { position } = this.player;
    return {
      x: this.#camera.x + (x - innerWidth / 2) / this.#pxPerUnit - position.x,
      y: this.#camera.y + (y - innerHeight / 2) / this.#pxPerUnit - position.y,
    };
  }

  draw(sticks: readonly Stick[]): void {
    const { canvas, player } = this;
    const pen = this.#pen;
    const [width, height] = [innerWidth, innerHeight].map((px) => Math.round(px * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#camera = (player.viewingFrom ?? player).position;
    this.#pxPerUnit = Math.min(innerWidth, innerHeight) / 150;
    const scale = this.#pxPerUnit * devicePixelRatio;
    pen.resetTransform();
    this.#box(INK, 0, 0, width, height);
    pen.setTransform(
      scale,
      0,
      0,
      scale,
      width / 2 - this.#camera.x * scale,
      height / 2 - this.#camera.y * scale,
    );
    const { eyes } = player;
    const isClear = (point: Point) => player.canSee(point, eyes);
    this.#drawGround();
    this.#drawFog(isClear);
    this.#drawWalls();
    // The room also sends those who are about to come out of the fog.
    for (const other of player.others.values())
      if (isClear(other.position)) this.#drawUnit(other, other.name);
    if (player.entity.hp > 0) this.#drawUnit(player, "You");
    for (const { position, direction, radius, friendly } of player.shots.values()) {
      this.#line(friendly ? "#bfe6ff66" : "#ffb34766", position, direction, -7, radius * 1.4);
      this.#disc(friendly ? "#eaf7ff" : "#ffc866", position, radius * 1.2);
    }
    this.#sparks = this.#sparks.filter(({ atMs }) => performance.now() - atMs < SPARK_MS);
    for (const spark of this.#sparks) {
      const age = (performance.now() - spark.atMs) / SPARK_MS;
      this.#disc(`rgba(255, 236, 179, ${0.8 * (1 - age)})`, spark, spark.size * (0.3 + 0.7 * age));
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    for (const { from, to } of sticks) {
      this.#disc("#ffffff22", from, 44);
      this.#disc("#ffffff66", to, 20);
    }
  }

  #drawGround(): void {
    // The forest round the walls. The camera goes past them, so that no panel ever covers the avatar.
    for (let y = -168, odd = 0; y < 368; y += 16, odd = 10 - odd)
      for (let x = -200 + odd; x < 560; x += 20)
        this.#disc((x * y) % 3 ? "#14261d" : "#182f22", { x, y }, 11);
    this.#box("#6f9e58", 0, 0, ROWS[0].length * GRID_SIZE, ROWS.length * GRID_SIZE);
    for (const { x, y, column, row } of CELLS)
      if ((column + row) % 2) this.#box("#75a55d", x - 4, y - 4, 8, 8);
    for (const side of ["blue", "red"] as const) this.#disc(`${COLORS[side]}55`, BASES[side], 19);
    for (const [sign, color, radius] of [
      ["~", "#c9c48b", 6.2],
      ["~", "#4a9fc9", 5.7],
      ["*", "#24562f", 5.7],
      ["*", "#2f7039", 3.6],
    ] as const)
      for (const cell of CELLS) if (cell.sign === sign) this.#disc(color, cell, radius);
  }

  #drawFog(isClear: (point: Point) => boolean): void {
    const fog = this.#fog.getContext("2d") as CanvasRenderingContext2D;
    fog.reset();
    fog.fillStyle = `${INK}99`;
    for (const cell of CELLS) if (!isClear(cell)) fog.fillRect(cell.column, cell.row, 1, 1);
    this.#pen.drawImage(this.#fog, 0, 0, this.#fog.width * GRID_SIZE, this.#fog.height * GRID_SIZE);
  }

  #drawWalls(): void {
    for (const { sign, x, y, column, row } of CELLS) {
      if (sign !== "#") continue;
      this.#box((column + row) % 2 ? "#6c7686" : "#737e8f", x - 4.05, y - 4.05, 8.1, 8.1);
      if (ROWS[row + 1]?.[column] !== "#") this.#box("#3f4754", x - 4.05, y + 1.5, 8.1, 2.6);
    }
  }

  #drawUnit(
    { position, facing, entity }: Pick<Other<Fields>, "position" | "facing" | "entity">,
    label: string,
  ): void {
    const { role, side, hp } = entity;
    const { x, y } = position;
    const size = { hero: 3.2, turret: 4.6, ward: 1.6 }[role];
    this.#disc("#00000044", { x, y: y + 1.2 }, size + 0.8);
    if (role !== "ward") this.#line(INK, position, facing, size + 2.4, size * 0.55);
    this.#disc(entity === this.player.entity ? "#fff" : INK, position, size + 0.6);
    this.#disc(role === "turret" ? "#8d97a6" : COLORS[side], position, size);
    if (role !== "hero") {
      this.#disc(role === "turret" ? COLORS[side] : "#fff3b0", position, size / 2);
      return;
    }
    this.#box(INK, x - 4.7, y - 7.4, 9.4, 2);
    for (let pip = 0; pip < FULL_HP; pip++)
      this.#box(pip < hp ? COLORS[side] : "#39424e", x - 4.3 + pip * 3, y - 7, 2.6, 1.2);
    Object.assign(this.#pen, {
      font: "bold 4px system-ui, sans-serif",
      textAlign: "center",
      fillStyle: "#fff",
    });
    this.#pen.fillText(label, x, y - 8.6);
  }

  #box(color: string, x: number, y: number, width: number, height: number): void {
    this.#pen.fillStyle = color;
    this.#pen.fillRect(x, y, width, height);
  }

  #disc(color: string, { x, y }: Point, radius: number): void {
    this.#pen.fillStyle = color;
    this.#pen.beginPath();
    this.#pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.#pen.fill();
  }

  #line(color: string, { x, y }: Point, direction: Point, length: number, width: number): void {
    Object.assign(this.#pen, { strokeStyle: color, lineWidth: width, lineCap: "round" });
    this.#pen.stroke(new Path2D(`M${x} ${y}l${direction.x * length} ${direction.y * length}`));
  }
}
