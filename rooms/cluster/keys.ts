/** A hash, by process: a number that it raises every second. One that has gone down shows that Redis lost writes. */
export const HEARTBEATS_KEY = "truestep:heartbeats";
/** A hash, by process: its `Catalog` as JSON. */
export const CATALOGS_KEY = "truestep:catalogs";
/** A hash, by process: a number that changes with its catalog, so that the others know when to read that again. */
export const CATALOG_REVISIONS_KEY = "truestep:catalog-revisions";

/** A hash, by place: the process's rooms there, as JSON. */
export function roomIndexKey(processId: string): string {
  return `truestep:room-index:${processId}`;
}

/** A hash whose fields are places where another process has found a duplicate of one of this process's rooms. */
export function checkRequestsKey(processId: string): string {
  return `truestep:room-checks:${processId}`;
}

/** Where a process hears the ids of players who are being deleted. */
export function deletionTopic(processId: string): string {
  return `truestep:deletions:${processId}`;
}

/** Where a process answers for its players. Every release subscribes to it, so it shows who is connected. */
export function leaseTopic(processId: string): string {
  return `truestep:roster:${processId}`;
}

/** Where a process is asked to open rooms. */
export function roomTopic(processId: string): string {
  return `truestep:rooms:${processId}`;
}
