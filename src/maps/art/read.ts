import type { ArtManifest } from "../../../shared/art/manifest.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import type { LoadedMap, Picture } from "../loaded-map.js";
import { MapError } from "../map-error.js";
import { condensed } from "../warnings.js";
import { hashOf, type ImageFile, ImageReader, NoArt } from "./images.js";
import { Painter } from "./painter.js";

/** All of a map that may be served. */
export interface Art {
  readonly manifest: ArtManifest;
  readonly chunks: ReadonlyMap<string, Uint8Array>;
  readonly images: ReadonlyMap<string, ImageFile>;
}

export interface ArtReading {
  readonly art?: Art;
  /** Why there is none, in words that anyone may read. */
  readonly why?: string;
  /** The missing or damaged file that keeps it from being shown. For the map's maker. */
  readonly fault?: string;
  /** For the map's maker. They may name folders. */
  readonly warnings: readonly string[];
  /** The images that the picture needs, whether or not they are there. */
  readonly files: readonly string[];
}

/** Reads the picture of a map that `loadMap` returned. One that has none is still a map, so nothing is thrown. */
export function readArt(map: GameMap, imagesByFile = new Map<string, ImageFile>()): ArtReading {
  const images = new ImageReader(imagesByFile);
  const warnings: string[] = [];
  const { pictures } = map as Partial<LoadedMap>;
  try {
    if (!pictures) throw new NoArt("it was not loaded from a Tiled or LDtk file");
    const art = paint(map, pictures(), images, warnings);
    const faults = [...images.damaged].map((file) => `${file}: the image is damaged or cut short`);
    return { art, fault: faults[0], warnings: condensed([...faults, ...warnings]), files: [...images.files] };
  } catch (error) {
    if (!(error instanceof NoArt || error instanceof MapError)) throw error;
    const why = error instanceof NoArt ? error.message : "one of its files can no longer be read";
    const fault = error instanceof NoArt ? (error.cause as Error | undefined) : error;
    return {
      why,
      fault: fault?.message,
      warnings: fault ? [`it is shown without art: ${fault.message}`] : [],
      files: [...images.files],
    };
  }
}

function paint(map: GameMap, pictures: Iterable<Picture>, images: ImageReader, warnings: string[]): Art {
  const painter = new Painter(map, images, warnings);
  for (const picture of pictures) painter.add(picture);
  if (images.fault) throw images.fault;
  if (images.files.size === 0) throw new NoArt("none of its visible layers has an image");
  const { described, chunks } = painter.finish();
  const version = hashOf([JSON.stringify(described), ...[...chunks].flat()]);
  return { manifest: { version, ...described }, chunks, images: images.byId };
}
