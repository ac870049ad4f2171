import { type ArtChunk, decodeChunk } from "../../../shared/art/chunk.js";
import type { ArtAnswer, ArtManifest } from "../../../shared/art/manifest.js";
import type { Cell } from "../../client/index.js";

const RETRY_MS = 1000;
const MOST_TRIES = 5;
/** A map of many small images would otherwise use up the requests that an address may make at once. */
const IMAGES_AT_ONCE = 4;

/** Tries again while the server is busy or away. Paths are relative, for a proxy's prefix. */
async function download(path: string): Promise<Response> {
  for (let tries = 1; ; tries++) {
    const response = await fetch(`art/${path}`).catch(() => undefined);
    if (response?.ok) return response;
    const passing = !response || response.status === 429 || response.status >= 500;
    if (!passing || tries === MOST_TRIES) {
      throw new Error(response ? `the server answered ${response.status}` : "the server did not answer");
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export async function downloadManifest(mapName: string): Promise<ArtAnswer> {
  return (await download(`map?${new URLSearchParams({ name: mapName })}`)).json();
}

export async function downloadSpawns(mapName: string): Promise<Cell[]> {
  return (await download(`spawns?${new URLSearchParams({ name: mapName })}`)).json();
}

export async function downloadChunk({ version }: ArtManifest, key: string): Promise<ArtChunk> {
  return decodeChunk(new Uint8Array(await (await download(`chunks/${version}/${key}`)).arrayBuffer()));
}

/** Every image of a map, by id. */
export async function downloadImages({
  tilesets,
  sprites,
  layers,
}: ArtManifest): Promise<Map<string, ImageBitmap>> {
  const owners = [...tilesets, ...sprites.flatMap(({ frames }) => frames), ...layers];
  const waiting = new Set(owners.flatMap(({ image }) => image?.id ?? [])).values();
  const images = new Map<string, ImageBitmap>();
  const work = async (): Promise<void> => {
    for (const id of waiting) {
      const blob = await (await download(`images/${id}`)).blob();
      // The editor ignores colour profiles too.
      const image = await createImageBitmap(blob, { colorSpaceConversion: "none" }).catch(() => {
        throw new Error("one of its images is damaged");
      });
      images.set(id, image);
    }
  };
  await Promise.all(Array.from({ length: IMAGES_AT_ONCE }, work));
  return images;
}
