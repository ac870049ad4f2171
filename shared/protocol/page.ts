// What the page at `/` and its server say to each other. None of it is for games.

/** A message with the player's new name, which only the rooms of `truestep serve` listen for. */
export const RENAME_MESSAGE = "truestep:rename";

/** A join option of the page's, which the rooms of `truestep serve` copy to the entity. */
export interface PageFields {
  /** A u16 from which the figure's colours follow. */
  readonly pageLook?: number;
}

export const LOOK_COUNT = 2 ** 16;

/** The answer to `GET /page.json?map=…&map=…`. */
export interface PageFacts {
  readonly maxNameLength: number;
  /** Those of the maps asked about that no process serves. */
  readonly missingMaps: readonly string[];
}
