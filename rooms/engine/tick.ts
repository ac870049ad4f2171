import type { Zone } from "../zone/zone.js";

/** A zone, with its clients' sessions unless it is run without any. */
export interface Ticking {
  readonly zone: Zone;
  readonly time?: { readonly patchIntervalTicks: number };
  judgeRequests?(): void;
  queueReplies?(): void;
  queueShots?(): void;
}

/** One tick of a room. A room that is late runs several before it sends anything. */
export function runTick(room: Ticking): void {
  const { zone } = room;
  room.judgeRequests?.();
  zone.shots?.beforeMove();
  zone.move();
  zone.shots?.afterMove();
  zone.endTimedRoots();
  zone.reportMovement();
  zone.followers?.report();
  zone.shots?.fly();
  zone.runGame();
  zone.planRoutes();
}

/** Tells clients what the ticks have changed, in one write each. Under load a patch may wait, unless a reply takes it along. */
export function sendTick(room: Ticking): void {
  const { zone } = room;
  const { visibility, replicator } = zone;
  zone.showLegs();
  visibility.commit();
  replicator.encodeChanges();
  room.queueReplies?.();
  const patches = replicator.buildPatches();
  room.queueShots?.();
  replicator.deliver(patches, room.time?.patchIntervalTicks ?? 1);
}
