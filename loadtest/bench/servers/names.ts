/** "ours" is Truestep as shipped, and "ours-every-tick" the same without overload handling. */
export const SERVERS = ["ours", "ours-every-tick", "baseline", "floor", "floor-wire"] as const;
export type ServerName = (typeof SERVERS)[number];

/** A floor has no state to decode. */
export function isFloor(server: ServerName): boolean {
  return server === "floor" || server === "floor-wire";
}
