import { BLOCK_CELLS } from "../map/grid.js";
import type { Cell } from "../math/geometry.js";
import { type Frontier, NO_CORRIDOR, NO_NODE } from "./frontier.js";
import type { Area, RegionGraph } from "./region-graph.js";

/** Among equally short ways, the one that heads straightest for the goal goes first. */
const TIE_BREAK_WEIGHT = 2 ** -16;
const EXPANSIONS_PER_STEP = 12;

/** For one goal: the next area on the way from each area that a search has led through. */
export type Signposts = Map<Area, Area>;

/** `interrupted` means that one of the ends was closed meanwhile. */
export type AreaVerdict = "joined" | "apart" | "interrupted";

/**
 * A* over areas from the start, in step with a flood from the goal. If there is no way, the side that is shut in
 * runs out first, whichever it is, and is labelled as a region. The search can be paused after any step, and
 * cells may change meanwhile. A graph has one search at a time.
 */
export class AreaSearch {
  readonly #graph: RegionGraph;
  readonly #start: Cell;
  readonly #goal: Cell;
  readonly #startArea: Area;
  readonly #goalArea: Area;
  readonly #signposts: Signposts;
  readonly #frontier: Frontier;
  /** By the frontier's node. */
  readonly #queued: Area[] = [];
  readonly #number: number;
  readonly #expanded: Area[] = [];
  readonly #floodQueue: Area[] = [];
  #floodIndex = 0;
  /** Expanded areas that have to be looked at again, since cells changed beside them. */
  readonly #changed: Area[] = [];
  #wasChanged = false;

  /** Both ends must be free nodes. A way that is found is added to `signposts`. */
  constructor(graph: RegionGraph, frontier: Frontier, start: Cell, goal: Cell, signposts: Signposts) {
    this.#graph = graph;
    this.#number = ++graph.searchCount;
    this.#start = start;
    this.#goal = goal;
    this.#startArea = graph.areaAt(start.x, start.y);
    this.#goalArea = graph.areaAt(goal.x, goal.y);
    this.#signposts = signposts;
    this.#frontier = frontier;
    frontier.clear();
    this.#offer(this.#startArea, NO_NODE, 0);
    this.#reach(this.#goalArea);
    graph.onChange = (area) => {
      this.#wasChanged = true;
      if (area.expandedBy === this.#number || area.floodedBy === this.#number) this.#changed.push(area);
    };
  }

  /** Returns the verdict once there is one. */
  step(): AreaVerdict | undefined {
    const verdict = this.#takeUpChanges() ?? this.#expand() ?? this.#flood();
    this.#graph.expansions += EXPANSIONS_PER_STEP;
    if (verdict) this.#graph.onChange = undefined;
    return verdict;
  }

  #takeUpChanges(): AreaVerdict | undefined {
    if (!this.#wasChanged) return undefined;
    this.#wasChanged = false;
    const graph = this.#graph;
    const [start, goal] = [this.#start, this.#goal];
    if (!graph.isFree(start.x, start.y) || !graph.isFree(goal.x, goal.y)) return "interrupted";
    // Starting over might never end beside a busy door. Going on can only take in too much, so "apart" stays true.
    this.#offer(graph.areaAt(start.x, start.y), NO_NODE, 0);
    this.#reach(graph.areaAt(goal.x, goal.y));
    for (const area of this.#changed.splice(0)) {
      if (area.stale) continue;
      if (area.floodedBy === this.#number) this.#floodQueue.push(area);
      const node = area.expandedBy === this.#number ? this.#queued.lastIndexOf(area) : NO_NODE;
      if (node !== NO_NODE) this.#offerNeighbours(node);
    }
    return undefined;
  }

  #expand(): AreaVerdict | undefined {
    const node = this.#frontier.takeBest();
    if (node === NO_NODE) return this.#shutIn(this.#expanded);
    const area = this.#queued[node];
    if (area.stale) return undefined;
    const goalArea = this.#goalArea.stale ? this.#graph.areaAt(this.#goal.x, this.#goal.y) : this.#goalArea;
    if (area === goalArea || this.#signposts.has(area)) return this.#putUpSignposts(node);
    area.expandedBy = this.#number;
    this.#expanded.push(area);
    this.#offerNeighbours(node);
    return undefined;
  }

  #flood(): AreaVerdict | undefined {
    // Once the two have met there is a way, and only A* has to go on.
    const area = this.#floodQueue[this.#floodIndex];
    if (area && area.expandedBy === this.#number && !area.stale) return undefined;
    if (!area)
      return this.#graph.areaAt(this.#start.x, this.#start.y).floodedBy === this.#number
        ? undefined
        : this.#shutIn(this.#floodQueue);
    this.#floodIndex++;
    if (!area.stale) for (const next of this.#graph.neighboursOf(area)) this.#reach(next);
    return undefined;
  }

  #reach(area: Area): void {
    if (area.floodedBy === this.#number) return;
    area.floodedBy = this.#number;
    this.#floodQueue.push(area);
  }

  #offerNeighbours(node: number): void {
    const cost = this.#frontier.cost[node] + BLOCK_CELLS;
    for (const next of this.#graph.neighboursOf(this.#queued[node])) this.#offer(next, node, cost);
  }

  #offer(area: Area, parent: number, cost: number): void {
    const across = Math.abs(area.left - this.#goalArea.left);
    const down = Math.abs(area.top - this.#goalArea.top);
    const key = cost + across + down + Math.sqrt(across * across + down * down) * TIE_BREAK_WEIGHT;
    // The frontier tells nodes apart by two coordinates, for which the halves of the id serve.
    if (this.#frontier.offer(area.id & 0xffff, area.id >>> 16, parent, cost, 0, NO_CORRIDOR, key))
      this.#queued.push(area);
  }

  #putUpSignposts(lastNode: number): AreaVerdict {
    const { parent } = this.#frontier;
    for (let node = lastNode; parent[node] !== NO_NODE; node = parent[node]) {
      this.#signposts.set(this.#queued[parent[node]], this.#queued[node]);
    }
    // The start's block may have been built anew.
    let first = lastNode;
    while (parent[first] !== NO_NODE) first = parent[first];
    const startArea = this.#graph.areaAt(this.#start.x, this.#start.y);
    const next = this.#signposts.get(this.#queued[first]);
    if (next) this.#signposts.set(startArea, next);
    return "joined";
  }

  #shutIn(areas: readonly Area[]): AreaVerdict {
    this.#graph.label(areas);
    return "apart";
  }
}
