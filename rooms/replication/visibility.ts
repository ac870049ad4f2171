import type { Aoi } from "../sight/aoi.js";
import type { Replica } from "./replica.js";
import { Timeline } from "./timeline.js";

interface EndedWatch {
  readonly viewer: Replica;
  readonly target: Replica;
  readonly tick: number;
}

/** Who is hidden and who watches whom, now and for as far back as `seenBy` looks. */
export class Visibility {
  readonly #aoi: Aoi<Replica>;
  readonly #keptTicks: number;
  readonly #nextPatchTick: () => number;
  readonly #endedWatches: EndedWatch[] = [];

  constructor(aoi: Aoi<Replica>, keptTicks: number, nextPatchTick: () => number) {
    this.#aoi = aoi;
    this.#keptTicks = keptTicks;
    this.#nextPatchTick = nextPatchTick;
  }

  setHidden(replica: Replica, hidden: boolean): void {
    if (hidden === replica.nextHidden) return;
    this.#aoi.setHidden(replica, hidden);
    replica.hiding ??= new Timeline();
    this.#set(replica.hiding, hidden);
  }

  setWatching(viewer: Replica, target: Replica, watching: boolean): void {
    let watch = viewer.watches?.get(target);
    if (watching === (watch?.on ?? false)) return;
    if (!watch) {
      watch = new Timeline();
      viewer.watches ??= new Map();
      viewer.watches.set(target, watch);
      target.watchers ??= new Set();
      target.watchers.add(viewer);
    }
    this.#set(watch, watching);
    if (!watching) this.#endedWatches.push({ viewer, target, tick: this.#nextPatchTick() });
  }

  remove(replica: Replica): void {
    for (const target of replica.watches?.keys() ?? []) forgetWatch(replica, target);
    for (const viewer of replica.watchers ?? []) forgetWatch(viewer, replica);
  }

  /** Call once a tick. */
  forgetEndedWatches(): void {
    const oldestTick = this.#nextPatchTick() - this.#keptTicks;
    while (this.#endedWatches[0]?.tick < oldestTick) {
      const { viewer, target } = this.#endedWatches.shift() as EndedWatch;
      if (!viewer.watches?.get(target)?.was(true, oldestTick, Number.POSITIVE_INFINITY))
        forgetWatch(viewer, target);
    }
  }

  #set(timeline: Timeline, on: boolean): void {
    const tick = this.#nextPatchTick();
    timeline.set(on, tick, tick - this.#keptTicks);
  }
}

function forgetWatch(viewer: Replica, target: Replica): void {
  viewer.watches?.delete(target);
  if (viewer.watches?.size === 0) viewer.watches = undefined;
  target.watchers?.delete(viewer);
}
