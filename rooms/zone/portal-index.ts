import type { Portal } from "../../shared/map/game-map.js";

const BUCKET_BITS = 4;

function bucketKey(bucketX: number, bucketY: number): number {
  return (bucketY << 16) | (bucketX & 0xffff);
}

/** Finds the portal on a cell without looking at every portal of the map. */
export class PortalIndex {
  readonly #buckets = new Map<number, Portal[]>();

  constructor(portals: readonly Portal[]) {
    for (const portal of portals) {
      for (let y = portal.y >> BUCKET_BITS; y <= (portal.y + portal.height - 1) >> BUCKET_BITS; y++) {
        for (let x = portal.x >> BUCKET_BITS; x <= (portal.x + portal.width - 1) >> BUCKET_BITS; x++) {
          const key = bucketKey(x, y);
          this.#buckets.set(key, [...(this.#buckets.get(key) ?? []), portal]);
        }
      }
    }
  }

  at(x: number, y: number): Portal | undefined {
    return this.#buckets
      .get(bucketKey(x >> BUCKET_BITS, y >> BUCKET_BITS))
      ?.find(
        (portal) =>
          x >= portal.x && x < portal.x + portal.width && y >= portal.y && y < portal.y + portal.height,
      );
  }
}
