// What the server and the page agree on. Distances are in units, and a tile is 8 units a side.

export const HERO_HP = 20;
export const SPRINT_PACE = 1.6;
export const DASH = { distance: 24, durationMs: 150, cooldownMs: 1200 };
export const SWORD = { range: 14, damage: 2, cooldownMs: 450 };

/** By the name of a Tiled object of class `monster`. `row` is its row in figures.png. */
export const MONSTERS: Record<
  string,
  { hp: number; speed: number; damage: number; loot: string; row: number }
> = {
  Slime: { hp: 6, speed: 14, damage: 1, loot: "coin", row: 2 },
  Skeleton: { hp: 8, speed: 24, damage: 2, loot: "coin", row: 3 },
  King: { hp: 24, speed: 20, damage: 4, loot: "gem", row: 4 },
};

/** A hero's or a party's name without stray spaces. Compare it in lower case. */
export const tidy = (name: string) =>
  name
    .normalize()
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, " ")
    .trim();
