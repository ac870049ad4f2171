import { type Request, type Response, Router } from "express";
import type { Log } from "../../rooms/base/log.js";
import { encodeChunk } from "../../shared/art/chunk.js";
import type { ArtAnswer } from "../../shared/art/manifest.js";
import type { GameMap } from "../../shared/map/game-map.js";
import type { Cell } from "../../shared/math/geometry.js";
import type { ImageFile } from "../maps/art/images.js";
import { type Art, type ArtReading, readArt } from "../maps/art/read.js";
import type { Exposure } from "./forwarding.js";

const OFF = "the server does not share it (see --art)";
const EMPTY_CHUNK = encodeChunk(new Map(), []);

/**
 * Serves the maps' pictures to the bundled page, from memory. No part of a request ever becomes a path,
 * and no file is opened in answer to one.
 */
export class ArtServer {
  readonly routes = Router();
  readonly #readings = new Map<string, ArtReading & { readonly spawns: readonly Cell[] }>();
  readonly #enabled: boolean;
  readonly #log: Log;

  /** With `wanted` undefined, art is for this machine only. */
  constructor(wanted: boolean | undefined, exposure: Exposure, log: Log) {
    this.#enabled = wanted ?? !exposure.isExposed;
    this.#log = log;
    const allows = (request: Request): boolean => this.#enabled && (wanted || !exposure.mayBeRemote(request));
    const find = <Found>(request: Request, look: (art: Art) => Found | undefined): Found | undefined =>
      allows(request)
        ? [...this.#readings.values()].map(({ art }) => art && look(art)).find(Boolean)
        : undefined;

    this.routes.get("/art/map", (request, response) => {
      const answer = allows(request) ? this.#answer(request.query.name) : { why: OFF };
      response.set("Cache-Control", "no-cache").json(answer);
    });
    this.routes.get("/art/spawns", (request, response) => {
      const reading = allows(request) ? this.#readings.get(request.query.name as string) : undefined;
      response.set("Cache-Control", "no-cache").json(reading?.spawns ?? []);
    });
    this.routes.get("/art/chunks/:version/:key", (request, response, next) => {
      const { version, key } = request.params;
      const art = find(request, (art) => (art.manifest.version === version ? art : undefined));
      if (art) sendForGood(response, "application/octet-stream", art.chunks.get(key) ?? EMPTY_CHUNK);
      else next();
    });
    this.routes.get("/art/images/:id", (request, response, next) => {
      const image = find(request, ({ images }) => images.get(request.params.id));
      if (image) sendForGood(response, image.type, image.bytes);
      else next();
    });
  }

  /** Reads these maps' pictures, in place of any of the same names. */
  load(maps: Iterable<GameMap>): void {
    if (!this.#enabled) return;
    const imagesByFile = new Map<string, ImageFile>();
    for (const map of maps) {
      const reading = readArt(map, imagesByFile);
      this.#readings.set(map.name, { ...reading, spawns: map.spawns.map(({ x, y }) => ({ x, y })) });
      for (const warning of reading.warnings)
        this.#log.warn({ map: map.name, warning }, "a map's art is incomplete");
    }
  }

  /** The images that a map's picture is made of, for whoever watches for edits. */
  filesOf(mapName: string): readonly string[] {
    return this.#readings.get(mapName)?.files ?? [];
  }

  /** The missing or damaged file that keeps the page from showing a map's art. */
  faultOf(mapName: string): string | undefined {
    return this.#readings.get(mapName)?.fault;
  }

  #answer(mapName: unknown): ArtAnswer {
    const { art, why = "it was made at run time, or by another process" } =
      this.#readings.get(mapName as string) ?? {};
    return art ? { art: art.manifest } : { why };
  }
}

/** The address holds a hash of the content. `send` would hash it again for an ETag, on every request. */
function sendForGood(response: Response, type: string, bytes: Uint8Array): void {
  response.writeHead(200, {
    "Content-Type": type,
    "Content-Length": bytes.length,
    "Cache-Control": "private, max-age=31536000, immutable",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
  });
  response.end(bytes);
}
