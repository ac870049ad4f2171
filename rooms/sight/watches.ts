import type { Member } from "./member.js";
import { Timeline } from "./timeline.js";

interface EndedWatch<M> {
  readonly viewer: M;
  readonly target: M;
  readonly tick: number;
}

/** Who watches whom. A watch that has ended is kept for as far back as `seenBy` looks. */
export class Watches<M extends Member> {
  readonly #ended: EndedWatch<M>[] = [];

  /** Returns whether that is a change. */
  set(viewer: M, target: M, watching: boolean, tick: number, oldestTick: number): boolean {
    let watch = viewer.watches?.get(target);
    if (watching === (watch?.now ?? false)) return false;
    if (!watch) {
      watch = new Timeline(false);
      viewer.watches ??= new Map();
      viewer.watches.set(target, watch);
      target.watchers ??= new Set();
      target.watchers.add(viewer);
    }
    watch.set(watching, tick, oldestTick);
    if (!watching) this.#ended.push({ viewer, target, tick });
    return true;
  }

  remove(member: M): void {
    for (const target of member.watches?.keys() ?? []) forget(member, target);
    for (const viewer of member.watchers ?? []) forget(viewer, member);
  }

  forgetEnded(oldestTick: number): void {
    while (this.#ended[0]?.tick < oldestTick) {
      const { viewer, target } = this.#ended.shift() as EndedWatch<M>;
      if (viewer.watches?.get(target)?.wasAlways(false, oldestTick)) forget(viewer, target);
    }
  }
}

function forget<M extends Member>(viewer: M, target: M): void {
  viewer.watches?.delete(target);
  if (viewer.watches?.size === 0) viewer.watches = undefined;
  target.watchers?.delete(viewer);
}
