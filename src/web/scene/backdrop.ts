import type { Cell, MapInfo } from "../../client/index.js";
import { ArtScenery } from "../art/art-scenery.js";
import { downloadManifest, downloadSpawns } from "../art/download.js";
import { type Camera, TOP_DOWN } from "./camera.js";
import { PlainScenery } from "./plain-scenery.js";
import type { Scenery } from "./scenery.js";

/** Art that takes longer than this to come is not waited for in the dark. */
const PATIENCE_MS = 1500;

/** Chooses how the player's map is drawn: from its art once that is here, and otherwise from its walls. */
export class Backdrop {
  /** Why the map is drawn without art. Empty if it has art, or may yet get it. */
  note = "";
  /** When the map that the player last arrived on could first be drawn. */
  shownAtMs = 0;
  readonly #camera: Camera;
  #map: MapInfo | undefined;
  #scenery: ArtScenery | PlainScenery | undefined;
  #spawns: { readonly map: MapInfo; cells: readonly Cell[] } | undefined;

  constructor(camera: Camera) {
    this.#camera = camera;
  }

  /** Undefined for a moment after arriving on a map. */
  get scenery(): Scenery | undefined {
    return this.#scenery;
  }

  get hasArt(): boolean {
    return this.#scenery instanceof ArtScenery;
  }

  /** Sent for when they are first asked for, since only the debug view needs them. */
  get spawns(): readonly Cell[] {
    const map = this.#map;
    if (map && this.#spawns?.map !== map) {
      const spawns = { map, cells: [] as readonly Cell[] };
      this.#spawns = spawns;
      downloadSpawns(map.name).then(
        (cells) => Object.assign(spawns, { cells }),
        () => {},
      );
    }
    return this.#spawns?.cells ?? [];
  }

  /** After a reload, the old art stays until the new can take its place. */
  show(map: MapInfo): void {
    const arrived = map.name !== this.#map?.name;
    this.#map = map;
    if (arrived) {
      this.note = "";
      this.#scenery = undefined;
      this.#camera.projection = { ...TOP_DOWN, cellsPerTile: map.cellsPerTile ?? 1 };
    } else if (this.#scenery instanceof PlainScenery) this.#use(new PlainScenery(map));
    void this.#fetchArt(map);
  }

  cellsChanged(cells: readonly Cell[]): void {
    if (this.#scenery instanceof PlainScenery) this.#scenery.cellsChanged(cells);
  }

  async #fetchArt(map: MapInfo): Promise<void> {
    const timer = setTimeout(() => {
      if (this.#map === map && !this.#scenery) this.#use(new PlainScenery(map));
    }, PATIENCE_MS);
    const art = await this.#artOf(map).catch(({ message }: Error) => message);
    clearTimeout(timer);
    if (this.#map !== map) return;
    this.note = typeof art === "string" ? `This map is shown without its art: ${art}.` : "";
    if (typeof art !== "string") this.#use(art);
    else if (!(this.#scenery instanceof PlainScenery)) this.#use(new PlainScenery(map));
  }

  /** Or why there is none. */
  async #artOf({ name }: MapInfo): Promise<ArtScenery | string> {
    const answer = await downloadManifest(name);
    if (!answer.art) return answer.why;
    const shown = this.#scenery;
    const unchanged = shown instanceof ArtScenery && shown.manifest.version === answer.art.version;
    return unchanged ? shown : ArtScenery.load(answer.art, this.#camera);
  }

  #use(scenery: ArtScenery | PlainScenery): void {
    if (!this.#scenery) this.shownAtMs = performance.now();
    this.#scenery = scenery;
    this.#camera.projection = scenery.projection;
  }
}
