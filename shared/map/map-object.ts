import type { Point } from "../math/geometry.js";

/** A custom property. One of a class type holds its members, and a list holds its items. */
export type PropertyValue = string | number | boolean | Properties | readonly PropertyValue[];

export interface Properties {
  readonly [name: string]: PropertyValue;
}

/** Something placed on a map for the game's own use. `x`, `y`, `width` and `height` are its bounds, in units. */
export interface MapObject {
  readonly id: number;
  readonly name: string;
  readonly class: string;
  /** The name of its layer. */
  readonly layer: string;
  /** In a world, the name of its part. Ids are unique only within that. */
  readonly part?: string;
  /** Of an LDtk entity: its id, which lasts through edits, and its tags. */
  readonly iid?: string;
  readonly tags?: readonly string[];
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly properties: Properties;
  /** Whether its shape covers a point. Always false for a point or a line. */
  contains(point: Point): boolean;
}
