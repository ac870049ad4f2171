export type Rgb = readonly [number, number, number];

export interface Masonry {
  readonly top: string;
  readonly rim: string;
  readonly face: string;
  readonly joint: string;
}

/** How a map is dressed. A client gets only walls and portals, so all of this is decoration. */
export interface Theme {
  /** Ground blends between the first two, with patches of the third. */
  readonly ground: readonly [Rgb, Rgb, Rgb];
  /** The ground under and beside walls. */
  readonly shade: Rgb;
  readonly tuft: string;
  readonly blossoms: readonly string[];
  readonly masonry: Masonry;
  /** What thick walls are: trees of these hues, or rock when there are none. */
  readonly treeHues: readonly number[];
}

const MEADOW: Theme = {
  ground: [
    [158, 203, 112],
    [122, 181, 104],
    [218, 208, 148],
  ],
  shade: [30, 78, 66],
  tuft: "#3f86525c",
  blossoms: ["#fffdf0", "#ffe27a", "#ffc2d1"],
  masonry: { top: "#e6dcc6", rim: "#fff8e6", face: "#a3937f", joint: "#5c4d4252" },
  treeHues: [142, 152, 128, 158, 136, 148, 112, 146],
};

const WOODS: Theme = {
  ground: [
    [124, 168, 98],
    [84, 142, 96],
    [176, 158, 106],
  ],
  shade: [18, 54, 54],
  tuft: "#235c4566",
  blossoms: ["#ffd98a", "#ff9d6e", "#d9ccff"],
  masonry: { top: "#b9c2b0", rim: "#dfe6d3", face: "#6f7d74", joint: "#26352f59" },
  treeHues: [160, 168, 150, 172, 28, 156, 164, 40],
};

const CAVERN: Theme = {
  ground: [
    [112, 108, 148],
    [86, 88, 130],
    [92, 140, 152],
  ],
  shade: [22, 20, 44],
  tuft: "#26244859",
  blossoms: ["#8ff3ff", "#d5a8ff", "#9dffd6"],
  masonry: { top: "#25233f", rim: "#5b568c", face: "#403b68", joint: "#14122b73" },
  treeHues: [],
};

export function themeOf(mapName: string): Theme {
  if (/cave|dungeon|mine|crypt|maze/i.test(mapName)) return CAVERN;
  return /forest|wood|swamp|jungle/i.test(mapName) ? WOODS : MEADOW;
}

export const INK = "#14211f";
export const GOLD = "#ffcf5c";
export const CYAN = "#6fe3ff";
export const RED = "#ff6b6b";
export const VIOLET = "#c9a6ff";

export function cssColor([red, green, blue]: Rgb): string {
  return `rgb(${red} ${green} ${blue})`;
}

export function mix(from: Rgb, to: Rgb, share: number): Rgb {
  const channel = (index: number): number => from[index] + (to[index] - from[index]) * share;
  return [channel(0), channel(1), channel(2)];
}
