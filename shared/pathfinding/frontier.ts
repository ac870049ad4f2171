const INITIAL_NODES = 1 << 10;
/** Arrays that grew beyond this are dropped after the search, so one huge search pins no memory. */
const RETAINED_NODES = 1 << 16;
const SLOTS_PER_NODE = 2;

export const NO_NODE = -1;
export const NO_CORRIDOR = 0;
const NO_SLOT = -1;

/**
 * The nodes of one search: a tree of turning points, a hash table of the cheapest node at each cell, and a
 * heap of those still to expand. Its size follows the search, not the map, so all grids can share one.
 */
export class Frontier {
  private nodeCount = 0;
  x = new Int32Array(INITIAL_NODES);
  y = new Int32Array(INITIAL_NODES);
  parent = new Int32Array(INITIAL_NODES);
  cost = new Float64Array(INITIAL_NODES);
  /** The ways in which the search goes on from the node, a bit for each. */
  exits = new Int32Array(INITIAL_NODES);
  /** If a corridor led here from the parent: its steps times 4, plus the direction of the last one. */
  corridor = new Int32Array(INITIAL_NODES);
  /** `NO_SLOT` once a cheaper node has taken the cell. */
  private slotOfNode = new Int32Array(INITIAL_NODES);
  private nodeInSlot = new Int32Array(INITIAL_NODES * SLOTS_PER_NODE).fill(NO_NODE);
  private heapNodes = new Int32Array(INITIAL_NODES);
  private heapKeys = new Float64Array(INITIAL_NODES);
  private heapSize = 0;

  clear(): void {
    const { nodeCount, nodeInSlot, slotOfNode } = this;
    for (let node = 0; node < nodeCount; node++) {
      if (slotOfNode[node] !== NO_SLOT) nodeInSlot[slotOfNode[node]] = NO_NODE;
    }
    this.nodeCount = 0;
    this.heapSize = 0;
    if (this.x.length > RETAINED_NODES) this.resize(RETAINED_NODES);
  }

  /** Queues a node by `key`, unless its cell has been reached as cheaply. Returns whether it did. */
  offer(
    x: number,
    y: number,
    parent: number,
    cost: number,
    exits: number,
    corridor: number,
    key: number,
  ): boolean {
    if (this.nodeCount === this.x.length) this.resize(this.nodeCount * 2);
    const slot = this.slotFor(x, y);
    const rival = this.nodeInSlot[slot];
    if (rival !== NO_NODE) {
      if (this.cost[rival] <= cost) return false;
      this.slotOfNode[rival] = NO_SLOT;
    }
    const node = this.nodeCount++;
    this.x[node] = x;
    this.y[node] = y;
    this.parent[node] = parent;
    this.corridor[node] = corridor;
    this.cost[node] = cost;
    this.exits[node] = exits;
    this.slotOfNode[node] = slot;
    this.nodeInSlot[slot] = node;
    this.siftUp(this.heapSize++, node, key);
    return true;
  }

  /** Takes the queued node with the lowest key, or gives `NO_NODE`. */
  takeBest(): number {
    const { heapNodes, heapKeys } = this;
    while (this.heapSize > 0) {
      const best = heapNodes[0];
      const size = --this.heapSize;
      // Sinking the hole to a leaf first saves a hard-to-predict comparison on every level.
      let hole = 0;
      for (let child = 1; child < size; child = 2 * hole + 1) {
        child += +(heapKeys[child + 1] < heapKeys[child]);
        heapKeys[hole] = heapKeys[child];
        heapNodes[hole] = heapNodes[child];
        hole = child;
      }
      if (hole < size) this.siftUp(hole, heapNodes[size], heapKeys[size]);
      if (this.slotOfNode[best] !== NO_SLOT) return best;
    }
    return NO_NODE;
  }

  private siftUp(start: number, node: number, key: number): void {
    const { heapNodes, heapKeys } = this;
    let hole = start;
    while (hole > 0) {
      const above = (hole - 1) >> 1;
      if (heapKeys[above] < key) break;
      heapKeys[hole] = heapKeys[above];
      heapNodes[hole] = heapNodes[above];
      hole = above;
    }
    heapKeys[hole] = key;
    heapNodes[hole] = node;
  }

  /** The slot that holds the cell's node, or else the empty one where it belongs. */
  private slotFor(x: number, y: number): number {
    const { nodeInSlot } = this;
    const mask = nodeInSlot.length - 1;
    let slot = Math.imul((y << 16) ^ x, 0x9e3779b1) >>> Math.clz32(mask);
    for (; ; slot = (slot + 1) & mask) {
      const node = nodeInSlot[slot];
      if (node === NO_NODE) return slot;
      if (this.x[node] === x && this.y[node] === y) return slot;
    }
  }

  private resize(capacity: number): void {
    const { nodeCount, slotOfNode: oldSlots } = this;
    const moved = <T extends Int32Array | Float64Array>(from: T, to: T): T => {
      to.set(from.subarray(0, nodeCount));
      return to;
    };
    this.x = moved(this.x, new Int32Array(capacity));
    this.y = moved(this.y, new Int32Array(capacity));
    this.parent = moved(this.parent, new Int32Array(capacity));
    this.cost = moved(this.cost, new Float64Array(capacity));
    this.exits = moved(this.exits, new Int32Array(capacity));
    this.corridor = moved(this.corridor, new Int32Array(capacity));
    this.heapNodes = moved(this.heapNodes, new Int32Array(capacity));
    this.heapKeys = moved(this.heapKeys, new Float64Array(capacity));
    this.slotOfNode = new Int32Array(capacity).fill(NO_SLOT);
    this.nodeInSlot = new Int32Array(capacity * SLOTS_PER_NODE).fill(NO_NODE);
    for (let node = 0; node < nodeCount; node++) {
      if (oldSlots[node] === NO_SLOT) continue;
      const slot = this.slotFor(this.x[node], this.y[node]);
      this.slotOfNode[node] = slot;
      this.nodeInSlot[slot] = node;
    }
  }
}
