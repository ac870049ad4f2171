import { type Correction, GRID_SIZE, type Player, type Point } from "../../client/index.js";
import { interestBlockOf } from "../scene/sight.js";
import { byId, setText } from "./dom.js";

const RATE_WINDOW_MS = 2000;

interface TrafficSample {
  readonly atMs: number;
  readonly received: number;
  readonly sent: number;
}

/** The debug overlay's figures, and the controls that make the network worse. */
export class DebugPanel {
  readonly #panel = byId("debug");
  readonly #latency = byId<HTMLInputElement>("latency");
  readonly #jitter = byId<HTMLInputElement>("jitter");
  #player: Player | undefined;
  #samples: TrafficSample[] = [];
  #counts = { corrections: 0, refusals: 0 };

  constructor() {
    const toggle = byId("debug-toggle");
    toggle.addEventListener("click", () => {
      this.#panel.hidden = this.open;
      toggle.setAttribute("aria-pressed", String(this.open));
    });
    for (const slider of [this.#latency, this.#jitter])
      slider.addEventListener("input", () => this.#applyNetwork());
    this.#applyNetwork();
  }

  get open(): boolean {
    return !this.#panel.hidden;
  }

  watch(player: Player): void {
    this.#player = player;
    this.#samples = [];
    player.on("correction", (correction) => {
      if (!isByPortal(player, correction)) this.#counts.corrections++;
    });
    player.on("refusal", () => this.#counts.refusals++);
    this.#applyNetwork();
  }

  refresh(player: Player): void {
    const { debug } = player;
    const latest = { atMs: performance.now(), received: debug.bytesReceived, sent: debug.bytesSent };
    this.#samples = [...this.#samples.filter(({ atMs }) => latest.atMs - atMs <= RATE_WINDOW_MS), latest];
    const [first] = this.#samples;
    const seconds = (latest.atMs - first.atMs) / 1000 || 1;
    const block = interestBlockOf(player);
    const figures = {
      predicted: positionText(player.position),
      server: positionText(debug.serverPosition),
      block: `${block.x}, ${block.y}`,
      "round-trip": `${Math.round(debug.roundTripMs)} ms`,
      received: rateText((latest.received - first.received) / seconds),
      sent: rateText((latest.sent - first.sent) / seconds),
      ...this.#counts,
    };
    for (const [id, figure] of Object.entries(figures)) setText(byId(id), String(figure));
  }

  #applyNetwork(): void {
    const roundTripMs = this.#latency.valueAsNumber;
    const jitterMs = this.#jitter.valueAsNumber;
    setText(byId("latency-value"), `${roundTripMs} ms`);
    setText(byId("jitter-value"), `±${jitterMs} ms`);
    this.#player?.debug.simulateNetwork(roundTripMs || jitterMs ? { roundTripMs, jitterMs } : undefined);
  }
}

/** A portal stops the avatar or sends it across the map, which is no mistake of the prediction's. */
export function isByPortal(player: Player, { from, to, teleported }: Correction): boolean {
  // The avatar has walked on until it heard of it.
  const overshootUnits = GRID_SIZE + (player.speed * player.pace * player.debug.roundTripMs) / 1000;
  return teleported ? isNearPortal(player, from, overshootUnits) : isNearPortal(player, to, 0);
}

function isNearPortal({ map }: Player, point: Point, withinUnits: number): boolean {
  const away = (units: number, first: number, cells: number): number =>
    Math.max(first * GRID_SIZE - units, units - (first + cells) * GRID_SIZE);
  return map.portals.some(
    ({ x, y, width, height }) => Math.max(away(point.x, x, width), away(point.y, y, height)) <= withinUnits,
  );
}

/** In cells, like every other position on the page. */
function positionText({ x, y }: Point): string {
  return `${(x / GRID_SIZE).toFixed(1)}, ${(y / GRID_SIZE).toFixed(1)}`;
}

function rateText(bytesPerSecond: number): string {
  return bytesPerSecond < 1000
    ? `${Math.round(bytesPerSecond)} B/s`
    : `${(bytesPerSecond / 1000).toFixed(1)} kB/s`;
}
